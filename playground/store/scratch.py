"""Scratch: a Chat held in memory, for trials and probes. Only its Calls are stored."""

import threading
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from playground.core.call import Call, RequestFingerprint, Turn
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.message import Message
from playground.core.note import Note
from playground.core.setup import Setup
from playground.store.chat import (
    UNDO_STEPS,
    Edit,
    Removal,
    check_unchanged,
    clean_title,
    default_title,
    notes_for,
)
from playground.store.workspace import Workspace

Named = TypeVar("Named", Note, Turn)


class Scratch:
    """Its `id` is that of the stored conversation that its Calls are billed to."""

    def __init__(
        self,
        workspace: Workspace,
        billed_to: str,
        conversation: Conversation,
        setup: Setup,
        notes: Sequence[Note] = (),
        documents: Sequence[Document] = (),
        turns: Sequence[Turn] = (),
    ) -> None:
        self.id = billed_to
        self.workspace = workspace
        self.conversation = conversation
        self.setup = setup
        self.notes = tuple(notes)
        self.documents = tuple(documents)
        self.turns = tuple(turns)
        self.aside: tuple[Call, ...] = ()
        self.fingerprint: RequestFingerprint | None = None
        self._title = ""
        self._earlier: deque[Conversation] = deque(maxlen=UNDO_STEPS)
        self._later: list[Conversation] = []
        self._lock = threading.RLock()
        self._billed = workspace.open(billed_to)
        self._first_call = len(self._billed.calls) if self._billed and not turns else 0

    @property
    def title(self) -> str:
        return self._title or default_title(self.conversation)

    @property
    def calls(self) -> tuple[Call, ...]:
        mine = {turn.id for turn in self.turns}
        since = (*self._billed.calls[self._first_call :], *self._billed.aside) if self._billed else ()
        return tuple(call for call in since if call.turn_id in mine)

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @property
    def can_redo(self) -> bool:
        return bool(self._later)

    def append(self, message: Message, undoable: bool = True) -> None:
        self.change(lambda conversation: conversation.append(message), undoable)

    def change(self, edit: Edit, undoable: bool = True) -> None:
        with self._lock:
            before, after = self.conversation, edit(self.conversation)
            if not len(before) == len(after) == before.shared_length(after):
                self._later.clear()
                if undoable:
                    self._earlier.append(before)
            self.conversation = after

    def switch(self, edit: Edit, choices: Mapping[str, Any], fingerprint: RequestFingerprint | None) -> None:
        """Here Undo brings back only the messages."""
        self.change(edit)
        self.setup, self.fingerprint = replace(self.setup, **choices), fingerprint

    def undo(self, seen: Conversation | None = None, *, redoable: bool = True) -> None:
        with self._lock:
            check_unchanged(self.conversation, seen)
            if self._earlier:
                self._later = [*self._later, self.conversation] if redoable else []
                self.conversation = self._earlier.pop()

    def redo(self, seen: Conversation | None = None) -> None:
        with self._lock:
            check_unchanged(self.conversation, seen)
            if self._later:
                self._earlier.append(self.conversation)
                self.conversation = self._later.pop()

    def erase_deleted(self) -> Removal:
        """Its Calls belong to the stored conversation, and are erased with that one's."""
        with self._lock:
            self._earlier.clear()
            self._later.clear()
        return Removal()

    def rename(self, title: str) -> None:
        self._title = clean_title(title)

    def configure(self, setup: Setup) -> None:
        self.setup = setup

    def save_note(self, note: Note) -> None:
        with self._lock:
            self.notes = _with(self.notes, note)

    def drop_note(self, id: str) -> None:
        with self._lock:
            self.notes = tuple(note for note in self.notes if note.id != id)

    def set_documents(self, documents: Sequence[Document]) -> None:
        self.documents = tuple(documents)

    def save_turn(self, turn: Turn) -> None:
        with self._lock:
            self.turns = _with(self.turns, turn)

    def leave(self, fingerprint: RequestFingerprint | None) -> None:
        self.fingerprint = fingerprint

    def fork(self, length: int) -> "Scratch":
        opening = self.conversation.upto(length)
        notes = notes_for(opening, self.notes)
        return Scratch(self.workspace, self.id, opening, self.setup, notes, self.documents)


def _with(values: tuple[Named, ...], value: Named) -> tuple[Named, ...]:
    return tuple(({old.id: old for old in values} | {value.id: value}).values())
