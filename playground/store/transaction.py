"""A Transaction: the changes that one write makes to one conversation.

It writes rows and works out the State that they amount to. That State is shown to nobody until
the transaction commits, so a write that fails leaves the cache true.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from playground.core.call import RequestFingerprint
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.store import codec, schema, spend, versions
from playground.store.chat import FORK, UNDO_STEPS, clean_title, default_title
from playground.store.database import Database
from playground.store.schema import conversations, entries, scoped
from playground.store.state import LISTS, SHAPES, Head, Kind, SavedValue, State, Swap, catch_up, read_head

_SAVE_HEAD = conversations.update().where(scoped(conversations))
_ONE_VERSION = scoped(schema.versions) & (schema.versions.c.number == sa.bindparam("n"))
_TAKE_VERSION = schema.versions.delete().where(_ONE_VERSION).returning(schema.versions.c.runs)
_DROP_LATER = schema.versions.delete().where(
    scoped(schema.versions), schema.versions.c.number > sa.bindparam("n")
)
_DROP_NOTE = entries.delete().where(
    scoped(entries), entries.c.kind == "notes", entries.c.id == sa.bindparam("n")
)


class Transaction:
    def __init__(
        self, database: Database, connection: sa.Connection, scope: Mapping[str, str], state: State, me: int
    ) -> None:
        self.connection = connection
        self.scope = scope
        self.state = state
        self._database = database
        self._me = me
        self._before = state
        self._key = {"workspace": scope["w"], "conversation": scope["c"]}

    def joined_by(self, id: str) -> "Transaction | None":
        """Changes to another conversation of the workspace, in the same write. None if it is deleted."""
        scope = {**self.scope, "c": id}
        if not (head := read_head(self.connection, scope, lock=True)):
            return None
        state = catch_up(self.connection, scope, State(Head(head.kind)), head)
        return Transaction(self._database, self.connection, scope, state, self._me)

    def set_conversation(self, new: Conversation, undoable: bool) -> None:
        old, head = self.state.version, self.state.head
        shared = old.conversation.shared_length(new)
        if shared == len(old.conversation) == len(new):
            return
        version, next_number = versions.save(self.connection, self.scope, old, new, head.next_number)
        self.forget_redo()
        if undoable:
            self._keep_version()
            if head.undoable >= UNDO_STEPS:
                self._take_version(head.version - head.undoable)
            self._set_head(version=head.version + 1, undoable=min(head.undoable + 1, UNDO_STEPS))
        self._set_head(next_number=next_number)
        self._set_version(version)

    def switch(self, new: Conversation, choices: Mapping[str, Any], trail: RequestFingerprint | None) -> None:
        self.set_conversation(new, undoable=True)
        self._swap(Swap(self.state.head.version, dict(choices), trail))

    def undo(self) -> None:
        if self.state.head.undoable:
            self._step(-1)

    def redo(self) -> None:
        if self.state.head.redoable:
            self._step(1)

    def forget_redo(self) -> None:
        if self.state.head.redoable:
            self.connection.execute(_DROP_LATER, {**self.scope, "n": self.state.head.version})
            self._set_head(redoable=0)
            if swaps := self.state.swaps:
                self.put("swaps", [tuple(each for each in swaps if each.version <= self.state.head.version)])

    def forget_history(self) -> None:
        self.connection.execute(schema.versions.delete().where(scoped(schema.versions)), self.scope)
        self._set_head(undoable=0, redoable=0)

    def add_deleted(self, deleted: Sequence[Message]) -> None:
        after = versions.save_deleted(self.connection, self.scope, deleted, self.state.head.next_number)
        self._set_head(next_number=after)

    def rename(self, title: str) -> None:
        """A fork's title follows its own first user message too, so that it outlives no deleted text."""
        head, given = self.state.head, clean_title(title)
        own = default_title(self.state.version.conversation)
        as_fork = own.removesuffix(FORK) + FORK
        is_fork = given == as_fork if given else not head.named and head.title.endswith(FORK)
        title = as_fork if is_fork else given or own
        self._set_head(named=bool(given) and not is_fork, title=title, search=versions.searchable(title))

    def put(self, kind: Kind, values: Iterable[Any], bodies: Mapping[str, bytes] | None = None) -> None:
        """Adds or replaces one entry, or adds several. `bodies` gives the root chunks of new Calls, by id."""
        revision = self.state.head.revision
        rows: list[dict[str, Any]] = []
        listed = list(values)
        for value in listed:
            revision += 1
            id = value.id if kind in LISTS else ""
            rows.append(
                {
                    **self._key,
                    "kind": kind,
                    "id": id,
                    "position": revision,
                    "revision": revision,
                    "owner": self._me if getattr(value, "outcome", "") == "running" else None,
                    "body": bodies[id] if bodies else None,
                    "data": codec.dump_checked(value, SHAPES[kind]),
                }
            )
        if not rows:
            return
        upsert = self._database.upsert(entries, "revision", "owner", "data")
        if len(rows) == 1:
            position = self.connection.execute(upsert.returning(entries.c.position), rows[0]).scalar_one()
            is_new = position == revision
        else:
            self.connection.execute(entries.insert(), rows)
            is_new = True
        self.state = self.state.with_entries(
            SavedValue(kind, value, row["owner"], is_new) for value, row in zip(listed, rows, strict=True)
        )
        self._set_head(revision=revision)

    def drop_note(self, id: str) -> None:
        if self.connection.execute(_DROP_NOTE, {**self.scope, "n": id}).rowcount:
            self.state = replace(self.state, notes=tuple(note for note in self.state.notes if note.id != id))
            self._set_head(dropped=self.state.head.revision + 1)

    def finish(self, now: float) -> State:
        if self.state is not self._before:
            was, aside = ({call.id: call for call in each.kept.aside} for each in (self._before, self.state))
            for id in was.keys() ^ aside.keys():
                spend.relabel(self.connection, self.scope["w"], id, "try" if id in aside else was[id].purpose)
            self._set_head(revision=self.state.head.revision + 1, updated=now)
            self.connection.execute(_SAVE_HEAD, {**self.scope, **self.state.head._asdict()})
        return self.state

    def _step(self, by: int) -> None:
        head = self.state.head
        runs = self._take_version(head.version + by)
        self._keep_version()
        self._set_head(version=head.version + by, undoable=head.undoable + by, redoable=head.redoable - by)
        self._set_version(versions.revert(self.connection, self.scope, self.state.version, runs))
        for swap in self.state.swaps:
            if swap.version == max(head.version, head.version + by):
                self._swap(swap)

    def _swap(self, swap: Swap) -> None:
        state, oldest = self.state, self.state.head.version - UNDO_STEPS
        back = Swap(
            swap.version, {name: getattr(state.setup, name) for name in swap.choices}, state.fingerprint
        )
        others = (each for each in state.swaps if oldest < each.version != swap.version)
        self.put("swaps", [(*others, back)])
        self.put("setup", [replace(state.setup, **swap.choices)])
        self.put("trail", [swap.fingerprint])

    def _keep_version(self) -> None:
        head = self.state.head
        self.connection.execute(
            schema.versions.insert(), {**self._key, "number": head.version, "runs": head.runs}
        )

    def _take_version(self, number: int) -> str:
        runs: str | None = self.connection.scalar(_TAKE_VERSION, {**self.scope, "n": number})
        if runs is None:
            raise codec.damaged()
        return runs

    def _set_version(self, version: versions.StoredVersion) -> None:
        self.state = replace(self.state, version=version)
        self._set_head(runs=versions.write_runs(version.runs), length=len(version.conversation))
        if not self.state.head.named:
            self.rename("")

    def _set_head(self, **fields: Any) -> None:
        self.state = replace(self.state, head=self.state.head._replace(**fields))
