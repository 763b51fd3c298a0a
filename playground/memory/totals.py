"""Running totals over a conversation, so that any stretch is priced by one subtraction.

Each message is entered once, and nothing entered ever changes. That lets one TokenTotals serve every
length of a conversation: the next turn, a replay of an earlier one, and any question asked after it.
"""

from bisect import bisect_left
from dataclasses import replace

from playground.core.context import Source, Span
from playground.core.conversation import Conversation
from playground.core.errors import Notice
from playground.core.message import Message
from playground.core.sources import TOOL_SOURCES, source_of
from playground.memory.inputs import AssemblyInputs
from playground.memory.pairing import faults, goes_on, opens_a_group

_IN_MESSAGES: tuple[Source, ...] = ("system", "history", "tool calls", "tool results", "reasoning", "media")


def switched_off(message: Message, position: int) -> Span:
    why = f"{message.role} messages are switched off" if message.enabled else "switched off"
    return Span(position, position + 1, "off", why)


class TokenTotals:
    """In each running total, entry `i` is the sum over the first `i` messages."""

    def __init__(self, inputs: AssemblyInputs) -> None:
        self._inputs = AssemblyInputs(inputs.counter, roles_off=inputs.roles_off)
        self._group: list[Message] = []
        """Tool calls and results, held back until it is known whether they are complete."""

        self.by_source: dict[Source, list[int]] = {source: [0] for source in _IN_MESSAGES}
        """Running tokens of the messages that are on."""
        self.pinned = [0]
        """Running tokens of what stays under every policy."""
        self.loose = [0]
        """Running tokens of what a policy is free to keep or drop."""
        self.spoken = [0]
        """Running count of the messages that can be sent, system ones aside."""
        self.inexact = [0]
        """Running count of the messages whose tokens are estimated."""
        self.caveats: dict[Notice, list[int]] = {}
        """Where the messages stand that each applies to."""

        self.turns: list[int] = []
        """Where each user message stands. A turn runs from one to the next."""
        self.rounds: list[int] = []
        """Where each assistant message stands. A round is one with its tool results."""
        self.results: list[int] = []
        self.instructions: list[int] = []
        self.pins: list[Span] = []
        self.gaps: list[Span] = []
        """What no policy sends: messages that are off, and tool calls or results without a partner."""

    @classmethod
    def of(cls, conversation: Conversation, length: int, inputs: AssemblyInputs) -> "TokenTotals":
        """Totals that hold at least the first `length` messages, which must not end inside a group."""
        key = ("totals", inputs.counter.key, frozenset(inputs.roles_off))
        # Leaving out the last message lets many different questions share one history's TokenTotals...
        if length and not is_plain(conversation[length - 1], inputs):
            length += 1  # ...but it takes the message after a group to close it.
        return conversation.upto(length).derive(key, lambda: cls(inputs))

    def add(self, message: Message) -> None:
        if self._group and self._inputs.is_on(message) and not goes_on(message):
            self._close_group()
        if self._group or opens_a_group(message) or goes_on(message):
            self._group.append(message)
        else:
            self._enter(message, "", message.pinned)

    def _close_group(self) -> None:
        group, self._group = self._group, []
        found = faults(group, self._inputs.is_on)
        paired = [self._inputs.is_on(each) and not fault for each, fault in zip(group, found, strict=True)]
        pinned = any(each.pinned and sendable for each, sendable in zip(group, paired, strict=True))
        for message, fault in zip(group, found, strict=True):
            self._enter(message, fault, pinned)

    def _enter(self, message: Message, fault: str, pinned: bool) -> None:
        at, counter, on = len(self.loose) - 1, self._inputs.counter, self._inputs.is_on(message)
        shares = counter.shares(message) if on else {}
        tokens = sum(shares.values())
        stays = loose = 0
        if not on:
            _extend(self.gaps, switched_off(message, at))
        elif fault:
            _extend(self.gaps, Span(at, at + 1, "dropped", fault))
        elif message.is_instruction:
            stays = tokens
            self.instructions.append(at)
            _extend(self.pins, Span(at, at + 1, "whole", f"{message.role} messages always stay"))
        elif pinned:
            stays = tokens
            why = "pinned" if message.pinned else "stays with a pinned tool call or result"
            _extend(self.pins, Span(at, at + 1, "whole", why))
        else:
            loose = tokens
        if on and message.role == "user":
            self.turns.append(at)
        elif on and message.role == "assistant" and not goes_on(message):
            self.rounds.append(at)
        elif on and message.role == "tool":
            self.results.append(at)

        for caveat in counter.caveats(message) if on else ():
            self.caveats.setdefault(caveat, []).append(at)
        for name, running in self.by_source.items():
            running.append(running[-1] + shares.get(name, 0))
        self.pinned.append(self.pinned[-1] + stays)
        self.spoken.append(self.spoken[-1] + (on and not fault and not message.is_instruction))
        self.inexact.append(self.inexact[-1] + (on and not counter.is_exact(message)))
        self.loose.append(self.loose[-1] + loose)

    def tokens(self, start: int, stop: int) -> dict[Source, int]:
        return {name: n for name, running in self.by_source.items() if (n := running[stop] - running[start])}

    def caveats_in(self, start: int, stop: int) -> list[Notice]:
        places = list(self.caveats.items())  # Another thread may be adding to it.
        return [caveat for caveat, at in places if bisect_left(at, start) < bisect_left(at, stop)]

    def turns_before(self, position: int) -> int:
        return bisect_left(self.turns, position)

    def rounds_before(self, position: int) -> int:
        return bisect_left(self.rounds, position)

    def can_cut_at(self, position: int) -> bool:
        """Whether a turn or a round starts there."""
        return any(
            before(position + 1) > before(position) for before in (self.turns_before, self.rounds_before)
        )


def within(spans: list[Span], start: int, stop: int) -> list[Span]:
    """The parts of these ordered spans that lie between two positions."""
    if not spans or start >= stop:
        return []
    first = bisect_left(spans, start + 1, key=lambda span: span.stop)
    found = spans[first : bisect_left(spans, stop, key=lambda span: span.start)]
    return [span.clipped(start, stop) for span in found]


def _extend(spans: list[Span], span: Span) -> None:
    if spans and spans[-1].stop == span.start and spans[-1].why == span.why:
        spans[-1] = replace(spans[-1], stop=span.stop)
    else:
        spans.append(span)


def is_plain(message: Message, inputs: AssemblyInputs) -> bool:
    return inputs.is_on(message) and source_of(message) not in TOOL_SOURCES and not any(message.server_calls)
