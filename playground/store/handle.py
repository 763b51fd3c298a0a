"""A ChatHandle: one stored conversation's latest State in memory, and the transactions that change it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from playground.core.call import Call, Turn
from playground.core.errors import StoreError
from playground.store import failures, recovery
from playground.store.database import LONGEST_QUEUE_SECONDS, Database
from playground.store.owners import Owners
from playground.store.state import Head, State, catch_up, read_head
from playground.store.transaction import Transaction

RECHECK_SECONDS = 0.1
"""How long a read may overlook another process's write. A page reads dozens of times in a rerun, and
each query hands Python's lock to some other visitor's thread. Opening and writing always check."""


class Deleted(StoreError):
    def __init__(self) -> None:
        super().__init__("This conversation has been deleted. Open another, or start a new one.")


class ChatHandle:
    """A process has one for each open conversation, shared by all of its threads."""

    def __init__(
        self,
        database: Database,
        owners: Owners,
        clock: Callable[[], float],
        behind: set["ChatHandle"],
        key: tuple[str, str],
        state: State | None = None,
    ) -> None:
        """It is in `behind` for as long as it holds the end of a Call or Turn that is not written yet."""
        self.workspace_id, self.id = key
        self._database, self._owners, self._clock, self._behind = database, owners, clock, behind
        self._scope = {"w": self.workspace_id, "c": self.id}
        self._state = state or State(Head(""))
        self._checked = time.monotonic()
        self._lock = threading.RLock()
        self._writing = False
        self._unsaved: dict[str, Call | Turn] = {}

    @property
    def state(self) -> State:
        # A write under way is about to bring it up to date.
        if time.monotonic() - self._checked > RECHECK_SECONDS and not self._writing:
            self.refresh()
        return self._state

    def refresh(self) -> bool:
        """Catches up with the database, and tidies up after dead processes. False if it is deleted."""
        with self._database.read() as connection:
            head = read_head(connection, self._scope)
        if head and head.revision != self._state.head.revision:
            with self._turn(), self._database.read(snapshot=True) as connection:
                if head := read_head(connection, self._scope):
                    self._state = catch_up(connection, self._scope, self._state, head)
        self._checked = time.monotonic()
        if head and not self._writing and (self._unsaved or self._dead(self._state)):
            # Reading goes on while the database cannot be written; the next read tries again.
            with suppress(StoreError), self.write(wait=False):
                pass
        return head is not None

    @contextmanager
    def write(self, *, wait: bool = True) -> Iterator[Transaction]:
        """One transaction on the latest state."""
        with self._turn():
            if self._writing:
                raise RuntimeError("An edit cannot itself change the conversation that it edits.")
            self._writing = True
            try:
                with self._database.write(wait=wait) as connection:
                    if not (head := read_head(connection, self._scope, lock=True)):
                        raise Deleted
                    self._state = catch_up(connection, self._scope, self._state, head)
                    transaction = Transaction(
                        self._database, connection, self._scope, self._state, self._owners.me
                    )
                    unsaved = list(self._unsaved.values())
                    recovery.tidy(transaction, unsaved, self._dead(self._state))
                    yield transaction
                    state = transaction.finish(self._clock())
                self._state, self._checked = state, time.monotonic()
                for value in unsaved:
                    self._unsaved.pop(value.id, None)
                if not self._unsaved:
                    self._behind.discard(self)
            finally:
                self._writing = False

    @contextmanager
    def saving(self, value: Call | Turn, *, wait: bool = True) -> Iterator[Transaction]:
        """For saving a Call or Turn. If its end cannot be written now, it is written later."""
        try:
            if value.outcome == "running":
                self._owners.claim()
            self._unsaved.pop(value.id, None)
            with self.write(wait=wait) as transaction:
                yield transaction
        except Deleted:
            raise
        except StoreError:
            if value.outcome != "running" and value.id in self._state.owners:
                self._unsaved[value.id] = value
                self._behind.add(self)
            raise

    def _dead(self, state: State) -> set[int]:
        return {owner for owner in set(state.owners.values()) if not self._owners.is_alive(owner)}

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if not self._lock.acquire(timeout=2 * LONGEST_QUEUE_SECONDS):
            raise failures.Locked(self._database.name)
        try:
            yield
        finally:
            self._lock.release()
