"""A Finding: something wrong with a prompt or a run, with its evidence."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from playground.core.conversation import Conversation


@dataclass(frozen=True, slots=True)
class Quote:
    place: str
    """Such as "message 3 (user)"."""
    text: str
    """Short, and with secrets masked."""


@dataclass(frozen=True, slots=True)
class Fix:
    label: str
    edit: Callable[[Conversation], Conversation]
    """Finds its messages by id, so it is safe on a conversation that has changed since."""


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    """A name that scripts can rely on."""
    message: str
    why: str
    quotes: tuple[Quote, ...] = ()
    messages: tuple[int, ...] = ()
    """The positions of all that it concerns, from 0."""
    fix: Fix | None = None
    calls: tuple[int, ...] = ()
    """In a run, the numbers of the calls that show it, the plainest first."""
    cost: str = ""
    """What it cost, as a sentence."""
    saving: Decimal | None = None
    """An estimate of the dollars that a fix would have saved. None if that is unknown, or not its point."""
