"""The proxy: passes each request and its reply through as they come, and keeps a copy of every chat call."""

import re
import socket
import threading
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import aclosing, contextmanager, suppress
from typing import Protocol

import anyio
import anyio.to_thread
import httpx
import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from playground import wire
from playground.core.errors import InputError
from playground.core.model import PROVIDERS, ProtocolName
from playground.recording.recorder import Body, Capture, Recorder
from playground.recording.routes import Route
from playground.text.secrets import mask_secrets

Headers = Iterable[tuple[bytes, bytes]]
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_ONE_HOP = {b"host", b"connection", b"keep-alive", b"transfer-encoding", b"te", b"trailer", b"upgrade"}
_ONE_HOP |= {b"expect", b"proxy-connection", b"proxy-authorization", b"proxy-authenticate"}
_BODY_HEADERS = ("content-length", "transfer-encoding")
# How long to wait for a reply is for the program to decide: when it hangs up, so do we.
_TIMEOUT = httpx.Timeout(None, connect=10).as_dict()
_NO_WEBSOCKET = (
    "The program asked for a WebSocket, which the proxy refuses. Unless it then uses HTTP, as Codex does, "
    "those calls fail and are not recorded."
)
_UNREAD = re.compile(
    r"/(interactions|compact|completions|batches|images/\w+|audio/\w+)$|:batchGenerateContent$"
)
"""The paths of other calls that a model bills."""
_HUNG_UP = "The program hung up before the reply was complete."


class Rewrite(Protocol):
    @property
    def policy(self) -> object: ...

    def __call__(self, protocol: ProtocolName, path: str, text: str) -> str:
        """The body to send in place of `text`."""


class Proxy:
    def __init__(
        self,
        routes: Mapping[str, Route],
        client: httpx.AsyncClient,
        recorder: Recorder,
        live: bool,
        rewrite: Rewrite | None = None,
    ) -> None:
        self._rewrite = rewrite
        self._routes, self._client, self._recorder, self._live = routes, client, recorder, live

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        route, path = self._route(scope["raw_path"].decode("latin-1"))
        if _is_foreign(request):
            await _refuse(request, send, 403, "playground record answers programs here, and no web page.")
        elif route is None:
            await _refuse(request, send, 404, "Use one of the base URLs that playground record printed.")
        elif request.headers.get("upgrade", "").lower() == "websocket":
            self._recorder.tell(_NO_WEBSOCKET)
            # Codex tries one first, and on this status goes straight on to HTTP.
            await _refuse(request, send, 426, "playground record takes HTTP requests, and no WebSocket.")
        else:
            with suppress(ClientDisconnect):  # Half a request is no call.
                query = scope["query_string"].decode("latin-1")
                capture = await self._capture(request, route, path, query)
                url = route.url(path) + (f"?{query}" if query else "")
                await self._pass_on(request, send, route, url, capture)

    def _route(self, path: str) -> tuple[Route | None, str]:
        """A path may leave out the provider where that cannot change which server gets the key."""
        first, _, rest = path.removeprefix("/").partition("/")
        if first in self._routes:
            return self._routes[first], f"/{rest}"
        if not path.startswith("/") or (self._live and len({r.address for r in self._routes.values()}) > 1):
            return None, path
        protocol = wire.protocol_at(path) or ""
        return self._routes.get(protocol, self._routes["openai"]), path

    async def _capture(self, request: Request, route: Route, path: str, query: str) -> Capture | None:
        """None for anything but a chat call."""
        protocol = wire.protocol_at(request.scope["path"])
        if not protocol and request.method == "POST" and _UNREAD.search(path):
            self._recorder.miss(path[-80:])
        if not protocol or request.method != "POST":
            return None
        known = (p.name for p in PROVIDERS.values() if (p.base_url, p.protocol) == (route.address, protocol))
        sent = Body(httpx.Headers(request.headers.raw))
        sent.add(await request.body())
        capture = Capture(protocol, path, query, self._live, next(known, "") if self._live else "", sent)
        if self._rewrite:
            await anyio.to_thread.run_sync(self._change, capture, self._rewrite)
        return capture

    def _change(self, capture: Capture, rewrite: Rewrite) -> None:
        capture.policy = str(rewrite.policy or "")
        try:
            asked = capture.request.text(errors="strict")
            if (text := rewrite(capture.protocol, capture.path, asked)) is asked:
                return
            sent = Body(httpx.Headers(capture.request.headers))
            sent.add(text.encode(errors="backslashreplace"))
        except Exception as error:  # Another error's text could quote a key.
            why = (
                mask_secrets(str(error))
                if isinstance(error, InputError)
                else f"It caused a {type(error).__name__}."
            )
            self._recorder.leave(why)
            return
        sent.headers.pop("content-encoding", None)
        sent.headers.pop("transfer-encoding", None)
        sent.headers["content-length"] = str(sent.size)
        capture.asked, capture.request = asked, sent

    async def _pass_on(
        self, request: Request, send: Send, route: Route, url: str, capture: Capture | None
    ) -> None:
        all_read = anyio.Event()

        async def upload() -> AsyncIterator[bytes]:
            async for chunk in request.stream():
                yield chunk
            all_read.set()

        async def stop_on_hang_up() -> None:
            await all_read.wait()
            while (await request.receive())["type"] != "http.disconnect":
                pass
            tasks.cancel_scope.cancel()

        is_upload = not capture and any(name in request.headers for name in _BODY_HEADERS)
        if not is_upload:
            all_read.set()
        changed = capture.request if capture and capture.asked else None
        # Built apart from the client, which would add headers and cookies of its own.
        outgoing = httpx.Request(
            request.method,
            url,
            headers=_end_to_end((changed or request).headers.raw),
            content=changed.chunks[0] if changed else upload() if is_upload else await request.body(),
            extensions={"timeout": _TIMEOUT},
        )
        started, broken = time.perf_counter(), _HUNG_UP
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(stop_on_hang_up)
                try:
                    with suppress(ClientDisconnect):
                        broken = await self._relay(outgoing, send, capture)
                except (httpx.HTTPError, UnicodeError):
                    broken = f"playground record got no answer from {route.address}."
                    self._recorder.tell(f"{broken} Check the address and your connection.")
                    await _refuse(request, send, 502, broken)
                tasks.cancel_scope.cancel()
        finally:
            if capture:
                capture.broken, capture.seconds = broken, time.perf_counter() - started
                self._recorder.add(capture)

    async def _relay(self, outgoing: httpx.Request, send: Send, capture: Capture | None) -> str:
        """Returns what went wrong once the reply had begun, if anything did."""
        response = await self._client.send(outgoing, stream=True)
        async with aclosing(response):
            if capture:
                capture.status, capture.reply.headers = response.status_code, response.headers
            headers = _end_to_end(response.headers.raw)
            await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
            try:
                async for chunk in response.aiter_raw():
                    if capture:
                        capture.reply.add(chunk)
                    await send({"type": "http.response.body", "body": chunk, "more_body": True})
            except httpx.HTTPError:
                # Leaving the reply unfinished closes the connection, so the program sees the break too.
                return "The server stopped before the reply was complete."
            await send({"type": "http.response.body"})
        return ""


def _is_foreign(request: Request) -> bool:
    """Any web page can send requests to 127.0.0.1, or point a name of its own there."""
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    from_a_page = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return not _OWN_HOST.fullmatch(host) or origin not in (None, f"http://{host}") or from_a_page


def _end_to_end(headers: Headers) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, value in headers if name.lower() not in _ONE_HOP]


async def _refuse(request: Request, send: Send, status: int, message: str) -> None:
    protocol = wire.protocol_at(request.scope["path"]) or "openai-chat"
    _, body = wire.error_body(protocol, "server" if status >= 500 else "request", message)
    await Response(body, status, media_type="application/json")(request.scope, request.receive, send)


def listen(port: int = 0) -> socket.socket:
    """Port 0 is any that is free. Connections wait here until `serving` takes them."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError:
        raise InputError(
            f"Port {port} is taken or not allowed. Choose another, or leave --port out."
        ) from None
    # Connections inherit this. Without it, the first piece of each reply would be held back for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def serving(app: ASGIApp, listener: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="critical",  # Its log would show addresses, and Gemini's can hold the key.
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_keep_alive=3600,  # Longer than any client's, so that we never close under a new request.
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="playground-proxy", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
