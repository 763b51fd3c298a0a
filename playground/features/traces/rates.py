"""The prices and cache lifetime that a log's calls really had, where they differ from those listed."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from playground.core.billing import Prices, Rates, Usage
from playground.core.trace import RecordedCall
from playground.pricing import ModelFacts

_CLOSE = Decimal("0.005")
_SOURCE = "the costs that the log recorded"
_SECONDS = {"5m": 300, "30m": 1800, "1h": 3600, "12h": 43_200, "24h": 86_400}


def as_paid(facts: Sequence[ModelFacts], calls: Sequence[RecordedCall]) -> list[ModelFacts]:
    """`facts` are the listed ones for each of these calls, which are all to one model."""
    asked = [_SECONDS.get(call.parameters.cache_lifetime or "", 0) for call in calls]
    lifetime = max(*asked, *(3600 * bool(call.usage and call.usage.cache_write_1h) for call in calls))
    bills = [(each.prices, call.usage, call.cost) for each, call in zip(facts, calls, strict=True)]
    known = [(prices, usage, cost) for prices, usage, cost in bills if usage and cost]
    is_as_listed = all(prices and _is_close(prices.cost(usage), cost) for prices, usage, cost in known)
    paid = None if is_as_listed else _solve([(usage, cost) for _, usage, cost in known], facts[0].prices)

    def corrected(listed: ModelFacts) -> ModelFacts:
        cache = listed.cache and replace(listed.cache, lifetime=max(listed.cache.lifetime, lifetime))
        return replace(listed, prices=paid or listed.prices, cache=cache)

    distinct = {each: corrected(each) for each in set(facts)}
    return [distinct[each] for each in facts]


def _solve(bills: Sequence[tuple[Usage, Decimal]], listed: Prices | None) -> Prices | None:
    """The one set of rates that gives every recorded cost. None if there are several, or none.

    A cache rate that no call paid stays as listed.
    """
    import numpy as np

    rows = np.array(
        [(u.input - u.cached - u.cache_write, u.output, u.cached, u.cache_write) for u, _ in bills], float
    )
    used = np.asarray(rows.any(axis=0))
    if not used[:2].all() or len(rows) <= used.sum():
        return None
    solved, _, rank, _ = np.linalg.lstsq(rows[:, used], [float(cost) * 1e6 for _, cost in bills])
    if rank < used.sum() or solved.min() < -1e-9:
        return None
    found = iter(Decimal(f"{abs(rate):.6g}") for rate in solved)
    fresh, output = next(found), next(found)
    usual = (listed.rates.cached, listed.rates.cache_write) if listed else (None, None)
    cache = [next(found) if is_used else rate for is_used, rate in zip(used[2:], usual, strict=True)]
    prices = Prices(Rates(fresh, output, *cache), source=_SOURCE)
    return prices if all(_is_close(prices.cost(usage), cost) for usage, cost in bills) else None


def _is_close(amount: Decimal, recorded: Decimal) -> bool:
    return abs(amount - recorded) <= _CLOSE * recorded
