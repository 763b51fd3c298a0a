"""Prices a log's calls: as recorded where the log has figures, and by our Assumptions where it has none.

Our counts are first fitted to the recorded usage. Two things part them: a tokenizer that is not public, which
scales every count, and text that the log leaves out, such as an agent's system prompt and tools, which adds
the same to every call.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from decimal import Decimal
from functools import cache, partial
from typing import NamedTuple

from playground.analysis.assumptions import (
    Assumptions,
    SimulatedCache,
    model_notice,
    pause_between,
    reply_tokens,
    usage_notice,
)
from playground.analysis.breakdown import Breakdown, break_down, share_money, share_out
from playground.analysis.ledger import Ledger
from playground.core.billing import Prices, Rates, Standing, Usage
from playground.core.call import Call
from playground.core.errors import Notice
from playground.core.job import Progress, quietly
from playground.families import family_of
from playground.pricing import ModelFacts
from playground.pricing.facts import unpriced_in
from playground.transcripts import Transcript

_LEAST, _MOST = 0.7, 1.6
"""Tokenizers seldom differ by more, so a wider gap is text that the log lacks."""
_ENOUGH_GROWTH = 200
_TEMPLATE_TOKENS = 30
"""What a provider's own markers can add to even the shortest request."""


class _Observation(NamedTuple):
    counted: int
    billed: int
    whole: bool
    """Whether the log seems to hold the whole request."""
    before: "_Observation | None"
    """The call that this one only adds to."""


@dataclass(frozen=True, slots=True)
class Fit:
    """A call is billed about `overhead + scale * counted` tokens."""

    scale: float = 1
    overhead: int = 0

    def missing(self, counted: int, billed: int, whole: bool) -> int:
        """The billed tokens of one call that nothing in the log accounts for."""
        if whole and billed <= counted * _MOST + _TEMPLATE_TOKENS:
            return 0
        gap = billed - round(counted * self.scale)
        return gap if gap > _TEMPLATE_TOKENS or not counted else 0


def _fit_to(seen: Sequence[_Observation], exact: bool) -> Fit:
    """`exact` says that we have the model's own tokenizer."""
    counted, billed = sum(each.counted for each in seen), sum(each.billed for each in seen)
    if not counted:
        return Fit()
    if all(each.whole and not Fit().missing(each.counted, each.billed, True) for each in seen):
        return Fit(billed / counted)
    scale = min(1 if exact else _growth(seen), billed / counted)
    return Fit(scale, round((billed - scale * counted) / len(seen)))


def _growth(seen: Sequence[_Observation]) -> float:
    """Billed tokens for each counted one, in what calls added to the one before: the overhead cancels out."""
    steps = [(each.counted - was.counted, each.billed - was.billed) for each in seen if (was := each.before)]
    usual = [(counted, billed) for counted, billed in steps if 0 < billed <= 2 * counted + 100]
    counted = sum(counted for counted, _ in usual)
    if counted < _ENOUGH_GROWTH:
        return 1
    return max(_LEAST, min(_MOST, sum(billed for _, billed in usual) / counted))


def price_recorded(
    transcript: Transcript, assumptions: Assumptions, progress: Progress = quietly
) -> tuple[list[Breakdown], Fit, list[Notice]]:
    """Each of the transcript's calls, whose `prices` are those that give its cost."""
    facts = partial(_facts, transcript, assumptions)
    calls: list[Breakdown] = []
    for each in break_down(((call, facts(call)) for call in transcript.calls), transcript.number):
        calls.append(each)
        progress("Counting tokens", len(calls) / len(transcript.calls))
    assumed = (each for each in calls if each.facts.model != each.call.model)
    notices = [model_notice(each.request.model_name, each.facts.model) for each in assumed]
    priced_here = (each for each in calls if not (each.call.cost_reported or transcript.stated_cost))
    notices += (notice for each in priced_here for notice in unpriced_in(each.usage, each.facts))
    for model in {each.facts.model for each in calls}:
        _use_rates_paid([each for each in calls if each.facts.model == model])

    fitted = _fit(calls)
    usages = [_usage(each, fitted) for each in calls]
    if transcript.stated_usage:
        usages, fitted = _spread_usage(calls, usages, transcript.stated_usage)
    else:
        notices += _assume_caching(calls, usages, assumptions)
    costs = [_cost(each, usage) for each, (usage, _) in zip(calls, usages, strict=True)]
    if transcript.stated_cost:
        tokens = [float(usage.input + usage.output) for usage, _ in usages]
        costs = list(
            share_money(transcript.stated_cost, [float(c or 0) for c in costs] if all(costs) else tokens)
        )
    for each, (usage, missing), cost in zip(calls, usages, costs, strict=True):
        call = each.call
        is_estimated = usage != call.usage and not transcript.stated_usage
        each.call = replace(
            call,
            model=each.facts.model,
            by_source=each.by_source(usage.input, missing),
            # A call that was answered did fit, whatever window is listed for its model.
            window=each.facts.window if (each.facts.window or 0) >= usage.input else None,
            usage=usage,
            standing=_standing(call, is_estimated, bool(transcript.stated_usage)),
            prices=_prices_giving(cost, usage, each.facts.prices),
            cost=cost,
            cost_reported=call.cost_reported or bool(transcript.stated_cost),
        )
    if any(each.call.cost and not each.facts.prices for each in calls):
        said = "With no list price for the model, its recorded cost is shared out by tokens alone."
        notices.append(Notice(said, "estimate"))
    return calls, fitted, list(dict.fromkeys(notices))


def billed(transcript: Transcript, assumptions: Assumptions) -> Ledger:
    """The calls that have their usage recorded, priced as `price_recorded` does, with nothing counted."""
    calls, notices = [], dict[Notice, None]()
    if transcript.stated_usage or transcript.stated_cost:
        broken_down, _, assumed = price_recorded(transcript, assumptions)
        return Ledger([each.call for each in broken_down], tuple(assumed))
    for call in transcript.calls:
        if call.usage.input:
            facts = _facts(transcript, assumptions, call)
            if call.cost is None:
                notices |= dict.fromkeys(unpriced_in(call.usage, facts))
                call = replace(call, cost=facts.prices.cost(call.usage) if facts.prices else None)
            if call.cost is None:
                notices[Notice(f"{call.request.model_name[:40]} has no known price.", "uncounted")] = None
            elif facts.model != call.model:
                notices[model_notice(call.request.model_name, facts.model)] = None
            calls.append(call)
    return Ledger(calls, tuple(notices))


def _facts(transcript: Transcript, assumptions: Assumptions, call: Call) -> ModelFacts:
    is_known = call.cost_reported or bool(transcript.stated_cost or call.request.model_name)
    tier = call.usage.charges.tier if call.usage.charges else ""
    return assumptions.facts(call.model, call.at or None, is_known, tier)


def _standing(call: Call, is_estimated: bool, has_totals: bool) -> Standing:
    if not call.live:
        return "simulated"
    return "reported" if has_totals else "estimated" if is_estimated else call.standing


def _is_whole(call: Breakdown) -> bool:
    if call.request.body is not None:
        return not call.continues_stored
    return bool(call.request.tools) and "system" in call.index.by_source(call.length)


def _fit(calls: Sequence[Breakdown]) -> Fit:
    seen: dict[Breakdown | None, _Observation] = {}
    for call in calls:
        if (usage := call.usage).input and call.call.purpose == "reply":
            before = seen.get(call.before) if call.only_adds else None
            seen[call] = _Observation(call.counted, usage.input, _is_whole(call), before)
    return _fit_to(list(seen.values()), all(family_of(call.facts.model).counting.exact for call in calls))


def _usage(each: Breakdown, fitted: Fit) -> tuple[Usage, int]:
    """With the input tokens that are not in the log."""
    call, usage, is_empty = each.call, each.usage, each.counted == each.priming
    if usage.input:
        return usage, usage.input if is_empty else fitted.missing(each.counted, usage.input, _is_whole(each))
    if call.error and not call.reply and usage == Usage():
        return usage, 0  # It counts as nothing. Only of a refused call does the log show that this is so.
    written = round(fitted.scale * reply_tokens(call.reply, each.facts.model)) if call.reply else 0
    logged = 0 if is_empty else round(fitted.scale * each.counted)
    return replace(usage, input=logged + fitted.overhead, output=usage.output or written), fitted.overhead


def _assume_caching(
    calls: Sequence[Breakdown], usages: list[tuple[Usage, int]], assumptions: Assumptions
) -> list[Notice]:
    """Amends the `usages` that the log lacks. A whole request shows whether it asked for a cache."""
    unknown = [at for at, each in enumerate(calls) if usages[at][0].input and not each.usage.input]
    if not unknown:
        return []
    cache, before, notice, wanted = SimulatedCache(), None, None, set(unknown)
    which = "these calls" if len(unknown) == len(calls) else "some calls"
    for at, each in enumerate(calls):
        (usage, missing), asked, rules = usages[at], each.request.parameters, each.facts.cache
        is_assumed = (
            bool(rules and rules.opt_in) and each.request.body is None and assumptions.cache is not False
        )
        marked = asked.cache_control or is_assumed
        cache.now += pause_between(before, each.call.at or None)
        before = each.call.at or None
        scale = usage.input / each.counted if each.counted else 1
        simulated = cache.usage(each.facts, each.stretches, usage, marked, asked.cache_lifetime, scale=scale)
        if at in wanted and rules and (earlier := each.before) and each.only_adds and earlier.usage.cached:
            # The log shows that the cache was being hit, which our rules may not foresee.
            cached = max(simulated.cached, min(usage.input, earlier.usage.input // rules.block * rules.block))
            simulated = replace(
                simulated, cached=cached, cache_write=min(simulated.cache_write, usage.input - cached)
            )
        if at in wanted:
            usages[at], notice = (simulated, missing), usage_notice(which, each.facts, marked)
    return [notice] if notice else []


def _spread_usage(
    calls: Sequence[Breakdown], usages: Sequence[tuple[Usage, int]], stated: Usage
) -> tuple[list[tuple[Usage, int]], Fit]:
    """Shares out a total that the log gives for the whole conversation."""
    counted = [usage.input for usage, _ in usages]
    inputs, cached = share_out(stated.input, counted), share_out(stated.cached, counted)
    outputs = share_out(stated.output, [usage.output for usage, _ in usages])
    spread = [
        (Usage(sent, hit, written), 0 if each.counted > each.priming else sent)
        for each, sent, hit, written in zip(calls, inputs, cached, outputs, strict=True)
    ]
    return spread, Fit(stated.input / sum(counted)) if sum(counted) and stated.input else Fit()


def _cost(each: Breakdown, usage: Usage) -> Decimal | None:
    if each.call.cost is not None:
        return each.call.cost
    if each.facts.prices:
        return each.facts.prices.cost(usage)
    return Decimal(0) if usage == Usage() else None


def _prices_giving(cost: Decimal | None, usage: Usage, listed: Prices | None) -> Prices | None:
    """The list prices, scaled to a recorded cost. With no list prices, every token bears as much."""
    tokens, expected = usage.input + usage.output, listed and listed.cost(usage)
    if not (cost and tokens) or cost == expected:
        return listed
    if not (listed and expected):
        flat = cost * 1_000_000 / tokens
        return Prices(Rates(flat, flat), source=_SOURCE)
    rates = astuple(listed.rates_for(usage.input))
    fee = listed.per_search and listed.per_search * cost / expected
    return Prices(Rates(*(rate and rate * cost / expected for rate in rates)), (), _SOURCE, fee)


_CLOSE = Decimal("0.005")
_SOURCE = "the costs that the log recorded"
_SECONDS = {"5m": 300, "30m": 1800, "1h": 3600, "12h": 43_200, "24h": 86_400}


def _use_rates_paid(calls: Sequence[Breakdown]) -> None:
    """Gives calls to one model the prices and cache lifetime that they really had."""
    asked = [_SECONDS.get(each.request.parameters.cache_lifetime or "", 0) for each in calls]
    lifetime = max(*asked, 3600 if any(each.usage.cache_write_1h for each in calls) else 0)
    known = [
        (each.facts.prices, each.usage, cost)
        for each in calls
        if each.usage.input and (cost := each.call.cost)
    ]
    is_as_listed = all(prices and _is_close(prices.cost(usage), cost) for prices, usage, cost in known)
    paid = (
        None if is_as_listed else _solve([(usage, cost) for _, usage, cost in known], calls[0].facts.prices)
    )

    # A flat fee for each call can be fitted by "input is free", which is no rate.
    if paid and paid.rates.input < paid.rates.output / 1000:
        paid = None

    @cache
    def corrected(listed: ModelFacts) -> ModelFacts:
        rules = listed.cache and replace(listed.cache, lifetime=max(listed.cache.lifetime, lifetime))
        return replace(listed, prices=paid or listed.prices, cache=rules)

    for each in calls:
        each.facts = corrected(each.facts)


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
