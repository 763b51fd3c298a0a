"""A Prompt: the one text that a template makes of a message list, and who wrote each stretch of it."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from playground.analysis.numbering import AS_LISTED, Numbering
from playground.analysis.templates.template import Template
from playground.core.message import Message

StretchKind = Literal["message", "marker", "lookalike", "template", "added", "tools"]
"""`lookalike` is a message's own text spelled like a marker. `template` is role names and spacing."""
ChangeKind = Literal[
    "refused", "dropped", "added", "merged", "moved", "renamed", "trimmed", "server", "unknown"
]


@dataclass(frozen=True, slots=True)
class Segment:
    start: int
    stop: int
    kind: StretchKind
    message: int | None = None
    """The position of the message whose turn it is part of."""


@dataclass(frozen=True, slots=True)
class TemplateChange:
    kind: ChangeKind
    text: str
    messages: tuple[int, ...] = ()
    """Positions in the request. `text` names them by their numbers in the conversation."""
    lost: bool = False
    """Something that was sent never reaches the model, other than its own earlier reasoning."""


@dataclass(frozen=True, eq=False)
class Prompt:
    template: Template
    messages: tuple[Message, ...]
    text: str = ""
    stretches: tuple[Segment, ...] = ()
    """In order, covering all of the text."""
    changes: tuple[TemplateChange, ...] = ()
    refusal: str = ""
    """Why there is no text."""
    numbering: Numbering = AS_LISTED

    def name(self, positions: Iterable[int]) -> str:
        return self.numbering.name(positions)

    @cached_property
    def extents(self) -> dict[int, tuple[int, int]]:
        """Where each message's turn starts and stops, markers included. A dropped one has no entry."""
        found: dict[int, tuple[int, int]] = {}
        for stretch in self.stretches:
            if stretch.message is not None:
                found[stretch.message] = (found.get(stretch.message, (stretch.start,))[0], stretch.stop)
        return found

    def stretch_at(self, offset: int) -> Segment:
        return self.stretches[max(0, bisect_right(self.stretches, offset, key=lambda each: each.start) - 1)]

    def find(self, message: int, text: str) -> int | None:
        """Where some of a message's words stand in the prompt."""
        found = self.text.find(text, *self.extents[message]) if message in self.extents else -1
        return None if found < 0 else found
