"""What the mock is about to answer, and the server-sent events that each protocol writes it in."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from playground.core.billing import Usage
from playground.core.events import StopReason
from playground.core.message import ToolCall
from playground.text.loose_json import Json, to_bytes


@dataclass(frozen=True, slots=True)
class ServedReply:
    model_name: str
    deltas: Iterator[str]
    tool_calls: tuple[ToolCall, ...]
    usage: Usage | None
    stop_reason: StopReason
    id: str
    streamed: bool = True
    """Otherwise it is written as one JSON body."""
    created: int = field(default_factory=lambda: int(time.time()))


def event(data: Json, name: str = "") -> bytes:
    """One server-sent event."""
    return (f"event: {name}\n".encode() if name else b"") + b"data: " + to_bytes(data) + b"\n\n"


def named_event(name: str, /, **data: object) -> bytes:
    return event({"type": name, **data}, name)
