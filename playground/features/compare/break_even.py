"""How the ranking changes with the cached price, the pause between turns and the conversation's length.

Nothing is assembled again. Each curve prices the calls that a replay has already made.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import accumulate, groupby

from playground.core.billing import total_cost
from playground.features.compare.meter import charges_for, facts_of
from playground.features.compare.outcome import Outcome
from playground.text.wording import evenly

CACHED_PERCENTS = range(0, 101, 5)
PAUSES = (10, 30, 120, 300, 360, 900, 1800, 2100, 3600, 7200)
"""Seconds. Each usual lifetime of a cache is here, with a pause just past it."""
MOST_LENGTHS = 100


@dataclass(frozen=True, slots=True)
class Curves:
    points: Sequence[int]
    costs: dict[str, list[Decimal]]
    """By policy, one for each point."""

    def rankings(self) -> list[tuple[int, int, tuple[str, ...]]]:
        """Each stretch with one order: its first and last points, and that order, cheapest first."""

        def order(at: int) -> tuple[str, ...]:
            return tuple(sorted(self.costs, key=lambda name: self.costs[name][at]))

        stretches = ((list(each), ranked) for ranked, each in groupby(range(len(self.points)), order))
        return [(self.points[each[0]], self.points[each[-1]], ranked) for each, ranked in stretches]


def by_cached_price(outcomes: Sequence[Outcome]) -> Curves:
    """A cached token's price as a percentage of a fresh one's. Unpriced outcomes are left out."""
    costs = {}
    for outcome in _priced(outcomes):
        free = dearest = Decimal(0)
        for replay, charges in zip(outcome.replays, outcome.charges, strict=True):
            for call, usage, _ in charges:
                if prices := facts_of(call, replay.scenario).prices:
                    rates = prices.rates_for(usage.input)
                    free += replace(rates, cached=Decimal(0)).cost(usage)
                    dearest += replace(rates, cached=rates.input).cost(usage)
        costs[outcome.label] = [free + (dearest - free) * each / 100 for each in CACHED_PERCENTS]
    return Curves(CACHED_PERCENTS, costs)


def by_pause(outcomes: Sequence[Outcome]) -> Curves:
    def cost(outcome: Outcome, pause: int) -> Decimal:
        charges = (charge for replay in outcome.replays for charge in charges_for(replay, pause))
        return total_cost(charge.cost for charge in charges) or Decimal(0)

    return Curves(PAUSES, {each.label: [cost(each, pause) for pause in PAUSES] for each in _priced(outcomes)})


def by_length(outcomes: Sequence[Outcome]) -> Curves:
    """Had each conversation ended after so many calls."""
    calls = range(
        1, 1 + max((len(replay.replies) for each in outcomes for replay in each.replays), default=0)
    )
    costs = {}
    for outcome in _priced(outcomes):
        spent = defaultdict[int, Decimal](Decimal)
        for charges in outcome.charges:
            number = 1
            for charge in charges:
                spent[number] += charge.cost or 0
                number += charge.call.purpose == "reply"
        costs[outcome.label] = evenly(list(accumulate(spent[call] for call in calls)), MOST_LENGTHS)
    return Curves(evenly(calls, MOST_LENGTHS), costs)


def _priced(outcomes: Sequence[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.cost is not None]
