"""Stand-ins: shorter versions of messages, and which stretches of a request are sent in them.

Every message's stand-in is made once, and kept in a twin of the conversation. A request then takes
some stretches from the twin and the rest from the original, so that masking a thousand results
costs no more to plan than masking one.
"""

import json
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from playground.core.context import StandIns
from playground.core.conversation import Conversation
from playground.core.counter import Counter
from playground.core.message import Message, ToolCall
from playground.memory.inputs import AssemblyInputs
from playground.memory.totals import TokenTotals, is_plain
from playground.text.identifiers import LONG_LINE, identifiers, unnumbered_lines

LONG_ARGUMENT = 200
"""Characters. A shorter argument is a command, a path or a query, and says what the agent did."""
OUTLINE_CHARACTERS, OUTLINE_SHARE, OUTLINE_INDENT = 400, 0.3, 2
MOST_NAMES = 200
_OPENING = 100
_INDENTED_SHARE = 0.3


def capped(message: Message, tokens: int, counter: Counter) -> tuple[Message, str]:
    """A tool result cut to about `tokens`, half from its head and half from its tail, with the reason."""
    text = message.text
    if not tokens or message.role != "tool" or counter.text(text) <= tokens:
        return message, ""
    each, cut = len(text) // 2, text
    while each and (size := counter.text(cut)) > tokens:
        each = min(each - 1, each * tokens // size)
        marker = f"\n[{len(text) - 2 * each:,} characters removed from the middle]\n"
        cut = text[:each] + marker + text[len(text) - each :]
    return message.with_text(cut), f"over the cap of {tokens:,} tokens, so only its head and tail are sent"


def is_source(text: str) -> bool:
    """Whether it is indented as code or configuration is, rather than flat as a log or a listing."""
    lines = unnumbered_lines(text)
    return sum(line.startswith(("  ", "\t")) for line in lines) > _INDENTED_SHARE * len(lines)


class Placeholders:
    """Says what a cleared text held, and nothing that an earlier message or placeholder has said."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def keep(self, text: str) -> None:
        """Notes a text that is never cleared."""
        self._said.update(identifiers(text))

    def of_text(self, text: str) -> str:
        """Its length, the outermost lines of source code, and the identifiers that it first brought up."""
        outline = self._outline(text) if is_source(text) else []
        self.keep("\n".join(outline))
        names = [name for name in identifiers(text) if name not in self._said]
        if len(names) > MOST_NAMES:
            names = names[: MOST_NAMES // 2] + names[-MOST_NAMES // 2 :]
        self._said.update(names)
        held = f", naming {' '.join(names)}" if names else ""
        return "\n".join([f"[{len(text)} characters cleared{held}]", *outline])

    def of_call(self, call: ToolCall) -> ToolCall:
        """The same call, still valid JSON, with each long value down to its opening and a placeholder."""
        if len(call.arguments) <= LONG_ARGUMENT:
            self.keep(call.arguments)
            return call
        try:
            before = json.loads(call.arguments)
            after = self._of_value(before)
        except (ValueError, RecursionError):
            return call
        return call if after == before else replace(call, arguments=json.dumps(after, ensure_ascii=False))

    def _of_value(self, value: object) -> object:
        if isinstance(value, dict):
            return {key: self._of_value(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._of_value(each) for each in value]
        if not isinstance(value, str) or len(value) <= LONG_ARGUMENT:
            self.keep(str(value))
            return value
        opening = value.partition("\n")[0][:_OPENING]
        self.keep(opening)
        return f"{opening}\n{self.of_text(value)}"

    def _outline(self, text: str) -> list[str]:
        room, outline = min(OUTLINE_CHARACTERS, OUTLINE_SHARE * len(text)), []
        for indented in unnumbered_lines(text):
            line, indent = indented.strip(), indented[: len(indented) - len(indented.lstrip())]
            if (
                len(indent.expandtabs()) <= OUTLINE_INDENT
                and len(line) >= LONG_LINE
                and line not in self._said
            ):
                if (room := room - len(line)) < 0:
                    break
                outline.append(line)
                self._said.add(line)
        return outline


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
