"""The Store: one database, its workspaces, and the conversations that this process has open."""

import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

import sqlalchemy as sa

from playground.core.errors import InputError, StoreError
from playground.store import removal
from playground.store.database import Database
from playground.store.owners import Owners
from playground.store.schema import MAX_KEY_CHARACTERS, entries, spend
from playground.store.spend import DAY
from playground.store.stored import StoredChat
from playground.store.workspace import Workspace

CACHED_CONVERSATIONS = 64

_OTHERS_WORK = sa.union(
    *(
        sa.select(table.c.owner, table.c.workspace, table.c.conversation).where(
            table.c.owner.is_not(None), table.c.owner != sa.bindparam("me")
        )
        for table in (entries, spend)
    )
)
_defaults: dict[str, "Store"] = {}
_defaults_lock = threading.Lock()


def data_folder() -> Path:
    """PLAYGROUND_HOME, or else the system's usual place for a user's data."""
    if home := os.environ.get("PLAYGROUND_HOME", "").strip():
        return Path(home).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("context-playground", appauthor=False)


class Store:
    """Safe to share between threads, and to open from several processes at once."""

    def __init__(self, url: str, *, lock_timeout: float = 5, clock: Callable[[], float] = time.time) -> None:
        """`lock_timeout` is how many seconds a write waits for a locked database."""
        self.database = Database(url, lock_timeout)
        self.owners = Owners(self.database)
        self.clock = clock
        self.behind: set[StoredChat] = set()
        """Conversations that hold the end of a Call or Turn that could not be written yet."""
        self._lock = threading.Lock()
        self._recent: OrderedDict[tuple[str, str], StoredChat] = OrderedDict()
        # One that somebody still holds stays the only one, however long ago it was opened.
        self._held: WeakValueDictionary[tuple[str, str], StoredChat] = WeakValueDictionary()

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

    def close(self) -> None:
        """Whatever it left running will read as interrupted."""
        self.owners.close()
        self.database.engine.dispose()

    # The rest is for the store's own use.

    def open(self, workspace: Workspace, id: str, *, current: bool = True) -> StoredChat | None:
        """`current=False` is for a caller about to write, which checks the database anyway."""
        with self._lock:
            chat = self._held.get((workspace.id, id))
        if chat is None or current:
            chat = chat or StoredChat(workspace, id)
            if not chat.refresh():
                self.forget(workspace.id, id)
                return None
        return self.remember(chat)

    def remember(self, chat: StoredChat) -> StoredChat:
        key = (chat.workspace.id, chat.id)
        with self._lock:
            chat = self._recent[key] = self._held.setdefault(key, chat)
            self._recent.move_to_end(key)
            if len(self._recent) > CACHED_CONVERSATIONS:
                self._recent.popitem(last=False)
        return chat

    def forget(self, workspace: str, id: str) -> None:
        with self._lock:
            self._recent.pop((workspace, id), None)
            if chat := self._held.pop((workspace, id), None):
                self.behind.discard(chat)

    def recover(self) -> None:
        """Settles all that dead processes left running, so that their reservations hold nobody up."""
        for chat in list(self.behind):
            chat.refresh()
        with self.database.read() as connection:
            work = connection.execute(_OTHERS_WORK, {"me": self.owners.me}).all()
        dead = {owner for owner in {row.owner for row in work} if not self.owners.is_alive(owner)}
        for owner, workspace, id in work:
            with suppress(StoreError):
                if owner in dead and not self.open(Workspace(self, workspace), id):
                    # With its Call deleted there is nothing to estimate from, so the reservation stands.
                    left = spend.c.owner == owner, spend.c.workspace == workspace, spend.c.conversation == id
                    with self.database.write(wait=False) as connection:
                        connection.execute(spend.update().where(*left).values(owner=None))
