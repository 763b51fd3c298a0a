"""What a recorded request is made of. Each distinct message is counted once, however often it was resent."""

from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, get_args

from playground.core.counter import Counter
from playground.core.message import Message, ToolCall
from playground.core.trace import RecordedCall

Kind = Literal[
    "not in the log",
    "system",
    "tool definitions",
    "parameters",
    "user messages",
    "replies",
    "reasoning",
    "tool calls",
    "tool results",
    "media",
]
"""The sources of a trace's tokens. Chat's `history` is told apart here by who wrote it."""
KINDS: tuple[Kind, ...] = get_args(Kind)
_SAID: dict[str, Kind] = {"user": "user messages", "assistant": "replies", "tool": "tool results"}


@dataclass(frozen=True, slots=True)
class Piece:
    """The smallest thing that a cost is put down to."""

    key: Hashable
    """Equal wherever the same thing is sent."""
    kind: Kind
    tokens: int
    """By our own count, before it is fitted."""
    message: Message | None = None
    call: ToolCall | None = None
    name: str = ""
    """Of a tool, for its definition."""


class Tally:
    """An Index of a conversation's log: each message's pieces, and running totals of their tokens.

    Some models pass over the reasoning of earlier turns. For them it is `passing`, and is totalled apart.
    """

    def __init__(self, splitter: "Splitter") -> None:
        self._splitter = splitter
        self.passing: Kind | None = None if splitter.counter.keeps_reasoning else "reasoning"
        self.messages: list[Message] = []
        self.pieces: list[tuple[Piece, ...]] = []
        self.digests: list[Hashable] = []
        self.totals = [0]
        """Without what is passing."""
        self.turns = [0]
        """For each length, the position of the last user message."""
        self._by_kind: list[dict[Kind, int]] = [{}]

    def add(self, message: Message) -> None:
        pieces, running = self._splitter.message(message), dict(self._by_kind[-1])
        for piece in pieces:
            running[piece.kind] = running.get(piece.kind, 0) + piece.tokens
        self.turns.append(len(self.messages) if message.role == "user" else self.turns[-1])
        self.messages.append(message)
        self.pieces.append(pieces)
        self.digests.append(message.digest)
        self.totals.append(sum(tokens for kind, tokens in running.items() if kind != self.passing))
        self._by_kind.append(running)

    def upto(self, position: int, length: int) -> int:
        """The tokens before a position, in a request of `length` messages."""
        return self.totals[position] + self._still_read(position, length)

    def by_kind(self, length: int) -> dict[Kind, int]:
        counts = dict(self._by_kind[length])
        if self.passing:
            counts[self.passing] = self._still_read(length, length)
        return {kind: tokens for kind, tokens in counts.items() if tokens}

    def _still_read(self, position: int, length: int) -> int:
        if not self.passing or position <= (turn := self.turns[length]):
            return 0
        return self._by_kind[position].get(self.passing, 0) - self._by_kind[turn].get(self.passing, 0)


class Splitter:
    """Splits requests into pieces with one model's counter, and remembers them."""

    def __init__(self, counter: Counter) -> None:
        self.counter = counter
        self._messages: dict[str, tuple[Piece, ...]] = {}
        self._openings: dict[Hashable, tuple[Piece, ...]] = {}

    def tally(self, call: RecordedCall) -> Tally:
        """It may hold more messages than the call was sent."""
        return call.messages.derive((Tally, self.counter.key), lambda: Tally(self))

    def message(self, message: Message) -> tuple[Piece, ...]:
        if message.digest not in self._messages:
            self._messages[message.digest] = self._split(message)
        return self._messages[message.digest]

    def opening(self, call: RecordedCall) -> tuple[Piece, ...]:
        """What stands before the messages: each tool's definition, and an output schema."""
        tools, counter = call.tools, self.counter
        with_system = any(message.is_instruction for message in call.messages[:1])
        if (key := (tools, call.parameters, with_system)) not in self._openings:
            sizes = share_out(counter.tools(tools, with_system), [*map(counter.tool, tools)])
            pieces = [
                Piece(("definition", tool.name), "tool definitions", size, name=tool.name)
                for tool, size in zip(tools, sizes, strict=True)
            ]
            if tokens := counter.parameters(call.parameters, bool(tools)).tokens:
                pieces.append(Piece("parameters", "parameters", tokens))
            self._openings[key] = tuple(pieces)
        return self._openings[key]

    def _split(self, message: Message) -> tuple[Piece, ...]:
        pieces, calls = [], message.tool_calls
        for source, tokens in self.counter.shares(message).items():
            if source == "tool calls":
                if said := min(tokens, self.counter.text(message.text)):
                    pieces.append(Piece((message.digest, "replies"), "replies", said, message))
                sizes = share_out(tokens - said, [len(call.name) + len(call.arguments) for call in calls])
                pieces += [
                    Piece((call.id, call.name, call.arguments), "tool calls", size, message, call)
                    for call, size in zip(calls, sizes, strict=True)
                ]
            elif tokens:
                kind = next((each for each in KINDS if each == source), _SAID.get(message.role, "system"))
                pieces.append(Piece((message.digest, kind), kind, tokens, message))
        return tuple(pieces)


def share_out(total: int, weights: list[int] | list[float]) -> list[int]:
    """Whole numbers in proportion to `weights` that add up to `total`."""
    whole, running, given, shares = sum(weights), 0.0, 0, []
    for place, weight in enumerate(weights, 1):
        running += weight
        upto = round(total * (running / whole if whole else place / len(weights)))
        shares.append(upto - given)
        given = upto
    return shares


def share_money(total: Decimal, weights: list[float]) -> list[Decimal]:
    """Amounts in proportion to `weights` that add up to `total` exactly."""
    whole = sum(weights)
    shares = [round(total * Decimal(weight / whole), 12) if whole else Decimal(0) for weight in weights]
    if shares:
        shares[weights.index(max(weights))] += total - sum(shares)
    return shares
