"""Whole conversations into and out of a workspace: creating, forking, exporting and restoring."""

import json
import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import replace

import sqlalchemy as sa

from playground.core.call import Call, Turn
from playground.core.conversation import Conversation
from playground.core.errors import InputError, Notice
from playground.core.message import Message, new_id
from playground.core.model import PROVIDERS
from playground.core.settings import Settings
from playground.store import chunks, codec, copies, spend, versions
from playground.store.backend import Backend
from playground.store.chat import FORK, default_title, notes_for, turns_for
from playground.store.erasing import Erasure, without_deleted
from playground.store.export import ExportContents, Exported, Record, read, write
from playground.store.handle import ChatHandle
from playground.store.schema import SETTINGS, conversations, entries, records, scoped
from playground.store.state import Head, State, catch_up, read_head
from playground.store.transaction import Transaction

IMPORTED = "Imported from a file, so it is not part of this workspace's spend."
READDRESSED = "It went to another server, whose address was not imported. The provider's usual one is shown."
_PATH = re.compile(r"/(chat/completions|completions|responses|messages|embeddings|models/[\w.:?=-]{1,200})\Z")
_ROOTS = (
    sa.select(entries.c.id, entries.c.body)
    .where(scoped(entries), entries.c.kind == "calls")
    .order_by(entries.c.position)
)


def create(store: Backend, workspace: str, one: Exported, of: Sequence[str] = ()) -> ChatHandle:
    with store.database.write() as connection:
        chat = _insert(store, workspace, connection, one)
        if of:
            copies.check_stored(connection, workspace, of)
            row = {"workspace": workspace, "kind": copies.HIDDEN, "key": chat.id, "updated": store.clock()}
            connection.execute(records.insert(), row | {"data": copies.wrap([*of, chat.id], "true")})
    return store.remember(chat)


def fork(store: Backend, source: ChatHandle, length: int) -> ChatHandle:
    source.refresh()
    state, scope = source.state, {"w": source.workspace_id, "c": source.id}
    with store.database.read() as connection:
        deleted = versions.load_deleted(connection, scope, state.version.conversation)
    opening = state.version.conversation.upto(length)
    notes, turns = notes_for(opening, state.notes), turns_for(opening, state.turns)
    title = state.head.title if state.head.named else default_title(opening)
    copy = Exported(title + FORK, Conversation(opening), state.setup, notes, state.documents)
    # The fork will not know what was deleted here, so it must not inherit any of that text.
    turns = without_deleted(replace(copy, turns=turns, deleted=deleted)).turns
    return create(store, source.workspace_id, replace(copy, turns=turns))


def snapshot(store: Backend, workspace: str, id: str) -> Exported:
    with store.database.read(snapshot=True) as connection:
        return without_deleted(stored(connection, workspace, id))


def stored(connection: sa.Connection, workspace: str, id: str) -> Exported:
    scope = {"w": workspace, "c": id}
    if not (head := read_head(connection, scope)):
        raise InputError("A conversation to export is not stored here. It may have been deleted.")
    return gather(connection, scope, catch_up(connection, scope, State(Head(head.kind)), head))


def export(store: Backend, workspace: str, ids: Sequence[str] | None, deleted_text: bool) -> bytes:
    with store.database.read(snapshot=True) as connection:
        if ids is not None:
            chosen = [stored(connection, workspace, id) for id in dict.fromkeys(ids)]
            return write(ExportContents(chosen if deleted_text else list(map(without_deleted, chosen))))
        mine = sa.select(conversations.c.id).where(conversations.c.workspace == workspace)
        every = connection.scalars(mine.order_by(conversations.c.updated, conversations.c.id)).all()
        kept = sa.select(records.c.kind, records.c.key, records.c.data).where(
            records.c.workspace == workspace
        )
        rows = {(kind, key): data for kind, key, data in connection.execute(kept)}
        found = {id: stored(connection, workspace, id) for id in every}
        for id in () if deleted_text else every:
            erasure = Erasure(found[id])
            if not erasure.has_work:
                continue
            named = copies.of(connection, workspace, id)
            named += copies.unnamed(connection, workspace, found[id].deleted)
            found[id] = erasure.after
            for hidden in found.keys() & set(copies.hidden_in(named)) - {id}:
                found[hidden] = erasure.from_hidden(found[hidden])
            for copy in (each for each in named if each.kind != copies.HIDDEN):
                rows[copy.kind, copy.key] = erasure.from_record(copy.kind, rows[copy.kind, copy.key])
        contents = ExportContents(
            list(found.values()),
            codec.load(rows.pop(SETTINGS, "{}"), Settings),
            [Record(kind, key, json.loads(data)) for (kind, key), data in sorted(rows.items())],
            spend.report(connection, workspace),
        )
    return write(contents)


def restore(store: Backend, workspace: str, data: bytes) -> list[ChatHandle]:
    contents = read(data)
    # Across the file, as a fork's messages point at the Calls of the conversation that it came from.
    everywhere = {call.id: new_id() for one in contents.conversations for call in one.calls}
    unclaimed = dict(everywhere)
    rows = [(r.kind, r.key, json.dumps(r.value)) for r in contents.records if r.kind != SETTINGS[0]]
    if contents.settings:
        rows.append((*SETTINGS, codec.dump(replace(contents.settings, addresses={}))))
    with store.database.write() as connection:
        chats = []
        for one in contents.conversations:
            own = {call.id: unclaimed.pop(call.id, new_id()) for call in one.calls}
            chats.append(_insert(store, workspace, connection, _renamed(one, ChainMap(own, everywhere))))
        # A file fills gaps. It never replaces the settings, caps included, or records that are here.
        ids = {one.id: chat.id for one, chat in zip(contents.conversations, chats, strict=True)}
        for kind, key, value in rows:
            key, value = copies.renamed(key, value, ids)
            row = {
                "workspace": workspace,
                "kind": kind,
                "key": key,
                "data": value,
                "updated": store.clock(),
            }
            connection.execute(store.database.upsert(records), row)
    return [store.remember(chat) for chat in chats]


def _insert(store: Backend, workspace: str, connection: sa.Connection, one: Exported) -> ChatHandle:
    id, head = new_id(), Head(one.kind)
    scope = {"w": workspace, "c": id}
    connection.execute(conversations.insert(), {"workspace": workspace, "id": id, **head._asdict()})
    transaction = Transaction(store.database, connection, scope, State(head), store.owners.me)
    transaction.set_conversation(one.conversation, undoable=False)
    transaction.add_deleted(one.deleted)
    transaction.rename(one.title)
    transaction.put("setup", [one.setup])
    transaction.put("documents", [one.documents] if one.documents else [])
    transaction.put("notes", {note.id: note for note in one.notes}.values())
    transaction.put("turns", one.turns)
    transaction.put("calls", [replace(call, conversation_id=id) for call in one.calls], one.roots)
    chunks.save(connection, scope, one.roots.values(), one.tree)
    return store.handle(workspace, id, transaction.finish(store.clock()))


def gather(connection: sa.Connection, scope: Mapping[str, str], state: State) -> Exported:
    head, conversation = state.head, state.version.conversation
    roots = {call: root for call, root in connection.execute(_ROOTS, scope) if root}
    calls = tuple(call for call in state.calls if call.id in roots)
    tree = chunks.load(connection, scope, roots.values())
    kept = state.setup, state.notes, state.documents, head.kind, state.turns, calls
    deleted = versions.load_deleted(connection, scope, conversation)
    title = head.title if head.named or head.title.endswith(FORK) else ""
    return Exported(title, conversation, *kept, roots, tree, scope["c"], deleted)


def _renamed(one: Exported, calls: Mapping[str, str]) -> Exported:
    """With new ids for its Calls, Turns and Notes, and nothing left running."""
    turns = {turn.id: new_id() for turn in one.turns}
    seen: set[str] = set()

    def message(old: Message) -> Message:
        id = new_id() if old.id in seen else old.id
        seen.add(id)
        return replace(old, id=id, call_id=calls.get(old.call_id, ""))

    def turn(old: Turn) -> Turn:
        steps = tuple(replace(step, call_id=calls.get(step.call_id, "")) for step in old.steps)
        outcome = "interrupted" if old.outcome == "running" else old.outcome
        return replace(old, id=turns[old.id], steps=steps, outcome=outcome)

    def call(old: Call) -> Call:
        url = _usual_address(old)
        added = (IMPORTED,) if url == old.url else (IMPORTED, READDRESSED)
        return replace(
            old,
            id=calls[old.id],
            turn_id=turns.get(old.turn_id, old.turn_id),
            url=url,
            remarks=old.remarks + tuple(each for each in map(Notice, added) if each not in old.remarks),
            outcome="interrupted" if old.outcome == "running" else old.outcome,
            reply=old.reply and replace(old.reply, call_id=calls.get(old.reply.call_id, "")),
        )

    return replace(
        one,
        conversation=Conversation(map(message, one.conversation)),
        notes=tuple(replace(note, id=new_id(), call_id=calls.get(note.call_id, "")) for note in one.notes),
        turns=tuple(map(turn, one.turns)),
        calls=tuple(map(call, one.calls)),
        roots={calls[id]: root for id, root in one.roots.items()},
    )


def _usual_address(call: Call) -> str:
    """A Call can be copied as a command that sends the user's key, so a file must not say where to."""
    path = _PATH.search(call.url)
    return PROVIDERS[call.model.provider].base_url + (path[0] if path else "")
