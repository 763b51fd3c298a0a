"""Links: snapshots that anyone who has the token may read. It is the only way into another workspace."""

import re
import secrets
import zlib
from typing import NamedTuple

import sqlalchemy as sa

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.setup import Setup
from playground.store import copies
from playground.store.backend import Backend
from playground.store.export import ExportContents, Exported, write
from playground.store.schema import links
from playground.store.workspace import Chat, Workspace

MAX_LINKS, MAX_BYTES = 20, 20_000_000
GONE = "This link was revoked, has expired, or is not whole. Ask whoever sent it for a new one."


class Link(NamedTuple):
    token: str
    title: str
    updated: float


class SharedConversation(NamedTuple):
    title: str
    conversation: Conversation
    setup: Setup


def new_token() -> str:
    return secrets.token_hex(20)


def save(workspace: Workspace, token: str, chat_id: str, page: str, copy: SharedConversation) -> None:
    held = {"page": page.encode(), "copy": write(ExportContents([Exported(*copy)]))}
    if max(map(len, held.values())) > MAX_BYTES:
        raise InputError(f"This is over the {MAX_BYTES // 10**6} MB that a link holds. Save it as a file.")
    if len(listing(workspace)) >= MAX_LINKS:
        raise InputError(f"You have {MAX_LINKS} links, which is the limit. Revoke one first.")
    row = {"token": token, "workspace": workspace.id, "conversation": chat_id, "title": copy.title}
    packed = {name: zlib.compress(data) for name, data in held.items()}
    with workspace.store.database.write() as connection:
        copies.check_stored(connection, workspace.id, [chat_id] if chat_id else [])
        connection.execute(links.insert(), row | packed | {"updated": workspace.store.clock()})


def listing(workspace: Workspace) -> list[Link]:
    """Latest first."""
    query = sa.select(links.c.token, links.c.title, links.c.updated).where(links.c.workspace == workspace.id)
    with workspace.store.database.read() as connection:
        return [Link(*row) for row in connection.execute(query.order_by(links.c.updated.desc()))]


def revoke(workspace: Workspace, token: str) -> str | None:
    """Returns a notice if fragments may remain in the database's files."""
    with workspace.store.database.write() as connection:
        connection.execute(links.delete().where(links.c.workspace == workspace.id, links.c.token == token))
    return workspace.store.database.scrub(however_long=False)


def page(store: Backend, token: str) -> bytes:
    return _held(store, token, "page")


def continue_from(workspace: Workspace, store: Backend, token: str) -> Chat:
    return workspace.restore(_held(store, token, "copy"))[0]


def _held(store: Backend, token: str, column: str) -> bytes:
    if re.fullmatch("[0-9a-f]{40}", token):
        with store.database.read() as connection:
            if data := connection.scalar(sa.select(links.c[column]).where(links.c.token == token)):
                return zlib.decompress(data)
    raise InputError(GONE)
