"""Deleting for good: one conversation, a whole workspace, or whatever has outlived a retention period."""

import sqlalchemy as sa

from playground.store import media
from playground.store.backend import Backend
from playground.store.schema import OF_A_CONVERSATION, SETTINGS, conversations, links, records, scoped, spend


def delete(store: Backend, workspace: str, id: str) -> None:
    with store.database.write() as connection:
        gone = _delete(connection, (conversations.c.workspace == workspace) & (conversations.c.id == id))
    if gone:
        _finish(store, gone, however_long=False)


def erase(store: Backend, workspace: str) -> None:
    with store.database.write() as connection:
        gone = _delete(connection, conversations.c.workspace == workspace)
        connection.execute(records.delete().where(records.c.workspace == workspace))
        connection.execute(links.delete().where(links.c.workspace == workspace))
        _forget_spend(connection, spend.c.workspace == workspace)
    _finish(store, gone)


def expire(store: Backend, before: float, midnight: float) -> int:
    with store.database.write() as connection:
        gone = _delete(connection, conversations.c.updated < before)
        # Settings hold the caps, so they stay for as long as their workspace is in use.
        in_use = sa.exists().where(conversations.c.workspace == records.c.workspace)
        needed = (records.c.kind == SETTINGS[0]) & in_use
        old_records = connection.execute(records.delete().where(records.c.updated < before, ~needed)).rowcount
        old_records += connection.execute(links.delete().where(links.c.updated < before)).rowcount
        kept = sa.exists().where(
            conversations.c.workspace == spend.c.workspace, conversations.c.id == spend.c.conversation
        )
        _forget_spend(connection, (spend.c.at < min(before, midnight)) & ~kept)
    if gone or old_records:
        _finish(store, gone)
    return len(gone)


def _delete(connection: sa.Connection, which: sa.ColumnElement[bool]) -> list[dict[str, str]]:
    # Its own row goes first: that waits for a write under way, and stops any later one.
    query = conversations.delete().where(which).returning(conversations.c.workspace, conversations.c.id)
    gone = [{"w": workspace, "c": id} for workspace, id in connection.execute(query)]
    for table in OF_A_CONVERSATION if gone else ():
        connection.execute(table.delete().where(scoped(table)), gone)
    for scope in gone:
        media.release(connection, scope)
    return gone


def _forget_spend(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    connection.execute(spend.delete().where(which, ~spend.c.lent))
    connection.execute(
        spend.update().where(which, spend.c.conversation != "").values(conversation="", model="", purpose="")
    )


def _finish(store: Backend, gone: list[dict[str, str]], *, however_long: bool = True) -> None:
    for scope in gone:
        store.forget(scope["w"], scope["c"])
    store.database.scrub(however_long=however_long)
