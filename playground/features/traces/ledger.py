"""Where the money went: each thing that was sent or written, with all the times that it was resent.

A call pays one price for its cached opening, another for what it writes to the cache, and a third for the
rest. So each call is entered as three charges on openings of its messages, and one pass back over each
list of messages then gives every message its cost. The work follows the calls and the distinct messages.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from playground.features.traces.calls import PricedCall
from playground.features.traces.items import MISSING, UNSEEN_REASONING, UNSEEN_REPLIES, CostItem
from playground.features.traces.pieces import Piece, Tally, share_money, share_out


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
    passed_over: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    """The part of `per_token` that is not paid on the reasoning of earlier turns."""
    within: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    """Dollars for the part of message N that lies before the end of a cached or written opening."""
    calls: defaultdict[int, list[PricedCall]] = field(default_factory=lambda: defaultdict(list))


@dataclass(slots=True)
class _Sending:
    """Sums over some calls, for one token by our count that all of them were sent."""

    per_token: float = 0
    scale: float = 0
    times: int = 0

    def add(self, per_token: float, calls: Sequence[PricedCall]) -> None:
        self.per_token += per_token
        self.scale += sum(call.scale for call in calls)
        self.times += len(calls)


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

    def items(self) -> list[CostItem]:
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
                CostItem(
                    entry.piece, answers, count, cost if is_priced else None, entry.sent, entry.first_call
                )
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
        usage, scale, tally = call.usage, call.scale, call.tally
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
        charges, prices = self._charges[call.tally], call.prices
        charges.calls[call.length].append(call)
        upto, turn = partial(tally.upto, length=call.length), tally.turns[call.length]
        for end, price in (
            (usage.input, prices.fresh),
            (usage.cached + usage.cache_write, prices.written - prices.fresh),
            (usage.cached, prices.cached - prices.written),
        ):
            reach = max(0, min((end - at) / scale, upto(call.length)))
            whole = bisect_right(range(call.length + 1), reach, key=upto) - 1
            charges.per_token[whole] += price * scale
            charges.within[whole] += price * scale * (reach - upto(whole))
            charges.passed_over[min(turn, whole)] += price * scale

    def _enter_output(self, call: PricedCall) -> None:
        usage, price = call.usage, call.prices.output
        thought = [piece for piece in call.reply if piece.kind == "reasoning"]
        said = [piece for piece in call.reply if piece.kind != "reasoning"]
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

    def _settle(self, tally: Tally, charges: _Charges) -> None:
        longest, settled = max(charges.calls), self.resending.setdefault(tally, [])
        past_turn = defaultdict[int, list[PricedCall]](list)
        for length, calls in charges.calls.items():
            past_turn[tally.turns[length]] += calls
        first, every, passed = charges.calls[longest][0], _Sending(), _Sending()
        for at in reversed(range(longest)):
            every.add(charges.per_token.get(at + 1, 0), charges.calls.get(at + 1, ()))
            passed.add(charges.passed_over.get(at + 1, 0), past_turn.get(at + 1, ()))
            first = min([first, *charges.calls.get(at + 1, ())], key=lambda each: each.number)
            size = tally.totals[at + 1] - tally.totals[at]
            cost = size * every.per_token + charges.within.get(at, 0)
            settled.append(Resending(size * every.scale, cost, first))
            for piece in tally.pieces[at]:
                if piece.kind != tally.passing:
                    self._add(
                        piece, first, piece.tokens * every.scale, cost * piece.tokens / size, every.times
                    )
                elif times := every.times - passed.times:
                    tokens, price = every.scale - passed.scale, every.per_token - passed.per_token
                    self._add(piece, first, piece.tokens * tokens, piece.tokens * price, times)
        settled.reverse()
