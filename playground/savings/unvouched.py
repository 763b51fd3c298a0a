"""What can be priced but not vouched for, since only a model's replies would show the harm."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from playground.core.billing import total_cost
from playground.core.call import Call
from playground.core.model import Model
from playground.families import family_of
from playground.features.compare.goal import LEAST_SAVING
from playground.features.compare.outcome import Outcome
from playground.pricing import FAVOURITES, facts_for
from playground.savings.changes import Change

_TRY = "Try it in an experiment first."


def unvouched(baseline: Outcome) -> Iterator[Change]:
    if not (cost := baseline.cost):
        return
    calls, maker = baseline.ledger.calls, family_of(baseline.replays[0].replayer.facts.model).maker
    savings = {}
    for name in FAVOURITES:
        if family_of(model := Model.parse(name)).maker == maker and (prices := facts_for(model).prices):
            savings[name] = cost - sum(prices.cost(call.usage) for call in calls)
    if cheaper := [name for name in savings if savings[name] > cost / 3]:
        name = min(cheaper, key=savings.__getitem__)
        evidence = (
            "This prices the same tokens on it, for every call. It may answer worse, or take more calls."
        )
        yield Change(
            "model", f"Use a cheaper model, {name}.", evidence, _TRY, name=name, saving=savings[name]
        )
    saving = total_cost(map(_half_the_prompt, calls))
    if saving and saving > cost * LEAST_SAVING:
        evidence = "This is what half of it costs. The model may need what you cut."
        yield Change("system-prompt", "Halve the system prompt.", evidence, _TRY, saving=saving)


def _half_the_prompt(call: Call) -> Decimal:
    """It stands at the front, where a cache is read and then written."""
    usage, half = call.usage, call.by_source.get("system", 0) // 2
    read = min(half, usage.cached)
    written = min(half - read, usage.cache_write)
    less = replace(
        usage, input=usage.input - half, cached=usage.cached - read, cache_write=usage.cache_write - written
    )
    return call.prices.cost(usage) - call.prices.cost(less) if call.prices else Decimal(0)
