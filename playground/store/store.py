"""The Store: one database and its workspaces."""

import os
import threading

import sqlalchemy as sa

from playground.core.errors import InputError
from playground.core.settings import data_folder
from playground.store import removal
from playground.store.backend import Backend
from playground.store.schema import MAX_KEY_CHARACTERS
from playground.store.spend import DAY
from playground.store.workspace import Workspace

_defaults: dict[str, "Store"] = {}
_defaults_lock = threading.Lock()


class Store(Backend):
    """Safe to share between threads, and to open from several processes at once."""

    @classmethod
    def default(cls) -> "Store":
        """The one at PLAYGROUND_DATABASE_URL, or else SQLite in the data folder."""
        url = os.environ.get("PLAYGROUND_DATABASE_URL", "").strip()
        url = url or sa.URL.create("sqlite", database=str(data_folder() / "playground.db")).render_as_string()
        with _defaults_lock:
            if url not in _defaults:
                _defaults[url] = cls(url)
            return _defaults[url]

    @classmethod
    def in_memory(cls) -> "Store":
        return cls("sqlite://")

    def workspace(self, id: str = "local") -> Workspace:
        if not 0 < len(id) <= MAX_KEY_CHARACTERS:
            raise InputError(f"A workspace's name must have 1 to {MAX_KEY_CHARACTERS} characters.")
        return Workspace(self, id)

    def expire(self, days: float) -> int:
        """Deletes, in every workspace, what has not changed for `days`. Returns how many conversations."""
        if not days > 0:
            raise InputError(f"A retention period of {days} days would keep nothing. Give a number above 0.")
        now = self.clock()
        return removal.expire(self, now - days * DAY, now // DAY * DAY)
