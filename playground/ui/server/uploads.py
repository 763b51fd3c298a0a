"""What was read from an upload, held for its workspace so that it outlasts a reload or a change of page.

It is never written down: another app's log may hold keys, and can be far larger than the database.
"""

import threading
import time
from typing import Any, NamedTuple

MOST_BYTES = 500_000_000
"""Of the uploads behind all that is held. The least recently used go first, but never the newest."""
UNUSED_SECONDS = 12 * 3600


class _Held(NamedTuple):
    value: object
    size: int
    used_at: float


_held: dict[tuple[str, str], _Held] = {}
_lock = threading.Lock()


def hold(workspace_id: str, name: str, value: object, size: int) -> None:
    with _lock:
        _held.pop((workspace_id, name), None)
        _held[workspace_id, name] = _Held(value, size, time.monotonic())
        while len(_held) > 1 and sum(each.size for each in _held.values()) > MOST_BYTES:
            del _held[next(iter(_held))]


def held(workspace_id: str, name: str) -> Any:
    """None if there is none, or no longer."""
    with _lock:
        now = time.monotonic()
        for key in [key for key, each in _held.items() if now - each.used_at > UNUSED_SECONDS]:
            del _held[key]
        if found := _held.pop((workspace_id, name), None):
            _held[workspace_id, name] = found._replace(used_at=now)
        return found.value if found else None


def let_go(workspace_id: str, name: str | None = None) -> None:
    """Of one, or of all that the workspace has."""
    with _lock:
        for key in [key for key in _held if key[0] == workspace_id and name in (None, key[1])]:
            del _held[key]
