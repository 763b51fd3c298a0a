"""Sends a request and yields its reply as events."""

import json
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from queue import Empty, SimpleQueue

import httpx
from httpx_sse import EventSource, ServerSentEvent

from playground.core.events import Finished, StreamEvent
from playground.core.message import MAX_MESSAGE_CHARACTERS, Message, ProviderState, Text, well_formed
from playground.core.request import Request
from playground.wire import faults
from playground.wire.arrange import arrange
from playground.wire.changes import Changes
from playground.wire.codec import PROTOCOLS, Encoded
from playground.wire.endpoint import Endpoint
from playground.wire.exchange import Exchange, opening_of
from playground.wire.reply import ErrorInStream, ReplyDecoder
from playground.wire.state import stamp_after

_SECONDS_BETWEEN_LOOKS = 0.05


def stream(
    endpoint: Endpoint, request: Request, encoded: Encoded, cancel: threading.Event | None = None
) -> Iterator[StreamEvent]:
    """Sends exactly `encoded.body`. Ends with Finished, raises ProviderError, or returns once cancelled."""
    cancel = cancel or threading.Event()
    if cancel.is_set():
        return
    exchange = Exchange(endpoint, encoded.path, encoded.body)
    queue: SimpleQueue[StreamEvent | BaseException] = SimpleQueue()

    def work() -> None:
        try:
            queue.put(_receive(exchange, request, queue.put))
        except BaseException as error:
            queue.put(error)

    # A blocked read or a backoff cannot watch an Event, so they happen on a thread that can be left behind.
    threading.Thread(target=work, name="playground-stream", daemon=True).start()
    try:
        while not cancel.is_set():
            try:
                event = queue.get(timeout=_SECONDS_BETWEEN_LOOKS)
            except Empty:
                continue
            if isinstance(event, BaseException):
                raise event
            yield event
            if isinstance(event, Finished):
                return
    finally:
        exchange.hang_up()


def _receive(exchange: Exchange, request: Request, tell: Callable[[StreamEvent], None]) -> Finished:
    endpoint = exchange.endpoint
    reply = PROTOCOLS[request.model.protocol].reply(request)
    with exchange.open(tell) as response:
        try:
            for sent in _server_events(exchange, response):
                for event in _read(reply, sent):
                    tell(event)
                if reply.characters > MAX_MESSAGE_CHARACTERS:
                    limit = f"more than the {MAX_MESSAGE_CHARACTERS:,} characters that a message may hold"
                    raise faults.unexpected(endpoint, limit, "Set a lower reply limit.")
                if reply.closed:
                    break
            if not reply.complete:
                raise faults.cut(endpoint)
            return _finished(reply, request)
        except ErrorInStream as sent_error:
            raise faults.failure_after_success(endpoint, sent_error.error) from None
        except json.JSONDecodeError:
            raise faults.cut(endpoint) from None
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
            fix = "Check that the provider you chose is the one that this server imitates."
            raise faults.unexpected(endpoint, "a stream that cannot be read", fix) from None


def _server_events(exchange: Exchange, response: httpx.Response) -> Iterator[ServerSentEvent]:
    kind = response.headers.get("content-type", "").lower()
    if "html" in kind:
        raise faults.unexpected(exchange.endpoint, "a web page")
    if "application/json" in kind:
        if error := faults.error_in(opening_of(response)):
            raise ErrorInStream(error)
        fix = f"The server must support streaming. {faults.CHECK_BASE_URL}"
        raise faults.unexpected(exchange.endpoint, "plain JSON in place of a stream", fix)
    # The blank line completes a last event that the server did not terminate.
    content = chain(exchange.chunks(response), [b"\n\n"])
    bounded = httpx.Response(200, headers={"content-type": "text/event-stream"}, content=content)
    events = EventSource(bounded).iter_sse()
    if first := next(events, None):
        yield first
        yield from events
    elif "event-stream" not in kind:
        raise faults.unexpected(exchange.endpoint, "something that is not a stream")


def _read(reply: ReplyDecoder, sent: ServerSentEvent) -> Iterator[StreamEvent]:
    data = sent.data.strip()
    if data and data == reply.END:
        reply.end()
    elif sent.event == "error" and not data.startswith("{"):
        raise ErrorInStream(data)
    elif data and data != "[DONE]" and sent.event != "ping":
        yield from reply.read(sent.event, json.loads(data))


def _finished(reply: ReplyDecoder, request: Request) -> Finished:
    parts = reply.parts()
    if all(isinstance(part, ProviderState) for part in parts):
        parts = [Text("")]
    if any(isinstance(part, ProviderState) for part in parts):
        stamp = stamp_after(request, arrange(request, PROTOCOLS[request.model.protocol].rules, Changes()))
        parts = [replace(part, prefix=stamp) if isinstance(part, ProviderState) else part for part in parts]
    message = Message("assistant", tuple(parts))
    reason = reply.stop_reason
    if reason in ("end", "tool_calls"):  # Servers disagree on which of the two to say.
        reason = "tool_calls" if message.tool_calls else "end"
    return Finished(message, reply.usage, reason, well_formed(str(reply.id)))
