"""A Workspace: one user's conversations, spend, settings and records. It can reach nobody else's."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, TypeVar

import sqlalchemy as sa

from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.errors import InputError, StoreError
from playground.core.note import Note
from playground.core.settings import Caps, Loan, Settings
from playground.core.setup import Setup
from playground.store import chunks, codec, copies, removal, spend, transfer
from playground.store.backend import Backend
from playground.store.chat import ChatIn, Removal
from playground.store.export import Exported
from playground.store.handle import ChatHandle, Deleted
from playground.store.schema import MAX_KEY_CHARACTERS, SETTINGS, conversations, entries, messages, records
from playground.store.stored import StoredChat
from playground.store.versions import searchable

T = TypeVar("T")

_CALL = sa.select(entries.c.conversation, entries.c.body, entries.c.data).where(
    entries.c.workspace == sa.bindparam("w"), entries.c.id == sa.bindparam("id"), entries.c.kind == "calls"
)
_OF_KIND = (records.c.workspace == sa.bindparam("w")) & (records.c.kind == sa.bindparam("k"))
_RECORD = _OF_KIND & (records.c.key == sa.bindparam("key"))
_GET = sa.select(records.c.data).where(_RECORD)


@dataclass(frozen=True, slots=True)
class Listing:
    id: str
    title: str
    kind: str
    updated: float
    messages: int


@dataclass(frozen=True)
class Workspace:
    store: Backend = field(repr=False)
    id: str

    def create(
        self,
        conversation: Conversation | None = None,
        *,
        title: str = "",
        setup: Setup = Setup(),  # noqa: B008 (frozen)
        kind: str = "chat",
        notes: Sequence[Note] = (),
        documents: Sequence[Document] = (),
        of: Sequence[str] = (),
    ) -> "Chat":
        """Kinds other than "chat" are billed like any other, but not listed unless asked for.

        `of` names the conversations whose text its Calls will send. It is erased and deleted with them.
        """
        opening = Conversation() if conversation is None else conversation
        new = Exported(title, opening, setup, tuple(notes), tuple(documents), kind)
        return StoredChat(self, self.store, transfer.create(self.store, self.id, new, [*filter(None, of)]))

    def open(self, id: str) -> "Chat | None":
        handle = self.store.open(self.id, id)
        return StoredChat(self, self.store, handle) if handle else None

    def listing(self, search: str = "", kind: str | None = "chat", limit: int = 50) -> list[Listing]:
        """Latest first. `search` is plain text, looked for in titles and current messages in any case."""
        table = conversations.c
        query = sa.select(table.id, table.title, table.kind, table.updated, table.length)
        query = query.where(table.workspace == self.id).order_by(table.updated.desc(), table.id)
        if kind is not None:
            query = query.where(table.kind == kind)
        if sought := searchable(search.strip()):
            find = sa.func.instr if self.store.database.is_sqlite else sa.func.strpos
            text = sa.literal(sought, table.search.type)
            in_a_message = sa.exists().where(
                messages.c.workspace == self.id,
                messages.c.conversation == table.id,
                messages.c.current,
                find(messages.c.search, text) > 0,
            )
            query = query.where((find(table.search, text) > 0) | in_a_message)
        with self.store.database.read() as connection:
            return [Listing(*row) for row in connection.execute(query.limit(max(0, limit)))]

    def delete(self, id: str) -> Removal | None:
        """Removes a conversation for good, with the copies that name it. What it spent still counts.

        None if it was not there.
        """
        return removal.delete(self.store, self.id, id)

    def begin(
        self,
        call: Call,
        body: bytes,
        *,
        worst_case: Decimal | None = None,
        caps: Caps | None = None,
        loan: Loan | None = None,
    ) -> None:
        """Writes a Call before it is sent. A live one that could pass a cap raises CapReached instead."""
        chat = self._chat(call)
        if spend.is_limited(call, caps, loan):
            self.store.recover()
        root, tree = chunks.split(body)
        database, me = self.store.database, self.store.owners.me
        with chat.saving(call) as transaction:
            spend.reserve(database, transaction.connection, self.id, call, me, worst_case, caps, loan)
            chunks.save(transaction.connection, transaction.scope, [root], tree)
            transaction.put("calls", [call], {call.id: root})

    def save(self, call: Call) -> None:
        """Records a begun Call's progress, or its end, which settles what it had reserved.

        Progress that cannot be written is skipped, rather than cut off a reply that is being paid for.
        """
        if call.outcome == "running":
            with suppress(StoreError), self._chat(call).saving(call, wait=False) as transaction:
                transaction.put("calls", [call])
            return
        try:
            with self._chat(call).saving(call) as transaction:
                transaction.put("calls", [call])
                spend.settle(transaction.connection, self.id, call)
        except Deleted:  # Which does not make it free.
            with self.store.database.write() as connection:
                spend.settle(connection, self.id, call)

    def call(self, id: str) -> Call | None:
        call = self._stored_call(id)
        if call and call.outcome == "running":
            self.open(call.conversation_id)  # Finds out whether whoever was making it still lives.
            return self._stored_call(id)
        return call

    def body(self, call_id: str) -> bytes:
        """The exact bytes that a Call sent."""
        with self.store.database.read(snapshot=True) as connection:
            row = connection.execute(_CALL, {"w": self.id, "id": call_id}).first()
            if not row or not row.body:
                raise InputError("That call is not stored here. Its conversation may have been deleted.")
            tree = chunks.load(connection, {"w": self.id, "c": row.conversation}, [row.body])
        return chunks.join(row.body, tree)

    def spend(self) -> list[spend.Spend]:
        """Oldest first, deleted conversations included."""
        self.store.recover()
        with self.store.database.read() as connection:
            return spend.report(connection, self.id)

    def spent_today(self) -> Decimal:
        """On live calls that have finished, since midnight UTC."""
        self.store.recover()
        with self.store.database.read() as connection:
            return spend.spent_on_day(connection, self.id, self.store.clock())

    def settings(self) -> Settings:
        # Unlike a record's, unreadable settings are an error: defaults would quietly lift the caps.
        data = self._record(*SETTINGS)
        settings: Settings = Settings() if data is None else codec.load(data, Settings)
        return settings

    def save_settings(self, settings: Settings) -> None:
        self.put(*SETTINGS, settings)

    def put(self, kind: str, key: str, value: object, *, of: Sequence[str] = ()) -> None:
        """Keeps a frozen dataclass under a kind and a key.

        `of` names the conversations whose text it may hold; an empty id names none. It is then deleted
        with any of them, and their deleted text is erased from its strings. If one is gone, it is refused.
        """
        if max(len(kind), len(key)) > MAX_KEY_CHARACTERS:
            raise InputError(f"That name is over {MAX_KEY_CHARACTERS} characters. Choose a shorter one.")
        database, of = self.store.database, [id for id in of if id]
        data = copies.wrap(of, codec.dump_checked(value))
        row = {"workspace": self.id, "kind": kind, "key": key, "data": data}
        with database.write() as connection:
            copies.check_stored(connection, self.id, of)
            connection.execute(
                database.upsert(records, "data", "updated"), row | {"updated": self.store.clock()}
            )

    def get(self, kind: str, key: str, type: type[T]) -> T | None:
        """None if there is no such record, or it is not a `type`."""
        data = self._record(kind, key)
        shape: Any = type
        with suppress(ValueError):
            return None if data is None else codec.adapter(shape).validate_json(data)
        return None

    def all(self, kind: str, type: type[T]) -> dict[str, T]:
        """Every record of a kind that was kept with no `of`, by its key."""
        query = sa.select(records.c.key, records.c.data).where(_OF_KIND)
        with self.store.database.read() as connection:
            return {
                key: codec.load(data, type)
                for key, data in connection.execute(query, {"w": self.id, "k": kind})
            }

    def keys(self, kind: str) -> list[str]:
        """Sorted."""
        with self.store.database.read() as connection:
            return sorted(
                connection.scalars(sa.select(records.c.key).where(_OF_KIND), {"w": self.id, "k": kind})
            )

    def drop(self, kind: str, key: str) -> None:
        with self.store.database.write() as connection:
            connection.execute(records.delete().where(_RECORD), {"w": self.id, "k": kind, "key": key})

    def export(self, ids: Sequence[str] | None = None, *, deleted_text: bool = False) -> bytes:
        """An export file of these conversations, or of everything that the workspace holds.

        Only with `deleted_text` do its Calls keep the text of messages that were deleted or edited since.
        """
        self.store.recover()
        return transfer.export(self.store, self.id, ids, deleted_text)

    def snapshot(self, id: str) -> Exported:
        """One conversation with its Calls, as an export would hold it."""
        return transfer.snapshot(self.store, self.id, id)

    def restore(self, data: bytes) -> list["Chat"]:
        """Adds all of an export file's conversations, under new ids, or raises InputError and adds none."""
        return [StoredChat(self, self.store, one) for one in transfer.restore(self.store, self.id, data)]

    def erase(self) -> str | None:
        """Removes everything but the amounts spent on a lent key, which still count against its caps.

        It returns a notice if fragments may remain in the database's files.
        """
        return removal.erase(self.store, self.id)

    def _chat(self, call: Call) -> ChatHandle:
        if not (chat := self.store.open(self.id, call.conversation_id, current=False)):
            raise Deleted
        return chat

    def _stored_call(self, id: str) -> Call | None:
        with self.store.database.read() as connection:
            row = connection.execute(_CALL, {"w": self.id, "id": id}).first()
        return codec.load(row.data, Call) if row else None

    def _record(self, kind: str, key: str) -> str | None:
        with self.store.database.read() as connection:
            data: str | None = connection.scalar(_GET, {"w": self.id, "k": kind, "key": key})
        return data and copies.unwrap(data)[1]


Chat = ChatIn[Workspace]
