"""Sends a request and yields its reply as events."""

import json
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from queue import Empty, SimpleQueue

import httpx

from playground.core.events import Finished, StreamEvent
from playground.core.message import MAX_MESSAGE_CHARACTERS, ProviderState, ToolCall, new_id
from playground.core.request import Request
from playground.wire import faults
from playground.wire.arrange import arrange
from playground.wire.changes import Adjustments
from playground.wire.codec import PROTOCOLS, Encoded
from playground.wire.decoding import MISSHAPEN, NotAReply, read_body
from playground.wire.endpoint import Endpoint
from playground.wire.exchange import HttpExchange
from playground.wire.key_mask import KeyMask
from playground.wire.reply import ErrorInReply, ReplyDecoder
from playground.wire.state import stamp_after

_SECONDS_BETWEEN_LOOKS = 0.05


def stream(
    endpoint: Endpoint, request: Request, encoded: Encoded, cancel: threading.Event | None = None
) -> Iterator[StreamEvent]:
    """Sends exactly `encoded.body`. Ends with Finished, raises ProviderError, or returns once cancelled."""
    cancel = cancel or threading.Event()
    if cancel.is_set():
        return
    exchange = HttpExchange(endpoint, encoded.path, encoded.body)
    queue: SimpleQueue[StreamEvent | BaseException] = SimpleQueue()

    def work() -> None:
        try:
            queue.put(_receive(exchange, request, queue.put))
        except BaseException as error:
            queue.put(error)

    # A blocked read or a backoff cannot watch an Event, so they happen on a thread that can be left behind.
    threading.Thread(target=work, name="playground-stream", daemon=True).start()
    mask = KeyMask(endpoint.key)
    try:
        while not cancel.is_set():
            try:
                event = queue.get(timeout=_SECONDS_BETWEEN_LOOKS)
            except Empty:
                continue
            if isinstance(event, BaseException):
                yield from mask.flush()
                raise event
            yield from mask.events(event)
            if isinstance(event, Finished):
                return
        yield from mask.flush()
    finally:
        exchange.hang_up()


def _receive(exchange: HttpExchange, request: Request, tell: Callable[[StreamEvent], None]) -> Finished:
    endpoint = exchange.endpoint
    decoder = PROTOCOLS[request.model.protocol].reply(request.model.provider, bool(request.tools))
    with exchange.open(tell) as response:
        kind = response.headers.get("content-type", "").lower()
        if "html" in kind:
            raise faults.unexpected(endpoint, "a web page")
        try:
            _read(exchange, response, decoder, tell)
            if not decoder.complete:
                raise faults.cut(endpoint)
            return _finished(decoder, request)
        except ErrorInReply as sent:
            raise faults.failure_after_success(endpoint, sent) from None
        except NotAReply:
            if "event-stream" in kind:
                raise faults.cut(endpoint) from None
            raise faults.unexpected(endpoint, "something that is not a reply") from None
        except MISSHAPEN:
            fix = "Check that the provider you chose is the one that this server imitates."
            raise faults.unexpected(endpoint, "a reply that cannot be read", fix) from None


def _read(
    exchange: HttpExchange,
    response: httpx.Response,
    decoder: ReplyDecoder,
    tell: Callable[[StreamEvent], None],
) -> None:
    try:
        for event in read_body(decoder, exchange.chunks(response), exchange.progress):
            tell(event)
            if decoder.characters > MAX_MESSAGE_CHARACTERS:
                limit = f"more than the {MAX_MESSAGE_CHARACTERS:,} characters that a message may hold"
                raise faults.unexpected(exchange.endpoint, limit, "Set a lower reply limit.")
    except json.JSONDecodeError:
        pass  # Half an event. The reply stands only if its finish reason came first.
    except httpx.HTTPError:
        if not decoder.complete:
            raise
    finally:
        for event in decoder.flush():
            tell(event)


def _finished(decoder: ReplyDecoder, request: Request) -> Finished:
    message, reason = decoder.outcome()
    parts = [
        replace(part, id=f"call_{new_id()}") if isinstance(part, ToolCall) and not part.id else part
        for part in message.parts
    ]
    if any(isinstance(part, ProviderState) for part in parts):
        stamp = stamp_after(request, arrange(request, PROTOCOLS[request.model.protocol].rules, Adjustments()))
        parts = [replace(part, prefix=stamp) if isinstance(part, ProviderState) else part for part in parts]
    most = request.parameters.logprobs
    tokens = tuple(replace(each, alternatives=each.alternatives[:most]) for each in decoder.scored)
    message = replace(message, parts=tuple(parts))
    return Finished(message, decoder.usage, reason, decoder.id, decoder.cost, tokens)
