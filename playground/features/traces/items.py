"""Where the money went: each thing that was sent or written, with all the times that it was resent.

A call pays one price for its cached opening, another for what it writes to the cache, and a third for the
rest. So each call is entered as three charges on openings of its messages, and one pass back over each
list of messages then gives every message its cost. The work follows the calls and the distinct messages.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from playground.core.message import Message, ToolCall
from playground.features.traces.calls import PricedCall
from playground.features.traces.pieces import Kind, Piece, Tally, share_money, share_out
from playground.text.secrets import mask_secrets
from playground.text.wording import opening

_FIRST_VALUE = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*"((?:[^"\\]|\\.)+)')
_MISSING = Piece("missing", "not in the log", 0)
_REASONING = Piece("unseen reasoning", "reasoning", 0)
_UNSEEN_REPLIES = Piece("unseen replies", "replies", 0)
_FIXED_LABELS = {
    _MISSING.key: "Not in the log",
    _REASONING.key: "Reasoning that the log does not show",
    _UNSEEN_REPLIES.key: "Replies that the log does not show",
    "parameters": "The output schema and other parameters",
}


@dataclass(frozen=True, slots=True)
class Item:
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
    def source(self) -> Kind:
        return self.piece.kind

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
        if piece.kind == "media":
            return excerpt(", ".join(media.label for media in message.media).capitalize() or "Media")
        if piece.kind == "tool results" and self.answers:
            return f"Result of {_spelled(self.answers)}"
        if piece.kind == "reasoning":
            return f"Reasoning: {excerpt(message.reasoning) or 'sealed'}"
        who = {"system": "System text", "user messages": "User", "replies": "Reply"}
        return f"{who.get(piece.kind, 'Tool result')}: {excerpt(message.text)}"


@dataclass(slots=True)
class _Entry:
    piece: Piece
    first_call: int
    tokens: float = 0
    cost: float = 0
    sent: int = 0


@dataclass(slots=True)
class _Charges:
    """Those on one list of messages. A charge at position N is on each message before N."""

    per_token: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    within: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    """Dollars for the part of message N that lies before the end of a cached or written opening."""
    calls: defaultdict[int, list[PricedCall]] = field(default_factory=lambda: defaultdict(list))


class Resending(NamedTuple):
    """What one message came to as input, over all the calls that were sent it."""

    tokens: float
    cost: float
    first: PricedCall


class Ledger:
    def __init__(self, calls: Sequence[PricedCall]) -> None:
        self._calls = calls
        self._entries: dict[Hashable, _Entry] = {}
        self._charges = defaultdict[Tally, _Charges](_Charges)
        self._systems: dict[int, str] = {}
        self.resending: dict[Tally, list[Resending]] = {}
        """For each message of each list."""
        for call in calls:
            self._enter_input(call)
            self._enter_output(call)
        for tally, charges in self._charges.items():
            self._settle(tally, charges)

    def items(self) -> list[Item]:
        """Costliest first. Their tokens and their costs add up to the calls'."""
        entries = [entry for entry in self._entries.values() if entry.tokens]
        costs = [call.cost for call in self._calls if call.cost is not None]
        total = sum(call.usage.input + call.usage.output for call in self._calls)
        tokens = share_out(total, [entry.tokens for entry in entries])
        money = share_money(sum(costs, Decimal(0)), [max(0, entry.cost) for entry in entries])
        is_priced = any(call.cost is not None and call.usage.input for call in self._calls)
        asked = {each.piece.call.id: each.piece.call for each in entries if each.piece.call}
        items = []
        for entry, count, cost in zip(entries, tokens, money, strict=True):
            result = entry.piece.message and entry.piece.message.tool_result
            answers = asked.get(result.call_id) if result else None
            items.append(
                Item(entry.piece, answers, count, cost if is_priced else None, entry.sent, entry.first_call)
            )
        return sorted(items, key=lambda item: (item.cost or 0, item.tokens), reverse=True)

    def _add(self, piece: Piece, call: PricedCall, tokens: float, cost: float, sent: int = 0) -> None:
        key = piece.key
        if piece.kind == "system" and piece.message is call.tally.messages[0]:
            # A system prompt that holds the time is still one item, and not one for each call.
            key = self._systems.setdefault(call.conversation, call.tally.messages[0].digest)
        entry = self._entries.setdefault(key, _Entry(piece, call.number))
        entry.first_call = min(entry.first_call, call.number)
        entry.tokens += tokens
        entry.cost += cost
        entry.sent += sent

    def _enter_input(self, call: PricedCall) -> None:
        usage, scale, totals = call.usage, call.scale, call.tally.totals
        # What the call before also lacked stands first, as a system prompt does. Any more came with the end.
        front = min(call.missing, call.before.missing) if call.before and call.only_adds else call.missing
        at: float = front
        for piece in call.opening:
            size = piece.tokens * scale
            self._add(piece, call, size, call.cost_upto(at + size) - call.cost_upto(at), 1)
            at += size
        if call.missing:
            behind = call.cost_upto(usage.input) - call.cost_upto(usage.input - call.missing + front)
            self._add(_MISSING, call, call.missing, call.cost_upto(front) + behind, 1)
        if not scale:
            return
        charges, prices = self._charges[call.tally], call.prices
        charges.calls[call.length].append(call)
        for end, price in (
            (usage.input, prices.fresh),
            (usage.cached + usage.cache_write, prices.written - prices.fresh),
            (usage.cached, prices.cached - prices.written),
        ):
            reach = max(0, min((end - at) / scale, totals[call.length]))
            whole = bisect_right(totals, reach, hi=call.length + 1) - 1
            charges.per_token[whole] += price * scale
            charges.within[whole] += price * scale * (reach - totals[whole])

    def _enter_output(self, call: PricedCall) -> None:
        usage, price = call.usage, call.prices.output
        thought = [piece for piece in call.reply if piece.kind == "reasoning"]
        said = [piece for piece in call.reply if piece.kind != "reasoning"]
        reasoning = min(usage.reasoning, usage.output)
        parts: list[tuple[Sequence[Piece], int]] = [(call.reply or [_UNSEEN_REPLIES], usage.output)]
        if reasoning:
            parts = [
                (thought or [_REASONING], reasoning),
                (said or [_UNSEEN_REPLIES], usage.output - reasoning),
            ]
        for pieces, tokens in parts:
            for piece, share in zip(pieces, share_out(tokens, [each.tokens for each in pieces]), strict=True):
                self._add(piece, call, share, share * price)

    def _settle(self, tally: Tally, charges: _Charges) -> None:
        longest = max(charges.calls)
        settled = self.resending[tally] = []
        first, per_token, scale, sent = charges.calls[longest][0], 0.0, 0.0, 0
        for at in reversed(range(longest)):
            per_token += charges.per_token.get(at + 1, 0)
            for call in charges.calls.get(at + 1, ()):
                scale, sent = scale + call.scale, sent + 1
                first = min(first, call, key=lambda each: each.number)
            size = tally.totals[at + 1] - tally.totals[at]
            cost = size * per_token + charges.within.get(at, 0)
            settled.append(Resending(size * scale, cost, first))
            for piece in tally.pieces[at]:
                self._add(piece, first, piece.tokens * scale, cost * piece.tokens / (size or 1), sent)
        settled.reverse()


@dataclass(frozen=True, slots=True)
class Subtotal:
    tokens: int
    cost: Decimal | None


def subtotal(items: Iterable[Item]) -> Subtotal:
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
