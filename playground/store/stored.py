"""A Chat that lives in the database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic

from playground.core.call import Call, RequestFingerprint, Turn
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.message import Message
from playground.core.note import Note
from playground.core.setup import Setup
from playground.store import copies, removal, transfer
from playground.store.backend import Backend
from playground.store.chat import Edit, Home, Removal, check_unchanged
from playground.store.handle import ChatHandle
from playground.store.transaction import Transaction


def _note_removed(transaction: Transaction, texts: Sequence[str]) -> None:
    """A copy may hold a file that no request of this conversation does, so erasing must be told of it."""
    if any(texts) and copies.of(transaction.connection, transaction.scope["w"], transaction.scope["c"]):
        transaction.add_deleted([Message.of("system", text) for text in texts])


@dataclass(frozen=True, slots=True)
class StoredChat(Generic[Home]):
    workspace: Home
    backend: Backend = field(repr=False)
    handle: ChatHandle

    @property
    def id(self) -> str:
        return self.handle.id

    @property
    def title(self) -> str:
        return self.handle.state.head.title

    @property
    def setup(self) -> Setup:
        return self.handle.state.setup

    @property
    def conversation(self) -> Conversation:
        return self.handle.state.version.conversation

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.handle.state.notes

    @property
    def documents(self) -> tuple[Document, ...]:
        return self.handle.state.documents

    @property
    def calls(self) -> tuple[Call, ...]:
        return self.handle.state.kept.calls

    @property
    def aside(self) -> tuple[Call, ...]:
        return self.handle.state.kept.aside

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self.handle.state.kept.turns

    @property
    def fingerprint(self) -> RequestFingerprint | None:
        return self.handle.state.fingerprint

    @property
    def can_undo(self) -> bool:
        return self.handle.state.head.undoable > 0

    @property
    def can_redo(self) -> bool:
        return self.handle.state.head.redoable > 0

    def append(self, message: Message, undoable: bool = True) -> None:
        self.change(lambda conversation: conversation.append(message), undoable)

    def change(self, edit: Edit, undoable: bool = True) -> None:
        with self.handle.write() as transaction:
            transaction.set_conversation(edit(transaction.state.version.conversation), undoable)

    def switch(self, edit: Edit, choices: Mapping[str, Any], fingerprint: RequestFingerprint | None) -> None:
        with self.handle.write() as transaction:
            transaction.switch(edit(transaction.state.version.conversation), choices, fingerprint)

    def undo(self, seen: Conversation | None = None, *, redoable: bool = True) -> None:
        with self.handle.write() as transaction:
            check_unchanged(transaction.state.version.conversation, seen)
            transaction.undo()
            if not redoable:
                transaction.forget_redo()

    def redo(self, seen: Conversation | None = None) -> None:
        with self.handle.write() as transaction:
            check_unchanged(transaction.state.version.conversation, seen)
            transaction.redo()

    def erase_deleted(self) -> Removal:
        return removal.erase_deleted(self.backend, self.handle)

    def rename(self, title: str) -> None:
        with self.handle.write() as transaction:
            transaction.rename(title)

    def configure(self, setup: Setup) -> None:
        with self.handle.write() as transaction:
            if setup.documents.rules != (rules := transaction.state.setup.documents.rules):
                _note_removed(transaction, [rules])
            transaction.put("setup", [setup])

    def save_note(self, note: Note) -> None:
        with self.handle.write() as transaction:
            transaction.put("notes", [note])

    def drop_note(self, id: str) -> None:
        with self.handle.write() as transaction:
            transaction.drop_note(id)

    def set_documents(self, documents: Sequence[Document]) -> None:
        with self.handle.write() as transaction:
            _note_removed(
                transaction, [one.text for one in transaction.state.documents if one not in documents]
            )
            transaction.put("documents", [tuple(documents)])

    def save_turn(self, turn: Turn) -> None:
        with self.handle.saving(turn) as transaction:
            transaction.put("turns", [turn])

    def leave(self, fingerprint: RequestFingerprint | None) -> None:
        with self.handle.write() as transaction:
            transaction.put("trail", [fingerprint])

    def fork(self, length: int) -> "StoredChat[Home]":
        return StoredChat(self.workspace, self.backend, transfer.fork(self.backend, self.handle, length))
