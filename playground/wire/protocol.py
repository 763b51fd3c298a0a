"""What a protocol consists of. Each sub-package fills in one Protocol.

To add one, write its `request.py` and `reply.py`, list it in `PROTOCOLS` in `codec.py`, and give it a name
and a Provider in `core/model.py`. Listing it in `PROVIDER_OF` in `tests/wire/calling.py` puts it under the
contract tests. A server that imitates Chat Completions needs no code: it is `compatible`, with a base URL.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from playground.core.billing import Usage
from playground.core.errors import Fault
from playground.core.events import StopReason
from playground.core.message import Message, ToolCall
from playground.core.model import ProtocolName
from playground.core.request import Request
from playground.text.loose_json import Fields, Json, to_bytes
from playground.wire.arrange import Rules
from playground.wire.changes import Adjustments
from playground.wire.reading import Contents
from playground.wire.reply import ReplyDecoder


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


@dataclass(frozen=True, slots=True)
class CountEndpoint:
    """A provider's endpoint for counting tokens."""

    path: str
    body: Callable[[Json, str], Json]
    """From the body that would be sent, and the model's name."""
    field: str


@dataclass(frozen=True, slots=True)
class Protocol:
    name: ProtocolName
    path: str
    """Follows the base URL. `{model}` stands for the model's name."""
    key_header: tuple[str, str]
    """The header's name, and what goes before the key."""
    rules: Rules
    write_request: Callable[[Request, list[Message], Adjustments], Json]
    """Takes messages that already meet the rules."""
    read_request: Callable[[Fields, bool], Contents]
    """From the body, and whether a turn of several texts stays one message."""
    reply: type[ReplyDecoder]
    write_reply: Callable[[ServedReply], Iterator[bytes]]
    write_error: Callable[[Fault, int, str], Json]
    write_stream_error: Callable[[str], bytes]
    write_overflow: Callable[[int, int, int], str]
    """The provider's own wording, from the tokens, the window and the reply limit."""
    headers: tuple[tuple[str, str], ...] = ()
    headers_for: Callable[[bytes], dict[str, str]] = lambda body: {}
    """Those that one body needs besides."""
    models_path: str = "/models"
    counting: CountEndpoint | None = None
