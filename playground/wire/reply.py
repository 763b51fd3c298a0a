"""A reply as it is put together from a stream. Each protocol fills one in from its own events."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from playground.core.billing import Usage
from playground.core.events import ReasoningDelta, StopReason, StreamEvent, TextDelta, UsageSeen
from playground.core.message import Part, ProviderState, Text, ToolCall, new_id, well_formed
from playground.core.request import Request
from playground.wire.fields import Json, compact, to_bytes


class ErrorInStream(Exception):
    """The server answered 200 and then sent this error."""

    def __init__(self, error: object) -> None:
        self.error = error


class ReplyDecoder(ABC):
    END = ""
    """The data of a last event that is not JSON."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.texts: list[str] = []
        self.characters = 0
        self.usage: Usage | None = None
        self.stop_reason: StopReason = "end"
        self.id = ""
        self.complete = False
        """The end marker has come."""
        self.closed = False
        """Nothing more can come."""

    @abstractmethod
    def read(self, event: str, data: Json) -> Iterator[StreamEvent]:
        """Takes in one event. Raises ErrorInStream if it is an error."""

    @abstractmethod
    def parts(self) -> list[Part]:
        """The finished message. State comes just before the part that it belongs to."""

    def end(self) -> None:
        self.complete = self.closed = True

    def say(self, text: str | None) -> Iterator[StreamEvent]:
        if text:
            yield TextDelta(well_formed(text))
            self.texts.append(text)
            self.characters += len(text)

    def think(self, text: str | None) -> Iterator[StreamEvent]:
        if text:
            yield ReasoningDelta(well_formed(text))

    def bill(self, usage: Usage) -> Iterator[StreamEvent]:
        if usage != self.usage and usage != Usage():
            self.usage = usage
            yield UsageSeen(usage)

    def text(self) -> list[Part]:
        return [Text("".join(self.texts))] if self.texts else []

    def state(self, data: Json) -> ProviderState:
        return ProviderState(self.request.model.provider, well_formed(compact(data)))


def tool_call(call_id: object, name: object, arguments: object) -> ToolCall:
    """Some servers give no id, some no arguments, and some an object in place of JSON text."""
    text = arguments if isinstance(arguments, str) else compact(arguments or {})
    call_id = call_id or f"call_{new_id()}"
    return ToolCall(well_formed(str(call_id)), well_formed(str(name or "")), text if text.strip() else "{}")


def tokens(holder: Any, *path: str) -> int:
    """A count from a usage object, or 0 where there is none."""
    for name in path:
        holder = holder.get(name) if isinstance(holder, dict) else None
    return int(holder) if type(holder) in (int, float) and 0 <= holder < 1e12 else 0


@dataclass(frozen=True, slots=True)
class ServedReply:
    """What a server is about to stream."""

    model_name: str
    deltas: Iterator[str]
    tool_calls: tuple[ToolCall, ...]
    usage: Usage | None
    stop_reason: StopReason
    id: str


def event(data: Json, name: str = "") -> bytes:
    """One server-sent event."""
    return (f"event: {name}\n".encode() if name else b"") + b"data: " + to_bytes(data) + b"\n\n"


def named_event(name: str, /, **data: object) -> bytes:
    return event({"type": name, **data}, name)
