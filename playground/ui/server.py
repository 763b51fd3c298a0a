"""What the web server does around the pages."""

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send


def middleware() -> list[Middleware]:
    return [Middleware(NoOutsideImages)]


class NoOutsideImages:
    """A backstop: should a message ever be drawn as an image, the browser still fetches nothing."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = "img-src 'self' data: blob:"
            await send(message)

        await self.app(scope, receive, with_policy)
