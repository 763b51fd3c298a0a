"""What all workspaces share: the database, and the conversations that this process has open."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakValueDictionary

import sqlalchemy as sa
from cachetools import LRUCache

from playground.core.errors import StoreError
from playground.store.database import Database
from playground.store.handle import ChatHandle
from playground.store.owners import Owners
from playground.store.schema import entries, spend
from playground.store.state import State

CACHED_CONVERSATIONS = 64

_OTHERS_WORK = sa.union(
    *(
        sa.select(table.c.owner, table.c.workspace, table.c.conversation).where(
            table.c.owner.is_not(None), table.c.owner != sa.bindparam("me")
        )
        for table in (entries, spend)
    )
)


class Backend:
    def __init__(self, url: str, *, lock_timeout: float = 5, clock: Callable[[], float] = time.time) -> None:
        """`lock_timeout` is how many seconds a write waits for a locked database."""
        self.database = Database(url, lock_timeout)
        self.owners = Owners(self.database)
        self.clock = clock
        self.behind: set[ChatHandle] = set()
        """Conversations that hold the end of a Call or Turn that could not be written yet."""
        self._lock = threading.Lock()
        self._recent = LRUCache[tuple[str, str], ChatHandle](CACHED_CONVERSATIONS)
        # One that somebody still holds stays the only one, however long ago it was opened.
        self._held: WeakValueDictionary[tuple[str, str], ChatHandle] = WeakValueDictionary()

    def close(self) -> None:
        """Whatever it left running will read as interrupted."""
        self.owners.close()
        self.database.engine.dispose()

    def handle(self, workspace: str, id: str, state: State | None = None) -> ChatHandle:
        """A new one, which is not shared until it is remembered."""
        return ChatHandle(self.database, self.owners, self.clock, self.behind, (workspace, id), state)

    def open(self, workspace: str, id: str, *, current: bool = True) -> ChatHandle | None:
        """`current=False` is for a caller about to write, which checks the database anyway."""
        with self._lock:
            chat = self._held.get((workspace, id))
        if chat is None or current:
            chat = chat or self.handle(workspace, id)
            if not chat.refresh():
                self.forget(workspace, id)
                return None
        return self.remember(chat)

    def remember(self, chat: ChatHandle) -> ChatHandle:
        key = (chat.workspace_id, chat.id)
        with self._lock:
            chat = self._recent[key] = self._held.setdefault(key, chat)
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
                if owner in dead and not self.open(workspace, id):
                    # With its Call deleted there is nothing to estimate from, so the reservation stands.
                    left = spend.c.owner == owner, spend.c.workspace == workspace, spend.c.conversation == id
                    with self.database.write(wait=False) as connection:
                        connection.execute(spend.update().where(*left).values(owner=None))
