"""A Context: what one call sends, where each token comes from, and what was left out and why."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from playground.core.conversation import Conversation
from playground.core.errors import overflow_message
from playground.core.message import Message
from playground.core.note import Note, NoteKind
from playground.core.request import Tool

Source = Literal["system", "tools", "summary", "facts", "documents", "history", "new message"]
"""`tools` is definitions, calls and results together."""
SOURCES: tuple[Source, ...] = get_args(Source)

Fate = Literal["whole", "retrieved", "masked", "summarised", "dropped", "off"]


@dataclass(frozen=True, slots=True)
class Item:
    """A stretch of the request. It points into the conversation, and copies nothing."""

    start: int
    stop: int
    tokens: Mapping[Source, int]
    message: Message | None = None
    """Sent in place of `conversation[start:stop]`: a masked result, or a turn with a summary before it."""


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


@dataclass(frozen=True, slots=True)
class Context:
    conversation: Conversation
    items: tuple[Item, ...]
    """In the order sent."""
    spans: tuple[Span, ...]
    """In the conversation's order, covering all of it."""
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

    @property
    def tokens(self) -> int:
        return sum(self.by_source.values())

    @property
    def overflow(self) -> str:
        """Empty if the request and the reply reserve fit the window, or the window is unknown."""
        if self.window is None or self.tokens + self.reply_reserve <= self.window:
            return ""
        return overflow_message(self.tokens, self.window, self.reply_reserve)

    def messages(self) -> tuple[Message, ...]:
        sent: list[Message] = []
        for item in self.items:
            sent += [item.message] if item.message else self.conversation[item.start : item.stop]
        return tuple(sent)

    def span_of(self, position: int) -> Span:
        return self.spans[bisect_right(self.spans, position, key=lambda span: span.start) - 1]
