"""What was read from an upload, held for its workspace so that it outlasts a reload or a change of page.

It is never written down: another app's log may hold keys, and can be far larger than the database.
"""

import threading
from typing import Any

from cachetools import TTLCache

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
