"""The server's side of each protocol, which the mock speaks."""

import json
from collections.abc import Iterable, Iterator

from playground.core.billing import Usage
from playground.core.errors import Fault
from playground.core.events import StopReason
from playground.core.message import ToolCall
from playground.core.model import ProtocolName
from playground.text.loose_json import to_bytes
from playground.wire.codec import PROTOCOLS
from playground.wire.protocol import ServedReply

_STATUS: dict[Fault, int] = {
    "key": 401,
    "model": 404,
    "overflow": 400,
    "request": 400,
    "rate": 429,
    "quota": 429,
    "timeout": 408,
}


def protocol_at(path: str) -> ProtocolName | None:
    """The protocol whose chat endpoint a path or URL names."""
    path = path.partition("?")[0].rstrip("/").replace(":generateContent", ":streamGenerateContent")
    for protocol in PROTOCOLS.values():
        if path.endswith(protocol.path.partition("?")[0].rpartition("{model}")[2]):
            return protocol.name
    return None


def delivery(protocol: ProtocolName, body: bytes, path: str) -> tuple[bool, bool]:
    """Whether a valid request asks for its reply as a stream, and whether that reply is to give its usage."""
    if protocol == "gemini":
        return ":streamGenerateContent" in path, True
    asked = json.loads(body)
    streamed, options = asked.get("stream") is True, asked.get("stream_options")
    # The usage comes in a chunk with no choices, which a program that did not ask for it trips over.
    wants_usage = isinstance(options, dict) and options.get("include_usage") is True
    return streamed, wants_usage or not streamed or protocol != "openai-chat"


def reply_stream(
    protocol: ProtocolName,
    model_name: str,
    deltas: Iterable[str],
    tool_calls: Iterable[ToolCall] = (),
    usage: Usage | None = None,
    stop_reason: StopReason = "end",
    response_id: str = "",
    streamed: bool = True,
) -> Iterator[bytes]:
    """One server-sent event per item, the end marker last. A delta is taken only when it is due.

    A reply that is not `streamed` is one item: its JSON body.
    """
    reply = ServedReply(
        model_name, iter(deltas), tuple(tool_calls), usage, stop_reason, response_id, streamed
    )
    return PROTOCOLS[protocol].write_reply(reply)


def error_body(
    protocol: ProtocolName,
    fault: Fault,
    message: str,
    tokens: int | None = None,
    window: int | None = None,
    reserve: int = 0,
) -> tuple[int, bytes]:
    """A refusal's status and body. An overflow is put in the provider's words, not in `message`."""
    if fault == "overflow":
        words = PROTOCOLS[protocol].write_overflow
        known = tokens is not None and window is not None
        message = words(tokens or 0, window or 0, reserve) if known else "The prompt is too long."
    status = _STATUS.get(fault, 500)
    return status, to_bytes(PROTOCOLS[protocol].write_error(fault, status, message))


def stream_error(protocol: ProtocolName, message: str) -> bytes:
    """The event by which a server gives up after it has answered 200."""
    return PROTOCOLS[protocol].write_stream_error(message)
