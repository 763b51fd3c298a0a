"""A Context: what one call sends, where each token comes from, and what was left out and why."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from playground.core.conversation import Conversation
from playground.core.errors import Notice, overflow_message
from playground.core.message import Message
from playground.core.note import Note, NoteKind
from playground.core.request import Tool
from playground.core.sources import SOURCES as SOURCES
from playground.core.sources import Source as Source

Fate = Literal["whole", "retrieved", "masked", "summarised", "dropped", "off"]


@dataclass(frozen=True, slots=True, eq=False)
class StandIns:
    """A twin of a conversation in which some messages are shorter, such as masked tool results."""

    conversation: Conversation
    why: Mapping[int, str]
    """For the position of each shorter one, a phrase for the screen."""


@dataclass(frozen=True, slots=True)
class Item:
    """A stretch of the request. It points into the conversation, and copies nothing."""

    start: int
    stop: int
    tokens: Mapping[Source, int]
    message: Message | None = None
    """Sent in place of `conversation[start:stop]`, such as a turn with a summary before it."""
    stand_ins: StandIns | None = field(default=None, compare=False)
    """If set, the stretch is taken from this twin."""


@dataclass(frozen=True, slots=True)
class Span:
    """What became of `conversation[start:stop]`."""

    start: int
    stop: int
    fate: Fate
    why: str
    """A short phrase for the screen, such as "outside the last 20 messages"."""
    score: float | None = None

    @property
    def sent(self) -> bool:
        return self.fate in ("whole", "retrieved", "masked")

    def clipped(self, start: int, stop: int) -> "Span":
        if start <= self.start and self.stop <= stop:
            return self
        return Span(max(self.start, start), min(self.stop, stop), self.fate, self.why, self.score)


def paint(below: list[Span], above: Sequence[Span]) -> list[Span]:
    """Lays some ordered spans over others that cover them."""
    if not above:
        return below
    painted: list[Span] = []
    at, index = below[0].start, 0
    for top in [*above, None]:
        stop = top.start if top else below[-1].stop
        while at < stop:
            while below[index].stop <= at:
                index += 1
            painted.append(below[index].clipped(at, stop))
            at = painted[-1].stop
        if top:
            painted.append(top)
            at = top.stop
    return painted


@dataclass(frozen=True)
class Context:
    conversation: Conversation
    items: tuple[Item, ...]
    """In the order sent."""
    stretches: tuple[Span, ...]
    """The `spans`, but without one for each masked message, of which there may be thousands."""
    by_source: Mapping[Source, int]
    """Every source, adding up to the whole request."""
    exact: bool
    tools: tuple[Tool, ...] = ()
    window: int | None = None
    reply_reserve: int = 0
    notes: tuple[Note, ...] = ()
    """The summary and facts that it carries."""
    awaits: tuple[NoteKind, ...] = ()
    """Notes that must be made first. Until they are, the real request will differ from this one."""
    shortened: str = ""
    """Says which Note had to be cut to fit the policy's budget."""
    over_budget: str = ""
    """Says by how much, when what may never be cut is more than the policy's budget."""
    caveats: tuple[Notice, ...] = ()
    """What had to be guessed at, or could not be counted."""

    @property
    def tokens(self) -> int:
        return sum(self.by_source.values())

    @property
    def lower_bound(self) -> bool:
        return any(caveat.kind == "uncounted" for caveat in self.caveats)

    @property
    def standing(self) -> str:
        """How far `tokens` can be trusted, for the screen."""
        return "a lower bound" if self.lower_bound else "exact" if self.exact else "estimated"

    @property
    def overflow(self) -> str:
        """Empty if the request and the reply reserve fit the window, or the window is unknown."""
        if self.window is None or self.tokens + self.reply_reserve <= self.window:
            return ""
        return overflow_message(self.tokens, self.window, self.reply_reserve)

    def messages(self) -> tuple[Message, ...]:
        return tuple(message for item in self.items for message in self.messages_of(item))

    def messages_of(self, item: Item) -> list[Message]:
        return [item.message] if item.message else self.source_of(item)[item.start : item.stop]

    def source_of(self, item: Item) -> Conversation:
        return item.stand_ins.conversation if item.stand_ins else self.conversation

    @cached_property
    def spans(self) -> tuple[Span, ...]:
        """In the conversation's order, covering all of it."""
        masks = [mask for item in self.items for mask in _masks(item, item.start, item.stop)]
        return tuple(paint(list(self.stretches), masks))

    def span_of(self, position: int) -> Span:
        """Its fate and reason are those of the message at `position`."""
        item = self.item_of(position)
        span = self.stretches[bisect_right(self.stretches, position, key=lambda span: span.start) - 1]
        return next(_masks(item, position, position + 1), span) if item else span

    def item_of(self, position: int) -> Item | None:
        """The Item that sends the message at `position` in its place, if any does."""
        number = bisect_right(self.items, position, key=lambda item: item.start)
        return self.items[number - 1] if number and position < self.items[number - 1].stop else None


def _masks(item: Item, start: int, stop: int) -> Iterator[Span]:
    if item.stand_ins:
        why = item.stand_ins.why
        yield from (Span(at, at + 1, "masked", why[at]) for at in range(start, stop) if at in why)
