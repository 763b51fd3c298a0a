"""Answers a shared link, `?share=TOKEN` on any page's address, with the report that it stands for."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from playground.core.errors import InputError, PlaygroundError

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
