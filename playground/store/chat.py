"""A Chat: a conversation with all that is kept beside it, and the ways to change it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from playground.core.call import Call, RequestFingerprint, Turn
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.note import Note
from playground.core.setup import Setup

Home = TypeVar("Home", covariant=True)
Edit = Callable[[Conversation], Conversation]

MAX_TITLE_CHARACTERS = 200
UNDO_STEPS = 200
UNTITLED = "New conversation"
FORK = " (fork)"


class Removal(NamedTuple):
    """What deleting or erasing reached beyond the conversation itself, and what it did not."""

    links: int = 0
    """How many were revoked."""
    also_in: tuple[str, ...] = ()
    """The titles of other conversations, such as forks, that have one of the same messages."""
    on_disk: str | None = None
    """Why fragments may remain in the database's files."""


class ChatIn(Protocol[Home]):
    """Reads are cheap, and give the same objects until something changes. Each change is atomic.

    `Chat` is this with `Workspace` filled in, which cannot be named here because workspaces make Chats.
    """

    @property
    def id(self) -> str: ...
    @property
    def workspace(self) -> Home: ...
    @property
    def title(self) -> str: ...
    @property
    def setup(self) -> Setup: ...
    @property
    def conversation(self) -> Conversation: ...
    @property
    def notes(self) -> tuple[Note, ...]: ...
    @property
    def documents(self) -> tuple[Document, ...]: ...
    @property
    def calls(self) -> Sequence[Call]:
        """In the order of their turns."""

    @property
    def aside(self) -> Sequence[Call]:
        """The Calls of versions that were tried and not kept. They are in no figure but the spend."""

    @property
    def turns(self) -> Sequence[Turn]: ...
    @property
    def fingerprint(self) -> RequestFingerprint | None: ...
    @property
    def can_undo(self) -> bool: ...
    @property
    def can_redo(self) -> bool: ...

    def append(self, message: Message, undoable: bool = True) -> None: ...
    def change(self, edit: Edit, undoable: bool = True) -> None:
        """Applies `edit` to the latest version. If not `undoable`, it joins the undo step before it."""

    def switch(self, edit: Edit, choices: Mapping[str, Any], fingerprint: RequestFingerprint | None) -> None:
        """Changes the messages, some of the Setup and the fingerprint, all in one step of Undo."""

    def undo(self, seen: Conversation | None = None, *, redoable: bool = True) -> None:
        """With `seen`, it is refused unless that is still the latest version."""

    def redo(self, seen: Conversation | None = None) -> None: ...
    def erase_deleted(self) -> Removal:
        """Takes deleted text out of the Calls, Turns, Notes and copies, and forgets the undo history."""

    def rename(self, title: str) -> None:
        """An empty title goes back to following the first user message."""

    def configure(self, setup: Setup) -> None: ...
    def save_note(self, note: Note) -> None: ...
    def drop_note(self, id: str) -> None: ...
    def set_documents(self, documents: Sequence[Document]) -> None: ...
    def save_turn(self, turn: Turn) -> None: ...
    def leave(self, fingerprint: RequestFingerprint | None) -> None: ...
    def fork(self, length: int) -> "ChatIn[Home]":
        """A copy of the first `length` messages, without the Calls, so that nothing is billed twice."""


def check_unchanged(conversation: Conversation, seen: Conversation | None) -> Conversation:
    """Returns the latest version, or refuses a change that was meant for an older one."""
    if seen is not None and seen != conversation:
        raise InputError(
            "This conversation has changed since it was shown, perhaps in another tab, so nothing was done. "
            "Look at it as it is now, and try again."
        )
    return conversation


def clean_title(title: str, limit: int = MAX_TITLE_CHARACTERS) -> str:
    line = " ".join(title.lstrip()[: limit * 10].replace("\0", " ").split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def default_title(conversation: Conversation) -> str:
    return next(filter(None, map(title_from, conversation)), UNTITLED)


def title_from(message: Message) -> str:
    return clean_title(message.text, 60) if message.role == "user" else ""


def notes_for(conversation: Conversation, notes: Sequence[Note]) -> tuple[Note, ...]:
    return tuple(note for note in notes if not note.is_stale(conversation))


def turns_for(conversation: Conversation, turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """The ended Turns whose replies are in the conversation: of a message sent twice, the one that shows."""
    answered = {message.id for message in conversation[:-1]}
    calls = {message.call_id for message in conversation if message.call_id}
    return tuple(
        turn
        for turn in turns
        if turn.message_id in answered
        and turn.outcome != "running"
        and (
            any(step.call_id in calls for step in turn.steps) or not any(step.call_id for step in turn.steps)
        )
    )


class Kept(NamedTuple):
    turns: tuple[Turn, ...]
    calls: tuple[Call, ...]
    aside: tuple[Call, ...]


def kept_in(conversation: Conversation, turns: tuple[Turn, ...], calls: tuple[Call, ...]) -> Kept:
    """Sets aside the versions that were not kept. A kept one stands where the turn that it replaced did."""
    if not any(turn.tried for turn in turns):
        return Kept(turns, calls, ())
    shown = {message.call_id for message in conversation if message.call_id}
    aside = {turn.id for turn in turns if turn.tried and shown.isdisjoint(s.call_id for s in turn.steps)}
    began = {turn.id: turn.at for turn in turns}
    own = (call for call in calls if call.turn_id not in aside)
    return Kept(
        tuple(sorted((turn for turn in turns if turn.id not in aside), key=lambda turn: turn.at)),
        tuple(sorted(own, key=lambda call: began.get(call.turn_id, call.at))),
        tuple(call for call in calls if call.turn_id in aside),
    )
