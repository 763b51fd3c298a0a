"""A stored conversation as it stood at one revision, and how to bring that up to date."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from playground.core.call import Call, RequestFingerprint, Turn
from playground.core.document import Document
from playground.core.note import Note
from playground.core.setup import Setup
from playground.store import codec, versions
from playground.store.chat import Kept, kept_in
from playground.store.schema import conversations, entries, scoped


@dataclass(frozen=True, slots=True)
class Swap:
    """What Undo and Redo exchange besides the messages, between a version and the one before it."""

    version: int
    choices: dict[str, Any]
    """Fields of the Setup."""
    fingerprint: RequestFingerprint | None


Kind = Literal["setup", "documents", "trail", "swaps", "notes", "turns", "calls"]
SHAPES: dict[Kind, Any] = {
    "setup": Setup,
    "documents": tuple[Document, ...],
    "trail": RequestFingerprint | None,
    "swaps": tuple[Swap, ...],
    "notes": Note,
    "turns": Turn,
    "calls": Call,
}
LISTS = ("notes", "turns", "calls")


class Head(NamedTuple):
    """A conversation's own row."""

    kind: str
    named: bool = False
    title: str = ""
    search: str = ""
    updated: float = 0
    revision: int = 0
    dropped: int = 0
    version: int = 0
    undoable: int = 0
    runs: str = "[]"
    length: int = 0
    next_number: int = 0
    redoable: int = 0


class SavedValue(NamedTuple):
    kind: Kind
    value: Any
    owner: int | None = None
    is_new: bool = False
    """Known not to be in its list yet, which saves looking through it."""


@dataclass(frozen=True)
class State:
    """Never changed, only replaced, so that a reader needs no lock."""

    head: Head
    version: versions.StoredVersion = field(default_factory=versions.StoredVersion)
    setup: Setup = field(default_factory=Setup)
    documents: tuple[Document, ...] = ()
    fingerprint: RequestFingerprint | None = None
    swaps: tuple[Swap, ...] = ()
    notes: tuple[Note, ...] = ()
    turns: tuple[Turn, ...] = ()
    calls: tuple[Call, ...] = ()
    owners: Mapping[str, int] = field(default_factory=dict)
    """Of the Calls and Turns that are running, by id."""

    @cached_property
    def kept(self) -> Kept:
        return kept_in(self.version.conversation, self.turns, self.calls)

    def with_entries(self, changed: Iterable[SavedValue]) -> "State":
        fields: dict[str, Any] = {}
        lists: dict[str, list[Any]] = {}
        owners = dict(self.owners)
        for kind, value, owner, is_new in changed:
            if kind not in LISTS:
                fields["fingerprint" if kind == "trail" else kind] = value
                continue
            if kind not in lists:
                lists[kind] = list(getattr(self, kind))
            values = lists[kind]
            # From the end, where whatever is being saved again nearly always is.
            places = (at for at in reversed(range(len(values))) if values[at].id == value.id)
            at = len(values) if is_new else next(places, len(values))
            values[at : at + 1] = [value]
            owners.pop(value.id, None)
            if owner is not None:
                owners[value.id] = owner
        fields |= {kind: tuple(values) for kind, values in lists.items()}
        return replace(self, owners=owners, **fields)


_HEAD = sa.select(*(conversations.c[name] for name in Head._fields)).where(scoped(conversations))
_LOCKED_HEAD = _HEAD.with_for_update()
_OF_INTEREST = sa.select(entries.c.kind, entries.c.data, entries.c.owner, entries.c.position).where(
    scoped(entries)
)
_CHANGED = _OF_INTEREST.where(entries.c.revision > sa.bindparam("since"))
_EARLIER_NOTES = _OF_INTEREST.where(entries.c.revision <= sa.bindparam("since"), entries.c.kind == "notes")


def read_head(connection: sa.Connection, scope: Mapping[str, str], *, lock: bool = False) -> Head | None:
    row = connection.execute(_LOCKED_HEAD if lock else _HEAD, scope).first()
    return Head(*row) if row else None


def catch_up(connection: sa.Connection, scope: Mapping[str, str], state: State, head: Head) -> State:
    """Reads only what was written since `state`, and keeps every object that has not changed."""
    since = state.head.revision
    if head.revision == since:
        return state
    if head.revision < since:  # The database was put back from a backup.
        state, since = State(Head(head.kind)), 0
    rows = list(connection.execute(_CHANGED, {**scope, "since": since}))
    reread = head.dropped > since
    if reread:
        rows += connection.execute(_EARLIER_NOTES, {**scope, "since": since})
        state = replace(state, notes=())
    changed = (
        SavedValue(
            kind, codec.load(data, SHAPES[kind]), owner, position > since or (reread and kind == "notes")
        )
        for kind, data, owner, position in sorted(rows, key=lambda row: row.position)
    )
    version = versions.load(connection, scope, state.version, head.runs)
    return replace(state.with_entries(changed), head=head, version=version)
