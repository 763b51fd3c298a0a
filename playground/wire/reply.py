"""A reply as it is put together from its events. Each protocol has a decoder of its own."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any, Literal

from playground.core.billing import Usage
from playground.core.events import ReasoningDelta, ReplyToken, StopReason, StreamEvent, TextDelta, UsageSeen
from playground.core.message import Message, Part, ProviderState, Text, ToolCall, well_formed
from playground.text.loose_json import Json, compact, objects_in
from playground.wire.charges import charges_in

_OPEN, _CLOSE = "<think>", "</think>"
_LONGEST_BLANK = 200
"""More white space than this is passed on, so that the work for each piece stays bounded."""


class ThinkBlock:
    """Splits text as it streams. What could be the start of a tag is held until the next piece settles it."""

    def __init__(self) -> None:
        self._place: Literal["before", "opening", "inside", "after", "text"] = "before"
        self._held = ""

    def split(self, piece: str) -> tuple[str, str]:
        """The reasoning and the reply text that this piece adds."""
        rest, self._held, thought = self._held + piece, "", ""
        if self._place == "before":
            start = rest.lstrip()
            if start.startswith(_OPEN):
                self._place, rest = "opening", start.removeprefix(_OPEN)
            elif _OPEN.startswith(start) and len(rest) < _LONGEST_BLANK:
                self._held, rest = rest, ""
            else:
                self._place = "text"
        if self._place == "opening" and (rest := rest.lstrip()):
            self._place = "inside"
        if self._place == "inside":
            thought, closed, rest = rest.partition(_CLOSE)
            if closed:
                self._place, thought = "after", thought.rstrip()
            else:
                sure = len(thought) - overlap(thought, _CLOSE)
                sure = max(len(thought[:sure].rstrip()), sure - _LONGEST_BLANK)
                thought, self._held = thought[:sure], thought[sure:]
        if self._place == "after" and (rest := rest.lstrip()):
            self._place = "text"
        return thought, rest

    def flush(self) -> tuple[str, str]:
        held, self._held = self._held, ""
        return (held.rstrip(), "") if self._place == "inside" else ("", held)


def overlap(text: str, sought: str) -> int:
    """The length of the longest ending of `text` that is an unfinished start of `sought`."""
    at = text.find(sought[0], max(0, len(text) - len(sought) + 1))
    while at >= 0 and not sought.startswith(text[at:]):
        at = text.find(sought[0], at + 1)
    return len(text) - at if at >= 0 else 0


_TICKS_PER_DOLLAR = 10**10
_MOST_SCORED = 10_000
"""Tokens whose probabilities are kept. An export holds no longer list."""


class ErrorInReply(Exception):
    """The server answered 200 and then sent this error."""

    def __init__(self, error: object, discard: bool = False) -> None:
        self.error = error
        self.discard = discard
        """The provider says that nothing of this reply may be used."""


class ReplyDecoder(ABC):
    END = ""
    """The data of a last event that is not JSON."""

    def __init__(self, provider: str, has_tools: bool = False) -> None:
        self.provider = provider
        self.has_tools = has_tools
        self.texts: list[str] = []
        self.thoughts: list[str] = []
        self.scored: list[ReplyToken] = []
        self.characters = 0
        self.usage: Usage | None = None
        self.cost: Decimal | None = None
        self.stop_reason: StopReason = "end"
        self.id = ""
        self.model = ""
        self.complete = False
        """A finish reason or the end marker has come."""
        self.closed = False
        """Nothing more can come."""
        self._think_block = ThinkBlock()

    @abstractmethod
    def read(self, event: str, data: Json) -> Iterator[StreamEvent]:
        """Takes in one event of a stream. Raises ErrorInReply if it is an error."""

    @abstractmethod
    def read_whole(self, data: Json) -> Iterator[StreamEvent]:
        """Takes in a reply that was not streamed."""

    @abstractmethod
    def parts(self) -> list[Part]:
        """The finished message. State comes just before the part that it belongs to."""

    @staticmethod
    @abstractmethod
    def read_usage(usage: object) -> Usage:
        """Reads the protocol's usage object."""

    def outcome(self) -> tuple[Message, StopReason]:
        parts = self.parts()
        if all(isinstance(part, ProviderState) for part in parts):
            parts = [Text("")]
        message = Message("assistant", tuple(parts))
        if self.stop_reason in ("end", "tool_calls"):  # Servers disagree on which of the two to say.
            return message, "tool_calls" if message.tool_calls else "end"
        return message, self.stop_reason

    def end(self) -> None:
        self.complete = self.closed = True

    def identify(self, response_id: object, model: object) -> None:
        self.id = well_formed(str(response_id or self.id))
        self.model = well_formed(str(model or self.model))

    def say(self, text: str | None) -> Iterator[StreamEvent]:
        if text:
            yield from self._emit(*self._think_block.split(text))

    def flush(self) -> Iterator[StreamEvent]:
        """Gives up the text that was held back in case it began a tag."""
        yield from self._emit(*self._think_block.flush())

    def _emit(self, thought: str, text: str) -> Iterator[StreamEvent]:
        yield from self.think(thought)
        if text:
            self.texts.append(text)
            self.characters += len(text)
            yield TextDelta(well_formed(text))

    def think(self, text: str | None) -> Iterator[StreamEvent]:
        if text:
            delta = ReasoningDelta(well_formed(text))
            self.thoughts.append(text)
            yield delta

    def score(self, entries: object) -> None:
        """Takes in OpenAI's list of tokens, each with its `logprob` and `top_logprobs`."""
        for entry in objects_in(entries)[: _MOST_SCORED - len(self.scored)]:
            if own := _scored(entry):
                others = filter(None, map(_scored, objects_in(entry.get("top_logprobs"))[:20]))
                self.scored.append(ReplyToken(*own, tuple(others)))

    def bill(
        self, counts: object, tier: object = None, searches: int = 0, unpriced: Iterable[str] = ()
    ) -> Iterator[StreamEvent]:
        usage, cost = self.read_usage(counts), reported_cost(counts)
        if charges := charges_in(counts, tier, searches, unpriced):
            usage = replace(usage, charges=charges)
        if usage != Usage() and (usage != self.usage or cost not in (None, self.cost)):
            self.usage, self.cost = usage, self.cost if cost is None else cost
            yield UsageSeen(usage, self.cost)

    def text(self) -> list[Part]:
        return [Text("".join(self.texts))] if self.texts else []

    def state(self, data: Json) -> ProviderState:
        return ProviderState(self.provider, well_formed(compact(data)))


def _scored(entry: Json) -> tuple[str, float] | None:
    text, logprob = entry.get("token"), entry.get("logprob", entry.get("logProbability"))
    if not (isinstance(text, str) and isinstance(logprob, int | float) and logprob < 1):
        return None
    return well_formed(text), math.exp(max(-1000, min(0, logprob)))


def tool_call(call_id: object, name: object, arguments: object) -> ToolCall:
    """Some servers give no id, some no arguments, and some an object in place of JSON text."""
    text = arguments if isinstance(arguments, str) else compact(arguments or {})
    return ToolCall(
        well_formed(str(call_id or "")), well_formed(str(name or "")), text if text.strip() else "{}"
    )


def error_in(body: object) -> object:
    """The error in a parsed body, wherever this server puts it."""
    body = body[0] if isinstance(body, list) and body else body
    if not isinstance(body, dict):
        return None
    return body.get("error") or body.get("detail") or (body if isinstance(body.get("message"), str) else None)


def reported_cost(usage: Any) -> Decimal | None:
    """Dollars, as OpenRouter, Perplexity and xAI put them in a usage object."""
    cost = _number(usage, "cost")
    if cost is None:
        ticks = _number(usage, "cost_in_usd_ticks")
        return _number(usage, "cost", "total_cost") if ticks is None else ticks / _TICKS_PER_DOLLAR
    if usage.get("is_byok"):  # The cost is only OpenRouter's fee, and the user's own key pays the rest.
        upstream = _number(usage, "cost_details", "upstream_inference_cost")
        return None if upstream is None else cost + upstream
    return cost


def _number(holder: Any, *path: str) -> Decimal | None:
    for name in path:
        holder = holder.get(name) if isinstance(holder, dict) else None
    return Decimal(str(holder)) if type(holder) in (int, float) and 0 <= holder < 1e12 else None
