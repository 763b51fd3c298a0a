"""What the web server does around the pages: whom it answers, and with which headers."""

from fnmatch import fnmatchcase
from ipaddress import ip_address
from urllib.parse import urlsplit

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from playground.core.errors import InputError, PlaygroundError
from playground.ui.server import routes
from playground.ui.server.gate import Gate
from playground.ui.server.hosting import Hosting
from playground.ui.server.startup import start_serving
from playground.ui.server.uploads import UploadLimit

_FROM_A_PROXY = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_NOT_SHARED = (
    "This Context Playground holds one person's data and keys, so it {why}.\n"
    "To give each visitor their own, start it with PLAYGROUND_SHARED=1.\nIf it is only for you, {fix}.\n"
)


def middleware() -> list[Middleware]:
    return [Middleware(_guarded)]


def _guarded(app: ASGIApp) -> ASGIApp:
    """A request meets the front door, then the access code, then links and the limit on uploads."""
    hosting = start_serving()
    if hosting.shared:
        app = Links(UploadLimit(app, hosting.upload_mb))
    if hosting.access_code:
        app = Gate(app, hosting.access_code)
    return FrontDoor(app, hosting)


class FrontDoor:
    def __init__(self, app: ASGIApp, hosting: Hosting) -> None:
        self.app, self.hosting = app, hosting

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._add_headers(HTTPConnection(scope), MutableHeaders(scope=message))
            await send(message)

        if scope["type"] != "lifespan" and (refusal := self._refusal(Headers(scope=scope))):
            answer = PlainTextResponse(refusal, 403) if scope["type"] == "http" else WebSocketClose(1008)
            await answer(scope, receive, send)
        else:
            await self.app(scope, receive, with_headers)

    def _refusal(self, headers: Headers) -> str:
        if self.hosting.shared:
            return ""
        if not _is_own_host(headers.get("host", "")):
            # Any web page can point a name of its own at 127.0.0.1, and would then pass for this site.
            return _NOT_SHARED.format(
                why="answers only as localhost or an IP address", fix="add the name to --server.allowedHosts"
            )
        is_relayed = any(name in headers for name in _FROM_A_PROXY)
        is_another_sites = "origin" in headers and headers["origin"].partition("://")[2] != headers["host"]
        if not self.hosting.chosen and (is_relayed or is_another_sites):
            return _NOT_SHARED.format(why="answers no proxy and no other site", fix="set PLAYGROUND_SHARED=0")
        return ""

    def _add_headers(self, request: HTTPConnection, headers: MutableHeaders) -> None:
        # A backstop: should a message ever be drawn as an image, the browser still fetches nothing.
        headers["Content-Security-Policy"] = "img-src 'self' data: blob:"
        # A page that the browser already holds is answered with a 304, which has no type.
        is_page = "text/html" in headers.get("content-type", request.headers.get("accept", ""))
        # Another site's POST comes without the cookie, and must not cause it to be replaced.
        if is_page and request.scope["method"] == "GET" and (self.hosting.shared or self.hosting.access_code):
            scheme = request.headers.get("x-forwarded-proto", "").lower()
            secure = request.scope["scheme"] == "https" or scheme.startswith("https")
            headers.append("Set-Cookie", routes.header(request.cookies.get(routes.NAME), secure))
            # A proxy that kept this response would hand one cookie to everybody.
            headers["Cache-Control"] = "private, no-store"


def _is_own_host(host: str) -> bool:
    try:
        name = (urlsplit(f"//{host}").hostname or "").rstrip(".")
        patterns = ("localhost", "*.localhost", *st.get_option("server.allowedHosts"))
        return any(fnmatchcase(name, pattern.lower()) for pattern in patterns) or bool(ip_address(name))
    except ValueError:
        return False


_PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex"}


class Links:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        token = HTTPConnection(scope).query_params.get("share") if scope.get("method") == "GET" else None
        answer = self.app if token is None else await run_in_threadpool(_answer, token)
        await answer(scope, receive, send)


def _answer(token: str) -> Response:
    from playground.store import Store, links

    try:
        return HTMLResponse(links.page(Store.default(), token), headers=_PRIVATE)
    except PlaygroundError as error:
        return PlainTextResponse(str(error), 404 if isinstance(error, InputError) else 503, _PRIVATE)
