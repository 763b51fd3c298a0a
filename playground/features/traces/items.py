"""Where the money went: each thing that was sent or written, with all the times that it was resent.

A call pays one price for its cached opening, another for what it writes to the cache, and a third for the
rest. So each call is entered as three prices on openings of its messages, and one pass back over each
list of messages then gives every message its cost. The work follows the calls and the distinct messages.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from playground.analysis.breakdown import Breakdown, Piece, PieceIndex, share_money, share_out
from playground.core.billing import Usage
from playground.core.message import Message, ToolCall
from playground.core.sources import Source
from playground.text.secrets import mask_secrets
from playground.text.wording import opening

_FIRST_VALUE = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*"((?:[^"\\]|\\.)+)')
MISSING = Piece("missing", "not in the log", 0)
UNSEEN_REASONING = Piece("unseen reasoning", "reasoning", 0)
UNSEEN_REPLIES = Piece("unseen replies", "replies", 0)
SEARCH_FEES = Piece("search fees", "tool calls", 0)
_FIXED_LABELS = {
    SEARCH_FEES.key: "Fees for the provider's web searches",
    MISSING.key: "Not in the log",
    UNSEEN_REASONING.key: "Reasoning that the log does not show",
    UNSEEN_REPLIES.key: "Replies that the log does not show",
    "tool preamble": "The text that the provider puts around the tools",
    "parameters": "The output schema and other parameters",
}


@dataclass(frozen=True, slots=True)
class CostItem:
    piece: Piece
    answers: ToolCall | None
    """For a tool's result, the call that asked for it."""
    tokens: int
    """Over all calls, in and out."""
    cost: Decimal | None
    sent: int
    """How many times."""
    first_call: int

    @property
    def source(self) -> Source:
        return self.piece.source

    @property
    def tool(self) -> str:
        piece, call = self.piece, self.piece.call or self.answers
        result = piece.message and piece.message.tool_result
        return call.name if call else (result.name if result else piece.name)

    @property
    def label(self) -> str:
        piece, message = self.piece, self.piece.message
        if message is None:
            return _FIXED_LABELS.get(piece.key) or f"Definition of {piece.name}"
        if piece.call:
            return f"Call to {_spelled(piece.call)}"
        if piece.source == "media":
            what = ", ".join(media.label for media in message.media).capitalize() or "Media"
            return excerpt(f"{what}, with: {message.text}" if message.text.strip() else what)
        if piece.source == "tool results" and self.answers:
            return f"Result of {_spelled(self.answers)}"
        if piece.source == "reasoning":
            return f"Reasoning: {excerpt(message.reasoning) or 'sealed'}"
        who = {"system": "System text", "user messages": "User", "replies": "Reply"}
        return f"{who.get(piece.source, 'Tool result')}: {excerpt(message.text)}"


@dataclass(frozen=True, slots=True)
class Subtotal:
    tokens: int
    cost: Decimal | None


def subtotal(items: Iterable[CostItem]) -> Subtotal:
    some = list(items)
    costs = [item.cost for item in some if item.cost is not None]
    return Subtotal(sum(item.tokens for item in some), sum(costs, Decimal(0)) if costs else None)


def excerpt(text: str, length: int = 70) -> str:
    """The start of a text on one line, with any secret masked."""
    return opening(mask_secrets(text[:2000]), length)


def gist(message: Message, length: int = 70) -> str:
    return excerpt(message.text, length) or ", ".join(map(_spelled, message.tool_calls))


def _spelled(call: ToolCall) -> str:
    """Such as `read_file(…/src/app.py)`. It is the end of a path that tells it from others."""
    arguments = mask_secrets(call.arguments[:2000])
    if first := _FIRST_VALUE.match(arguments):
        arguments = first[1].replace("\\n", " ").replace('\\"', '"')
    if len(arguments) > 50 and "/" in arguments and " " not in arguments:
        arguments = f"…{arguments[-49:]}"
    return f"{opening(call.name, 40)}({opening(arguments, 50)})"


@dataclass(slots=True)
class _Entry:
    piece: Piece
    first_call: int
    tokens: float = 0
    cost: float = 0
    sent: int = 0


@dataclass(slots=True)
class _Openings:
    """Those on one list of messages. A price at position N is on each message before N."""

    per_token: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    passed_over: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    """The part of `per_token` that is not paid on the reasoning of earlier turns."""
    within: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    """Dollars for the part of message N that lies before the end of a cached or written opening."""
    calls: defaultdict[int, list[Breakdown]] = field(default_factory=lambda: defaultdict(list))


@dataclass(slots=True)
class _Sending:
    """Sums over some calls, for one token by our count that all of them were sent."""

    per_token: float = 0
    scale: float = 0
    times: int = 0

    def add(self, per_token: float, calls: Sequence[Breakdown]) -> None:
        self.per_token += per_token
        self.scale += sum(call.scale for call in calls)
        self.times += len(calls)


class Resending(NamedTuple):
    """What one message came to as input, over all the calls that were sent it."""

    tokens: float
    cost: float
    first: Breakdown


class Itemiser:
    def __init__(self, calls: Sequence[Breakdown]) -> None:
        self._calls = calls
        self.entries: dict[Hashable, _Entry] = {}
        self._openings = defaultdict[PieceIndex, _Openings](_Openings)
        self._systems: dict[int, str] = {}
        self.resending: dict[PieceIndex, list[Resending]] = {}
        """For each message of each list."""
        for call in calls:
            self._enter_input(call)
            self._enter_output(call)
        for index, openings in self._openings.items():
            self._settle(index, openings)

    def items(self) -> list[CostItem]:
        """Costliest first. Their tokens and their costs add up to the calls'."""
        entries = [entry for entry in self.entries.values() if entry.tokens or entry.piece is SEARCH_FEES]
        costs = [each.call.cost for each in self._calls if each.call.cost is not None]
        total = sum(call.usage.input + call.usage.output for call in self._calls)
        tokens = share_out(total, [entry.tokens for entry in entries])
        money = share_money(sum(costs, Decimal(0)), [max(0, entry.cost) for entry in entries])
        is_priced = any(each.call.cost is not None and each.usage.input for each in self._calls)
        asked = {each.piece.call.id: each.piece.call for each in entries if each.piece.call}
        items = []
        for entry, count, cost in zip(entries, tokens, money, strict=True):
            result = entry.piece.message and entry.piece.message.tool_result
            answers = asked.get(result.call_id) if result else None
            items.append(
                CostItem(
                    entry.piece, answers, count, cost if is_priced else None, entry.sent, entry.first_call
                )
            )
        return sorted(items, key=lambda item: (item.cost or 0, item.tokens), reverse=True)

    def _add(self, piece: Piece, call: Breakdown, tokens: float, cost: float, sent: int = 0) -> None:
        key = piece.key
        if piece.source == "system" and piece.message is call.index.messages[0]:
            # A system prompt that holds the time is still one item, and not one for each call.
            key = self._systems.setdefault(call.conversation, call.index.messages[0].digest)
        entry = self.entries.setdefault(key, _Entry(piece, call.number))
        entry.first_call = min(entry.first_call, call.number)
        entry.tokens += tokens
        entry.cost += cost
        entry.sent += sent

    def _enter_input(self, call: Breakdown) -> None:
        usage, scale, index = call.usage, call.scale, call.index
        # What the call before also lacked stands first, as a system prompt does. Any more came with the end.
        front = min(call.missing, call.before.missing) if call.before and call.only_adds else call.missing
        at: float = front
        for piece in call.opening:
            size = piece.tokens * scale
            self._add(piece, call, size, call.cost_upto(at + size) - call.cost_upto(at), 1)
            at += size
        if call.missing:
            behind = call.cost_upto(usage.input) - call.cost_upto(usage.input - call.missing + front)
            self._add(MISSING, call, call.missing, call.cost_upto(front) + behind, 1)
        if not scale:
            return
        openings, (fresh, cached, written, _) = self._openings[call.index], call.rates
        openings.calls[call.length].append(call)
        upto, turn = partial(index.upto, length=call.length), index.turns[call.length]
        for end, price in (
            (usage.input, fresh),
            (usage.cached + usage.cache_write, written - fresh),
            (usage.cached, cached - written),
        ):
            reach = max(0, min((end - at) / scale, upto(call.length)))
            whole = bisect_right(range(call.length + 1), reach, key=upto) - 1
            openings.per_token[whole] += price * scale
            openings.within[whole] += price * scale * (reach - upto(whole))
            openings.passed_over[min(turn, whole)] += price * scale

    def _enter_output(self, call: Breakdown) -> None:
        usage, price = call.usage, call.rates[-1]
        if (
            usage.charges
            and call.call.prices
            and (fees := call.call.prices.cost(Usage(charges=usage.charges)))
        ):
            self._add(SEARCH_FEES, call, 0, float(fees), usage.charges.searches)
        thought = [piece for piece in call.reply if piece.source == "reasoning"]
        said = [piece for piece in call.reply if piece.source != "reasoning"]
        reasoning = min(usage.reasoning, usage.output)
        parts: list[tuple[Sequence[Piece], int]] = [(call.reply or [UNSEEN_REPLIES], usage.output)]
        if reasoning:
            parts = [
                (thought or [UNSEEN_REASONING], reasoning),
                (said or [UNSEEN_REPLIES], usage.output - reasoning),
            ]
        for pieces, tokens in parts:
            for piece, share in zip(pieces, share_out(tokens, [each.tokens for each in pieces]), strict=True):
                self._add(piece, call, share, share * price)

    def _settle(self, index: PieceIndex, openings: _Openings) -> None:
        longest, settled = max(openings.calls), self.resending.setdefault(index, [])
        past_turn = defaultdict[int, list[Breakdown]](list)
        for length, calls in openings.calls.items():
            past_turn[index.turns[length]] += calls
        first, every, passed = openings.calls[longest][0], _Sending(), _Sending()
        for at in reversed(range(longest)):
            every.add(openings.per_token.get(at + 1, 0), openings.calls.get(at + 1, ()))
            passed.add(openings.passed_over.get(at + 1, 0), past_turn.get(at + 1, ()))
            first = min([first, *openings.calls.get(at + 1, ())], key=lambda each: each.number)
            size = index.totals[at + 1] - index.totals[at]
            cost = size * every.per_token + openings.within.get(at, 0)
            settled.append(Resending(size * every.scale, cost, first))
            for piece in index.pieces[at]:
                if piece.source != index.passing:
                    self._add(
                        piece, first, piece.tokens * every.scale, cost * piece.tokens / size, every.times
                    )
                elif times := every.times - passed.times:
                    tokens, price = every.scale - passed.scale, every.per_token - passed.per_token
                    self._add(piece, first, piece.tokens * tokens, piece.tokens * price, times)
        settled.reverse()
