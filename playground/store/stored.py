"""A Chat that lives in the database, with its latest State kept in memory."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from playground.core.call import Call, RequestFingerprint, Turn
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.errors import StoreError
from playground.core.message import Message
from playground.core.note import Note
from playground.core.setup import Setup
from playground.store import failures, recovery
from playground.store.chat import Chat, Edit, notes_for
from playground.store.database import LONGEST_QUEUE_SECONDS
from playground.store.draft import Draft
from playground.store.state import Head, State, catch_up, read_head

if TYPE_CHECKING:
    from playground.store.workspace import Workspace

RECHECK_SECONDS = 0.1
"""How long a read may overlook another process's write. A page reads dozens of times in a rerun, and
each query hands Python's lock to some other visitor's thread. Opening and writing always check."""


class Deleted(StoreError):
    def __init__(self) -> None:
        super().__init__("This conversation has been deleted. Open another, or start a new one.")


class StoredChat:
    """A process has one for each open conversation, shared by all of its threads."""

    def __init__(self, workspace: "Workspace", id: str, state: State | None = None) -> None:
        self.id = id
        self.workspace = workspace
        self._store = workspace.store
        self._scope = {"w": workspace.id, "c": id}
        self._state = state or State(Head(""))
        self._checked = time.monotonic()
        self._lock = threading.RLock()
        self._writing = False
        self._unsaved: dict[str, Call | Turn] = {}

    @property
    def title(self) -> str:
        return self.state.head.title

    @property
    def setup(self) -> Setup:
        return self.state.setup

    @property
    def conversation(self) -> Conversation:
        return self.state.version.conversation

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.state.notes

    @property
    def documents(self) -> tuple[Document, ...]:
        return self.state.documents

    @property
    def calls(self) -> tuple[Call, ...]:
        return self.state.calls

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self.state.turns

    @property
    def fingerprint(self) -> RequestFingerprint | None:
        return self.state.fingerprint

    @property
    def can_undo(self) -> bool:
        return self.state.head.undoable > 0

    def append(self, message: Message, undoable: bool = True) -> None:
        self.change(lambda conversation: conversation.append(message), undoable)

    def change(self, edit: Edit, undoable: bool = True) -> None:
        with self.draft() as draft:
            draft.set_conversation(edit(draft.state.version.conversation), undoable)

    def undo(self) -> None:
        with self.draft() as draft:
            draft.undo()

    def rename(self, title: str) -> None:
        with self.draft() as draft:
            draft.rename(title)

    def configure(self, setup: Setup) -> None:
        with self.draft() as draft:
            draft.put("setup", [setup])

    def save_note(self, note: Note) -> None:
        with self.draft() as draft:
            draft.put("notes", [note])

    def drop_note(self, id: str) -> None:
        with self.draft() as draft:
            draft.drop_note(id)

    def set_documents(self, documents: Sequence[Document]) -> None:
        with self.draft() as draft:
            draft.put("documents", [tuple(documents)])

    def save_turn(self, turn: Turn) -> None:
        with self.saving(turn) as draft:
            draft.put("turns", [turn])

    def leave(self, fingerprint: RequestFingerprint | None) -> None:
        with self.draft() as draft:
            draft.put("trail", [fingerprint])

    def fork(self, length: int) -> Chat:
        self.refresh()
        state = self._state
        opening = state.version.conversation.upto(length)
        return self.workspace.create(
            Conversation(opening),
            title=f"{state.head.title} (fork)",
            setup=state.setup,
            notes=notes_for(opening, state.notes),
            documents=state.documents,
        )

    # The rest is for the store's own use.

    @property
    def state(self) -> State:
        # A write under way is about to bring it up to date.
        if time.monotonic() - self._checked > RECHECK_SECONDS and not self._writing:
            self.refresh()
        return self._state

    def refresh(self) -> bool:
        """Catches up with the database, and tidies up after dead processes. False if it is deleted."""
        database = self._store.database
        with database.read() as connection:
            head = read_head(connection, self._scope)
        if head and head.revision != self._state.head.revision:
            with self._turn(), database.read(snapshot=True) as connection:
                if head := read_head(connection, self._scope):
                    self._state = catch_up(connection, self._scope, self._state, head)
        self._checked = time.monotonic()
        if head and not self._writing and (self._unsaved or self._dead(self._state)):
            # Reading goes on while the database cannot be written; the next read tries again.
            with suppress(StoreError), self.draft(wait=False):
                pass
        return head is not None

    @contextmanager
    def draft(self, *, wait: bool = True) -> Iterator[Draft]:
        """One transaction on the latest state."""
        database = self._store.database
        with self._turn():
            if self._writing:
                raise RuntimeError("An edit cannot itself change the conversation that it edits.")
            self._writing = True
            try:
                with database.write(wait=wait) as connection:
                    if not (head := read_head(connection, self._scope, lock=True)):
                        raise Deleted
                    self._state = catch_up(connection, self._scope, self._state, head)
                    draft = Draft(database, connection, self._scope, self._state, self._store.owners.me)
                    unsaved = list(self._unsaved.values())
                    recovery.tidy(draft, unsaved, self._dead(self._state))
                    yield draft
                    state = draft.finish(self._store.clock())
                self._state, self._checked = state, time.monotonic()
                for value in unsaved:
                    self._unsaved.pop(value.id, None)
                if not self._unsaved:
                    self._store.behind.discard(self)
            finally:
                self._writing = False

    @contextmanager
    def saving(self, value: Call | Turn, *, wait: bool = True) -> Iterator[Draft]:
        """A draft in which to save a Call or Turn. If its end cannot be written now, it is written later."""
        try:
            if value.outcome == "running":
                self._store.owners.claim()
            self._unsaved.pop(value.id, None)
            with self.draft(wait=wait) as draft:
                yield draft
        except Deleted:
            raise
        except StoreError:
            if value.outcome != "running" and value.id in self._state.owners:
                self._unsaved[value.id] = value
                self._store.behind.add(self)
            raise

    def _dead(self, state: State) -> set[int]:
        return {owner for owner in set(state.owners.values()) if not self._store.owners.is_alive(owner)}

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if not self._lock.acquire(timeout=2 * LONGEST_QUEUE_SECONDS):
            raise failures.Locked(self._store.database.name)
        try:
            yield
        finally:
            self._lock.release()
