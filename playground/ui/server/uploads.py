"""Uploads on a shared server: a bound on their memory, and what was read from them, held for a workspace.

It is never written down: another app's log may hold keys, and can be far larger than the database.
"""

import threading
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from cachetools import TTLCache
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import runtime

from playground.ui.server import routes
from playground.ui.server.routes import route

MOST_BYTES = 500_000_000
"""Of the uploads behind all that is held. The least recently used go first, but never the newest."""
UNUSED_SECONDS = 12 * 3600

kept: TTLCache[tuple[str, str], tuple[object, int]] = TTLCache(
    MOST_BYTES, UNUSED_SECONDS, getsizeof=lambda each: min(each[1], MOST_BYTES)
)
_lock = threading.Lock()


def hold(workspace_id: str, name: str, value: object, size: int) -> None:
    with _lock:
        kept[workspace_id, name] = value, size


def held(workspace_id: str, name: str) -> Any:
    """None if there is none, or no longer."""
    with _lock:
        kept.expire()
        if (found := kept.get((workspace_id, name))) is None:
            return None
        kept[workspace_id, name] = found  # Setting it again starts its time anew.
        return found[0]


def let_go(workspace_id: str, name: str | None = None) -> None:
    """Of one, or of all that the workspace has."""
    with _lock:
        for key in [key for key in kept if key[0] == workspace_id and name in (None, key[1])]:
            kept.pop(key, None)


_MEGABYTE = 1024 * 1024
_FILES_EACH, _FILES_OVERALL = 3, 30
"""In files of the largest size. Clearing cookies makes a new visitor, so all together have a limit too."""
_LEAST_BYTES = 16_000
"""What an upload counts as at least, which bounds their number."""


@dataclass(eq=False, slots=True)
class _Upload:
    visitor: str
    session: str
    file: str
    size: int
    is_arriving: bool = True


class UploadLimit:
    def __init__(self, app: ASGIApp, upload_mb: int) -> None:
        self.app, self._upload_mb = app, upload_mb
        self._uploads: list[_Upload] = []

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        upload = self._upload_in(scope)
        if upload is None:
            await self.app(scope, receive, send)
        elif refusal := self._refusal(upload):
            response = PlainTextResponse(refusal, 413)
            # Streamlit's page discards the body, so keeping_work.js reads the reason from here.
            response.set_cookie("playground_refusal", quote(refusal), max_age=10)
            await response(scope, receive, send)
        else:
            self._uploads.append(upload)
            try:
                await self.app(scope, receive, send)
            finally:
                upload.is_arriving = False

    def _upload_in(self, scope: Scope) -> _Upload | None:
        if scope.get("method") != "PUT" or not route(scope).startswith("_stcore/upload_file/"):
            return None
        request, largest = HTTPConnection(scope), self._upload_mb * _MEGABYTE
        stated = "" if "transfer-encoding" in request.headers else request.headers.get("content-length", "")
        size = min(int(stated), largest) if stated.isdecimal() else largest
        address = request.client.host if request.client else ""
        session, file = route(scope).split("/")[-2:]
        visitor = routes.accepted(request.cookies.get(routes.NAME)) or address
        return _Upload(visitor, session, file, max(size, _LEAST_BYTES))

    def _refusal(self, upload: _Upload) -> str:
        if self._why_full(upload):
            self._drop_those_of_closed_tabs()
        return self._why_full(upload)

    def _why_full(self, upload: _Upload) -> str:
        # Streamlit documents no way to ask which uploads it still holds, or to free them.
        held = runtime.get_instance().uploaded_file_mgr
        self._uploads = [
            one for one in self._uploads if one.is_arriving or held.get_files(one.session, [one.file])
        ]
        wanted = [*self._uploads, upload]
        each_mb = _FILES_EACH * self._upload_mb
        if sum(one.size for one in wanted if one.visitor == upload.visitor) > each_mb * _MEGABYTE:
            return (
                f"This server holds at most {each_mb} MB of uploads for each visitor. Refresh your tabs "
                "to let go of the earlier ones, then upload this again. What you imported is kept."
            )
        if sum(one.size for one in wanted) > _FILES_OVERALL * self._upload_mb * _MEGABYTE:
            return "This server is holding all the uploads that it has room for. Try again in a few minutes."
        return ""

    def _drop_those_of_closed_tabs(self) -> None:
        """Streamlit keeps them for a while, in case the tab has only lost its connection."""
        server = runtime.get_instance()
        for session in {one.session for one in self._uploads}:
            if not server.is_active_session(session):
                server.uploaded_file_mgr.remove_session_files(session)
