"""The Ledger: the one sum of Calls. Whatever shows a count or a cost asks it, so no two screens disagree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from playground.core.billing import Standing, Usage, total_cost
from playground.core.call import Call
from playground.core.errors import Notice
from playground.pricing import ModelFacts


@dataclass(frozen=True, eq=False)
class Ledger:
    calls: Sequence[Call]
    notices: tuple[Notice, ...] = ()
    """What had to be assumed, to be said beside any figure."""

    @classmethod
    def joining(cls, ledgers: Iterable["Ledger"]) -> "Ledger":
        parts = list(ledgers)
        notices = dict.fromkeys(notice for each in parts for notice in each.notices)
        return cls([call for each in parts for call in each.calls], tuple(notices))

    def as_if_hosted(self, hosted: ModelFacts) -> "Ledger":
        """With a local model's calls priced as `hosted` would bill the same tokens, uncached.

        Nothing was spent on them, so they then count with the mock's.
        """

        def priced(call: Call) -> Call:
            if not (call.model.is_local and hosted.prices):
                return call
            cost = hosted.prices.cost(Usage(call.usage.input, output=call.usage.output))
            return replace(call, live=False, prices=hosted.prices, cost=cost)

        return replace(self, calls=list(map(priced, self.calls)))

    @cached_property
    def usage(self) -> Usage:
        return sum((call.usage for call in self.calls), Usage())

    @cached_property
    def cost(self) -> Decimal | None:
        """None if any call's price is unknown."""
        return total_cost(call.cost for call in self.calls)

    @cached_property
    def known_cost(self) -> Decimal | None:
        """Of the calls that have a price. None if the others are all that could have cost anything."""
        known = sum((call.cost for call in self.calls if call.cost), Decimal(0))
        return known if known or not self.unpriced else None

    @cached_property
    def unpriced(self) -> list[Call]:
        return [call for call in self.calls if call.cost is None]

    @property
    def is_lower_bound(self) -> bool:
        return bool(self.unpriced) or any(notice.kind == "uncounted" for notice in self.notices)

    @cached_property
    def failed(self) -> list[Call]:
        return [call for call in self.calls if call.error]

    @property
    def standing(self) -> Standing:
        """Of `usage`: that of its least certain part. A call that counts as nothing has no say."""
        standings = {call.standing for call in self.calls if call.usage.input or not call.error}
        order: tuple[Standing, ...] = ("simulated", "estimated", "exact")
        return next((each for each in order if each in standings), "reported")

    @property
    def reply(self) -> Call:
        """The last call for a reply, or the last call if none got that far."""
        return next((call for call in reversed(self.calls) if call.purpose == "reply"), self.calls[-1])

    @property
    def resent_share(self) -> float | None:
        """The part of all billed replies' input that the call before had already sent."""
        replies = [call for call in self.calls if call.purpose == "reply" and call.usage.input]
        sent = sum(call.estimate for call in replies)
        return sum(call.resent for call in replies) / sent if sent else None

    @cached_property
    def turns(self) -> list["Ledger"]:
        """The ended calls of each turn."""
        grouped: dict[str, list[Call]] = {}
        for call in self.calls:
            if call.outcome != "running":
                grouped.setdefault(call.turn_id or call.id, []).append(call)
        return [Ledger(calls) for calls in grouped.values()]

    @cached_property
    def running_costs(self) -> list[Decimal | None]:
        """The cost so far after each turn. Real turns and the mock's have a total each, and never add up."""
        totals: dict[bool, Decimal | None] = {True: Decimal(0), False: Decimal(0)}
        costs = []
        for turn in self.turns:
            live = turn.calls[0].live
            totals[live] = total_cost((totals[live], *(call.cost for call in turn.calls)))
            costs.append(totals[live])
        return costs
