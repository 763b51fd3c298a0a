"""Stand-ins: shorter versions of messages, and which stretches of a request are sent in them.

Every message's stand-in is made once, and kept in a twin of the conversation. A request then takes
some stretches from the twin and the rest from the original, so that masking a thousand results
costs no more to plan than masking one.
"""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from playground.core.context import StandIns
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.memory.inputs import AssemblyInputs
from playground.memory.totals import TokenTotals, is_plain


class Twin:
    """An Index that holds each message's stand-in, or the message itself where it has none."""

    def __init__(self, inputs: AssemblyInputs) -> None:
        self.inputs = AssemblyInputs(inputs.counter, roles_off=inputs.roles_off)
        self.conversation = Conversation()
        self.why: dict[int, str] = {}

    def shorten(self, message: Message) -> tuple[Message, str]:
        """The stand-in, and the reason to show for it."""
        raise NotImplementedError

    def add(self, message: Message) -> None:
        if self.inputs.is_on(message) and not message.is_instruction and not message.pinned:
            stand_in, why = self.shorten(message)
            count = self.inputs.counter.message
            if stand_in is not message and count(stand_in) < count(message):
                self.why[len(self.conversation)], message = why, stand_in
        self.conversation = self.conversation.append(message)


ATwin = TypeVar("ATwin", bound=Twin)


class Edition(NamedTuple):
    """The original conversation or a twin, with its running totals."""

    totals: TokenTotals
    stand_ins: StandIns | None = None


def twin_of(
    conversation: Conversation, last: int, inputs: AssemblyInputs, key: Hashable, make: Callable[[], ATwin]
) -> tuple[ATwin, Edition]:
    # Leaving out a new question lets many different questions share one history's twin.
    asks = last == len(conversation) - 1 and conversation[last].role == "user"
    history = conversation.upto(last) if asks else conversation
    twin = history.derive((key, inputs.counter.key, frozenset(inputs.roles_off)), make)
    shortened = twin.conversation.upto(len(history))
    if asks and last and not is_plain(conversation[last - 1], inputs):
        shortened = shortened.append(conversation[last])  # It closes the tool results before it.
    stand_ins = StandIns(shortened.upto(len(history)), twin.why)
    return twin, Edition(TokenTotals.of(shortened, last, inputs), stand_ins)


class Mix:
    """Which Edition each stretch is sent in. Indexed, it is their running total of loose tokens."""

    def __init__(self, changes: list[tuple[int, Edition]], last: int) -> None:
        """From each position on, an Edition. The positions rise from 0."""
        self._starts = [start for start, _ in changes]
        self._editions = [edition for _, edition in changes]
        self._last = last
        sizes = (
            edition.totals.loose[min(stop, last)] - edition.totals.loose[min(start, last)]
            for start, stop, edition in zip(self._starts, self._starts[1:], self._editions, strict=False)
        )
        self._before = list(accumulate(sizes, initial=0))

    def over(self, stretches: Iterable[tuple[int, int]], edition: Edition) -> "Mix":
        """The same, but with these stretches, which must not overlap, sent in `edition`."""
        changes: dict[int, Edition] = {}
        done = 0
        for start, stop in sorted(stretches):
            if start < stop:
                changes.update((at, each) for at, _, each in self.within(done, start))
                changes[start], done = edition, stop
        changes.update((at, each) for at, _, each in self.within(done, max(done, self._starts[-1]) + 1))
        return Mix(list(changes.items()), self._last)

    def at(self, position: int) -> Edition:
        return self._editions[bisect_right(self._starts, position) - 1]

    def within(self, start: int, stop: int) -> Iterator[tuple[int, int, Edition]]:
        number = bisect_right(self._starts, start)
        while start < stop:
            end = min(stop, self._starts[number]) if number < len(self._starts) else stop
            yield start, end, self._editions[number - 1]
            start, number = end, number + 1

    def __len__(self) -> int:
        return self._last + 1

    def __getitem__(self, position: Any) -> int:
        number = bisect_right(self._starts, position) - 1
        loose = self._editions[number].totals.loose
        return int(self._before[number] + loose[position] - loose[self._starts[number]])
