"""A ChatHandle: one stored conversation's latest State in memory, and the transactions that change it."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from playground.core.billing import Usage
from playground.core.call import Call, Turn
from playground.core.errors import StoreError
from playground.core.message import Message, Text
from playground.store import failures, spend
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
                    tidy(transaction, unsaved, self._dead(self._state))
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


INTERRUPTED = (
    "The program stopped before this reply was finished. What had arrived is kept; send again to retry."
)
_BYTES_PER_TOKEN = 4


def tidy(transaction: Transaction, unsaved: Sequence[Call | Turn], dead: set[int]) -> None:
    """Runs under the conversation's lock, so that each thing is finished once, whoever notices it."""
    if not unsaved and not dead:
        return
    state = transaction.state
    orphans = {id for id, owner in state.owners.items() if owner in dead}
    calls = [_interrupted(call) for call in state.calls if call.id in orphans]
    for call in calls + [value for value in unsaved if isinstance(value, Call)]:
        transaction.put("calls", [call])
        spend.settle(transaction.connection, transaction.scope["w"], call)
    ended = {value.id: value for value in unsaved if isinstance(value, Turn)}
    # The turn never got as far as appending the reply of a Call whose end it could not save.
    cut_off = {value.turn_id for value in unsaved if isinstance(value, Call)}
    for stored in state.turns:
        turn = ended.get(stored.id, stored)
        if turn.id in orphans:
            turn = replace(turn, outcome="interrupted", error=INTERRUPTED)
        if turn.id in cut_off or (turn is not stored and turn.outcome in ("interrupted", "failed")):
            turn = replace(turn, reply=_keep_reply(transaction, turn))
        if turn is not stored:
            transaction.put("turns", [turn])


def _interrupted(call: Call) -> Call:
    """The provider will bill what it read and wrote, though it never got to say how much."""
    written = f"{call.reasoning}{call.reply.text if call.reply else ''}".encode(errors="replace")
    guess = Usage(input=call.estimate, output=-(-len(written) // _BYTES_PER_TOKEN))
    usage = replace(
        call.usage, input=call.usage.input or guess.input, output=max(call.usage.output, guess.output)
    )
    cost = call.prices.cost(usage) if call.prices and not call.reused else call.cost
    return replace(
        call, outcome="interrupted", error=INTERRUPTED, usage=usage, standing="estimated", cost=cost
    )


def _keep_reply(transaction: Transaction, turn: Turn) -> str:
    """Appends the text of a turn's last reply, unless it is there already, and returns it."""
    replies = (
        call
        for call in reversed(transaction.state.calls)
        if call.turn_id == turn.id and call.purpose == "reply"
    )
    call = next(replies, None)
    if turn.tried or not call or not call.reply or not call.reply.text:
        return turn.reply
    conversation = transaction.state.version.conversation
    if kept := next((message for message in conversation if message.call_id == call.id), None):
        return kept.text
    if transaction.state.setup.guards and call.outcome != "interrupted":
        return turn.reply  # A guard may have been holding it back. It can still be read in its Call.
    # Text only: a tool call that will never have a result would spoil every later request.
    message = Message("assistant", (Text(call.reply.text),), at=call.at, call_id=call.id)
    transaction.set_conversation(conversation.append(message), undoable=False)
    return message.text
