"""Keeps conversations, Calls, spend and settings, in SQLite or PostgreSQL, apart for each workspace."""

from playground.core.settings import data_folder
from playground.store.chat import Removal, check_unchanged, kept_in
from playground.store.copies import VERSIONS
from playground.store.export import Exported, is_export, read_export
from playground.store.scratch import Scratch
from playground.store.spend import Spend
from playground.store.store import Store
from playground.store.workspace import Chat, Listing, Workspace

__all__ = [
    "VERSIONS",
    "Chat",
    "Exported",
    "Listing",
    "Removal",
    "Scratch",
    "Spend",
    "Store",
    "Workspace",
    "check_unchanged",
    "data_folder",
    "is_export",
    "kept_in",
    "read_export",
]
