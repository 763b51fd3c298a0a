"""One HTTP exchange: sent with retries, read as events within a limit, and able to be hung up."""

import json
import logging
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any

import httpx

from playground.core.errors import ProviderError
from playground.core.events import Finished, Retrying, StreamEvent
from playground.core.message import MAX_MESSAGE_CHARACTERS, ProviderState, ToolCall, new_id
from playground.core.request import Request
from playground.wire import faults
from playground.wire.arrange import arrange
from playground.wire.changes import Adjustments
from playground.wire.codec import PROTOCOLS, Encoded
from playground.wire.decoding import MISSHAPEN, NotAReply, read_body
from playground.wire.endpoint import Endpoint, KeyMask
from playground.wire.extras import stamp_after
from playground.wire.reply import ErrorInReply, ReplyDecoder

ATTEMPTS = 4
CONNECT_ATTEMPTS = 2
CONNECT_SECONDS = 5
MAX_REPLY_BYTES = 64_000_000
MAX_ERROR_BYTES = 64_000

# Retries are reported as events. With no handler, Python would also print stamina's log of them.
logging.getLogger("stamina").addHandler(logging.NullHandler())


class HungUp(Exception):
    """Nobody is waiting for the reply any more."""


@cache
def _client(local: bool) -> httpx.Client:
    """Shared, since a TLS context is slow to build. Each call has a connection of its own to hang up."""
    return httpx.Client(limits=httpx.Limits(max_keepalive_connections=0), trust_env=not local)


def client_for(url: httpx.URL) -> httpx.Client:
    return _client(local=url.host in ("127.0.0.1", "localhost", "::1"))


class HttpExchange:
    def __init__(self, endpoint: Endpoint, path: str, body: bytes | None) -> None:
        self.endpoint = endpoint
        self._hung_up = False
        self._progressed = 0.0
        self._socket: socket.socket | None = None
        timeout = httpx.Timeout(endpoint.timeout, connect=min(endpoint.timeout, CONNECT_SECONDS))
        headers = {
            "User-Agent": "context-playground",
            "Accept-Encoding": "identity",
            **endpoint.headers(body or b""),
        }
        # Built apart from the client, so that no cookie passes from one visitor's call to another's.
        self._request = httpx.Request(
            "GET" if body is None else "POST",
            endpoint.url(path),
            headers=headers if body is None else {**headers, "Content-Type": "application/json"},
            content=body,
            extensions={"timeout": timeout.as_dict(), "trace": self._trace},
        )

    def hang_up(self) -> None:
        """Wakes a blocked read, and tells the server to stop writing a reply that would be billed."""
        self._hung_up = True
        if self._socket:
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def _trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")
            if self._hung_up:
                self.hang_up()

    @contextmanager
    def open(self, tell: Callable[[Retrying], None] = lambda event: None) -> Iterator[httpx.Response]:
        """A successful response, not yet read. Nothing is retried once the server has accepted the call."""
        with closing(self._send_until_accepted(tell)) as response:
            try:
                yield response
            except httpx.HTTPError as error:
                failure = faults.unreachable(self.endpoint, error)
                raise ProviderError(str(failure), failure.fault) from None

    def _send_until_accepted(self, tell: Callable[[Retrying], None]) -> httpx.Response:
        import stamina

        def worth_retrying(error: BaseException) -> bool | float:
            if not isinstance(error, faults.Retryable) or self._hung_up:
                return False
            if attempt.num >= (ATTEMPTS if error.status else CONNECT_ATTEMPTS):
                return False
            tell(Retrying(error.why, attempt.next_wait if error.wait is None else error.wait))
            return True if error.wait is None else error.wait

        for attempt in stamina.retry_context(
            worth_retrying, attempts=ATTEMPTS, timeout=None, wait_initial=0.5, wait_jitter=0.25
        ):
            with attempt:
                response = self._send()
        return response

    def _send(self) -> httpx.Response:
        if self._hung_up:
            raise HungUp
        try:
            if self.endpoint.transport:
                response = self.endpoint.transport.handle_request(self._request)
            else:
                response = self._connect()
        except httpx.HTTPError as error:
            raise faults.unreachable(self.endpoint, error) from None
        if response.is_success:
            return response
        with closing(response):
            raise faults.refusal(self.endpoint, response, _opening_of(response, self.endpoint.timeout))

    def _connect(self) -> httpx.Response:
        try:
            client = client_for(self._request.url)
        except (ImportError, OSError, ValueError, httpx.InvalidURL):
            raise ProviderError(faults.BAD_NETWORK_SETTINGS, "network") from None
        try:
            return client.send(self._request, stream=True, follow_redirects=False)
        except UnicodeError:  # The resolver's way to refuse a host name with an empty or overlong label.
            raise httpx.ConnectError("bad host name") from None

    def chunks(self, response: httpx.Response) -> Iterator[bytes]:
        """The body. It times out unless `progress` is called, since keep-alives reset httpx's own clock."""
        size = 0
        self.progress()
        for chunk in response.iter_bytes():
            if self._hung_up:
                raise HungUp
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                limit = f"more than {MAX_REPLY_BYTES // 1_000_000} MB"
                raise faults.unexpected(self.endpoint, limit, "Set a lower reply limit.")
            yield chunk
            if time.monotonic() - self._progressed > self.endpoint.timeout:
                raise httpx.ReadTimeout("Only keep-alives arrived.")

    def progress(self) -> None:
        self._progressed = time.monotonic()

    def read(self, response: httpx.Response) -> bytes:
        body = bytearray()
        for chunk in self.chunks(response):
            body += chunk
            if not chunk.isspace():
                self.progress()
        return bytes(body)


def _opening_of(response: httpx.Response, seconds: float) -> bytes:
    """As much of a body as an error message needs."""
    body, deadline = bytearray(), time.monotonic() + seconds
    with suppress(httpx.HTTPError):
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) >= MAX_ERROR_BYTES or time.monotonic() > deadline:
                break
    return bytes(body[:MAX_ERROR_BYTES])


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
