"""Removing for good: deleted text, a conversation, a workspace, or what has outlived a retention period."""

import sqlalchemy as sa

from playground.core.errors import InputError
from playground.store import copies, erasing, media, transfer, versions
from playground.store.backend import Backend
from playground.store.chat import Removal
from playground.store.export import Exported
from playground.store.handle import ChatHandle
from playground.store.schema import OF_A_CONVERSATION, SETTINGS, conversations, links, records, scoped, spend
from playground.store.transaction import Transaction


def erase_deleted(store: Backend, handle: ChatHandle) -> Removal:
    workspace = handle.workspace_id
    with handle.write() as transaction:
        connection, before = transaction.connection, _at_rest(transaction)
        erasure = erasing.Erasure(before)
        said = [*before.conversation, *before.deleted]
        named = []
        if erasure.has_work:
            named = copies.of(connection, workspace, handle.id)
            named += copies.unnamed(connection, workspace, said)
        hidden = set(copies.hidden_in(named)) - {handle.id}
        for id in hidden:
            if its := transaction.joined_by(id):
                erasing.erase(its, held := _at_rest(its), erasure.from_hidden(held))
                its.finish(store.clock())
        others = records.c.kind == copies.VERSIONS, records.c.key.startswith(handle.id)
        connection.execute(records.delete().where(records.c.workspace == workspace, *others))
        for copy in named:
            data = copies.wrap(copy.of, erasure.from_record(copy.kind, copy.value))
            connection.execute(records.update().where(copies.row_of(workspace, copy)).values(data=data))
        erasing.erase(transaction, before, erasure.after)
        revoked = copies.revoke_links(connection, workspace, handle.id, said)
        also_in = copies.titles(connection, workspace, handle.id, before.deleted)
    for id in hidden:
        store.open(workspace, id)
    return Removal(revoked, also_in, store.database.scrub(however_long=True))


def _at_rest(transaction: Transaction) -> Exported:
    if transaction.state.owners:
        raise InputError("A reply is still being written. Wait for it, or press Stop.")
    return transfer.gather(transaction.connection, transaction.scope, transaction.state)


def delete(store: Backend, workspace: str, id: str) -> Removal | None:
    with store.database.write() as connection:
        said = versions.load_readable(connection, {"w": workspace, "c": id})
        revoked = copies.revoke_links(connection, workspace, id, said)
        # What a fork still has may as well have come from the fork, and goes when that does.
        unnamed = copies.unnamed(connection, workspace, said, copies.shared_ids(connection, workspace, id))
        for copy in unnamed:
            connection.execute(records.delete().where(copies.row_of(workspace, copy)))
        ids = [id, *copies.hidden_in(unnamed)]
        gone = _delete(connection, (conversations.c.workspace == workspace) & conversations.c.id.in_(ids))
        also_in = copies.titles(connection, workspace, id, [one for one in said if one.role == "user"])
    return Removal(revoked, also_in, _finish(store, gone, however_long=False)) if gone else None


def erase(store: Backend, workspace: str) -> str | None:
    with store.database.write() as connection:
        gone = _delete(connection, conversations.c.workspace == workspace)
        connection.execute(records.delete().where(records.c.workspace == workspace))
        connection.execute(links.delete().where(links.c.workspace == workspace))
        _forget_spend(connection, spend.c.workspace == workspace)
    return _finish(store, gone)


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
    for scope in gone.copy():
        media.release(connection, scope)
        named = copies.of(connection, scope["w"], scope["c"])
        for copy in named:
            connection.execute(records.delete().where(copies.row_of(scope["w"], copy)))
        if hidden := copies.hidden_in(named):
            its = conversations.c.workspace == scope["w"]
            gone += _delete(connection, its & conversations.c.id.in_(hidden))
    return gone


def _forget_spend(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    connection.execute(spend.delete().where(which, ~spend.c.lent))
    connection.execute(
        spend.update().where(which, spend.c.conversation != "").values(conversation="", model="", purpose="")
    )


def _finish(store: Backend, gone: list[dict[str, str]], *, however_long: bool = True) -> str | None:
    for scope in gone:
        store.forget(scope["w"], scope["c"])
    return store.database.scrub(however_long=however_long)
