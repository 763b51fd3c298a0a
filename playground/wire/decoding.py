"""A reply's body, streamed or whole, to a message. The client, the proxy and the log readers share this."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain
from typing import Any

import httpx
from httpx_sse import EventSource

from playground.core.billing import Usage
from playground.core.events import StopReason, StreamEvent
from playground.core.message import Message, Text, well_formed
from playground.core.model import PROVIDERS, ProtocolName
from playground.wire.codec import PROTOCOLS
from playground.wire.reply import ErrorInReply, ReplyDecoder, error_in

MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, RecursionError)
"""What a decoder raises on JSON that is not in its protocol's shape."""
_KEEP_ALIVES = ("ping", "keepalive", "keep-alive", "heartbeat")


class NotAReply(Exception):
    """The body is neither an event stream nor JSON that holds a reply."""


@dataclass(frozen=True, slots=True)
class DecodedReply:
    message: Message
    """As much as the body held. A tool call that came without an id has an empty one."""
    reasoning: str
    usage: Usage | None
    """None where the body gave none."""
    cost: Decimal | None
    """Dollars, where the provider itself said what the call cost."""
    stop_reason: StopReason | None
    """None if the reply failed."""
    model: str
    """The name that the server gave, which is often more exact than the one asked for."""
    id: str
    error: str
    """Why the reply failed or is incomplete; empty if it ended as it should."""


def decode_reply(
    protocol: ProtocolName, body: bytes | str | dict[str, Any] | list[Any], provider: str = ""
) -> DecodedReply:
    """Reads an event stream, a JSON reply, or a list of a stream's events. A failure goes in `error`.

    Signed reasoning is marked as `provider`'s, which by default is the protocol's own.
    """
    provider = provider or next(each.name for each in PROVIDERS.values() if each.protocol == protocol)
    decoder = PROTOCOLS[protocol].reply(provider)
    if isinstance(body, str):
        body = well_formed(body).encode()
    error = ""
    try:
        for _ in read_body(decoder, [body]) if isinstance(body, bytes) else _read_json(decoder, body):
            pass
    except ErrorInReply as sent:
        said = sent.error.get("message") if isinstance(sent.error, dict) else sent.error
        error = well_formed(said) if said and isinstance(said, str) else "The server reported an error."
    except json.JSONDecodeError:
        pass
    except (NotAReply, *MISSHAPEN):
        error = "The reply cannot be read."
    if not error and not decoder.complete:
        error = "The reply stopped before it was complete."
    try:
        list(decoder.flush())
        message, stop_reason = decoder.outcome()
    except MISSHAPEN:
        message, error = Message("assistant", (Text(""),)), error or "The reply cannot be read."
    return DecodedReply(
        message,
        well_formed("".join(decoder.thoughts)),
        decoder.usage,
        decoder.cost,
        None if error else stop_reason,
        decoder.model,
        decoder.id,
        error,
    )


def read_usage(protocol: ProtocolName, usage: object) -> Usage:
    """Reads a protocol's usage object. What is missing counts as 0."""
    return PROTOCOLS[protocol].reply.read_usage(usage)


def read_body(
    decoder: ReplyDecoder, chunks: Iterable[bytes], on_progress: Callable[[], None] = lambda: None
) -> Iterator[StreamEvent]:
    """Feeds a body to a decoder. `on_progress` is called for all that arrives but keep-alives."""
    rest = iter(chunks)
    first = next((start for chunk in rest if (start := chunk.lstrip())), b"")
    if not first.startswith((b"{", b"[")):  # Servers are careless with the content type, so the body decides.
        yield from _read_stream(decoder, chain([first], rest), on_progress)
        return
    body = bytearray()
    for chunk in chain([first], rest):
        body += chunk
        if not chunk.isspace():
            on_progress()
    yield from _read_json(decoder, json.loads(body.decode(errors="replace")))


def _read_json(decoder: ReplyDecoder, body: Any) -> Iterator[StreamEvent]:
    if isinstance(body, list):
        for event in body:
            yield from decoder.read("", event)
        return
    yield from decoder.read_whole(body)
    if not decoder.complete:
        raise ErrorInReply(error) if (error := error_in(body)) else NotAReply()


def _read_stream(
    decoder: ReplyDecoder, chunks: Iterator[bytes], on_progress: Callable[[], None]
) -> Iterator[StreamEvent]:
    # The blank line completes a last event that the server did not terminate.
    content = chain(chunks, [b"\n\n"])
    response = httpx.Response(200, headers={"content-type": "text/event-stream"}, content=content)
    previous = None
    for sent in EventSource(response).iter_sse():
        data = sent.data.strip()
        if data and data == decoder.END:
            decoder.end()
        elif sent.event == "error" and not data.startswith("{"):
            raise ErrorInReply(data)
        elif data and data != "[DONE]" and sent.event not in _KEEP_ALIVES:
            parsed = json.loads(data)
            events = decoder.read(sent.event, parsed)
            first = next(events, None)
            # Some gateways keep a connection open by repeating one empty chunk.
            if first or (data != previous and parsed.get("type") not in _KEEP_ALIVES):
                on_progress()
            yield from chain([first] if first else [], events)
        if decoder.closed:
            return
        previous = data
    if previous is None:
        raise NotAReply
