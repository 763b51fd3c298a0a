"""Keeps conversations, Calls, spend and settings, in SQLite or PostgreSQL, apart for each workspace."""

from playground.core.data_folder import data_folder
from playground.store.chat import Removal, check_unchanged
from playground.store.export import Exported, is_export, read_export
from playground.store.scratch import Scratch
from playground.store.spend import Spend
from playground.store.store import Store
from playground.store.workspace import Chat, Listing, Workspace

__all__ = [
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
    "read_export",
]
