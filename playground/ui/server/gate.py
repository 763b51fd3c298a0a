"""The access code. Until a browser has entered it, the server answers only with a form that asks for it."""

import hashlib
import hmac
import threading
import time
from collections import deque
from collections.abc import Callable
from html import escape
from importlib.resources import files
from string import Template
from typing import TYPE_CHECKING
from urllib.parse import parse_qs

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from playground.core.errors import PlaygroundError
from playground.ui.server import routes
from playground.ui.server.routes import route

if TYPE_CHECKING:
    from playground.store import Workspace


class RateLimiter:
    """Counts over the last minute. Only what it allowed is held, so `overall` bounds its memory."""

    def __init__(self, each: int, overall: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._each, self._overall, self._clock = each, overall, clock
        self._taken: deque[tuple[float, str]] = deque()
        self._lock = threading.Lock()

    def allows(self, who: str, counts: bool = True) -> bool:
        """Whether `who` has room for one more; if so, and it `counts`, that room is taken."""
        with self._lock:
            now = self._clock()
            while self._taken and self._taken[0][0] <= now - 60:
                self._taken.popleft()
            theirs = sum(taker == who for _, taker in self._taken)
            if theirs >= self._each or len(self._taken) >= self._overall:
                return False
            if counts:
                self._taken.append((now, who))
            return True


_FORM = Template(files("playground.ui.server").joinpath("gate.html").read_text(encoding="utf-8"))
_FORM_BYTES = 4096


class Gate:
    def __init__(self, app: ASGIApp, code: str) -> None:
        self.app, self._code = app, _digest(code)
        self._wrong_guesses = RateLimiter(each=20, overall=100)
        self._admitted: set[str] = set()
        """Passes that were found in the database, which is then not asked again for every file of a page."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] == "lifespan" or route(scope) == "_stcore/health"
        try:
            answer = self.app if is_open else await self._answer(scope, receive)
        except PlaygroundError as error:
            answer = _form(str(error), 503) if scope["type"] == "http" else WebSocketClose(1011)
        except ClientDisconnect:
            return
        await answer(scope, receive, send)

    async def _answer(self, scope: Scope, receive: Receive) -> ASGIApp:
        visitor = routes.accepted(HTTPConnection(scope).cookies.get(routes.NAME))
        is_admitted = bool(visitor) and await self._has_pass(visitor)
        if scope["type"] == "websocket":
            return self.app if is_admitted else WebSocketClose(1008)
        request = Request(scope, receive)
        if request.method == "POST" and not route(scope).startswith("_stcore/"):
            # Another tab, or the first click of two, may have entered the code since this form was shown.
            return _back_to_page(request) if is_admitted else await self._try_code(request, visitor)
        return self.app if is_admitted else _form()

    async def _has_pass(self, visitor: str) -> bool:
        key = self._pass_of(visitor)

        def is_stored() -> bool:
            return bool(_passes().get("pass", key, bool))

        if key not in self._admitted and await run_in_threadpool(is_stored):
            self._admitted.add(key)
        return key in self._admitted

    async def _try_code(self, request: Request, visitor: str) -> Response:
        if not visitor:
            return _form("No cookie reached this server. Allow cookies for this site, then load it again.")
        is_right = hmac.compare_digest(_digest(await _typed_code(request)), self._code)
        # Past the limit the right code is refused too, or a guesser would lose nothing by going on.
        if not self._wrong_guesses.allows(request.client.host if request.client else "", not is_right):
            return _form("Too many wrong codes have been tried. Wait a minute, then try again.", 429)
        if not is_right:
            return _form("That is not the access code.")
        await run_in_threadpool(lambda: _passes().put("pass", self._pass_of(visitor), True))
        return _back_to_page(request)

    def _pass_of(self, visitor: str) -> str:
        """It lapses when the code changes, and tells nothing of the code to one who lacks the cookie."""
        return hmac.new(visitor.encode(), self._code, "sha256").hexdigest()


async def _typed_code(request: Request) -> str:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _FORM_BYTES:
            return ""
    return parse_qs(body.decode(errors="replace")).get("code", [""])[0].strip()


def _passes() -> "Workspace":
    """A workspace of the server's own, so that no visitor's import, export or deletion touches it."""
    from playground.store import Store

    return Store.default().workspace("admitted")


def _form(error: str = "", status: int = 403) -> Response:
    return HTMLResponse(_FORM.substitute(error=escape(error)), status, {"Cache-Control": "no-store"})


def _back_to_page(request: Request) -> Response:
    """An address of only a query keeps the path, under any proxy, and cannot lead to another site."""
    return RedirectResponse(f"?{request.url.query}", 303)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()
