"""Why a prompt cache did not serve what was resent, and what that cost."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from playground.analysis.assumptions import SimulatedCache
from playground.analysis.breakdown import Breakdown
from playground.analysis.diff import Change
from playground.analysis.finding import Finding, Quote
from playground.core.billing import CacheRules, dollars
from playground.features.traces.analysis import Analysis, changes_in
from playground.features.traces.findings.waste import as_money, wasted
from playground.text.wording import counted, opening
from playground.transcripts.transcript import UNDER_POLICY

_QUOTED = 3


class _Miss(NamedTuple):
    call: Breakdown
    before: Breakdown
    tokens: int
    """Those that the call before had sent, and that were billed again as new."""
    cost: float


def cache_off(analysis: Analysis) -> Iterator[Finding]:
    uses_cache = {call.conversation for call in analysis.calls if call.uses_cache}
    calls = [call for call in analysis.calls if call.conversation not in uses_cache and _is_known_off(call)]
    cache, saving, cached = SimulatedCache(), Decimal(0), 0
    for call in calls:
        cache.now = call.call.at or cache.now
        usage = cache.usage(call.facts, call.stretches, call.usage, marked=True, scale=call.scale)
        cached += usage.cached
        if prices := call.call.prices:
            saving += prices.cost(call.usage) - prices.cost(usage)
    if saving > 0:
        last = calls[-1]
        yield Finding(
            "cache-off",
            f"Caching is not switched on: {last.facts.model.name} caches only when it is asked to.",
            "Mark the end of each request with `cache_control`. What is sent again is then read at the "
            "cached price.",
            (Quote(f"call {last.number:,}", f"{last.usage.input:,} tokens in, none cached or written"),),
            calls=tuple(call.number for call in reversed(calls)),
            cost=f"About {cached:,} tokens could have come from the cache, to save about {dollars(saving)}.",
            saving=saving,
        )


def _is_known_off(call: Breakdown) -> bool:
    """Only a whole request shows it. A log of usage may just have left out the cached tokens."""
    rules = call.facts.cache
    return rules is not None and rules.opt_in and call.request.body is not None and bool(call.usage.input)


def cache_misses(analysis: Analysis) -> Iterator[Finding]:
    broken: list[tuple[_Miss, Change]] = []
    expired: list[_Miss] = []
    unexplained: list[_Miss] = []
    for call in analysis.calls:
        before, rules = call.before, call.facts.cache
        if not (before and rules and before.facts.model == call.facts.model and _could_hit(call, rules)):
            continue
        if call.only_adds:
            if call.call.standing == "estimated" or not (miss := _miss(call, before, rules)):
                continue
            if _pause(miss) > rules.lifetime:
                expired.append(miss)
            elif choice := [each for each in changes_in(call) if each.place == "tool choice"]:
                broken.append((miss, choice[0]))
            # A cache that works unasked may miss by chance. One that is asked for does not.
            elif rules.opt_in and call.usage.cached < before.usage.cached + before.usage.cache_write:
                unexplained.append(miss)
        elif (miss := _miss(call, before, rules)) and (change := _small_change(call, before)):
            broken.append((miss, change))
    if broken:
        yield _broken(broken)
    if expired:
        yield _expired(expired)
    if unexplained:
        yield _unexplained(unexplained)


def _could_hit(call: Breakdown, rules: CacheRules) -> bool:
    return not rules.opt_in or call.uses_cache


def _miss(call: Breakdown, before: Breakdown, rules: CacheRules) -> _Miss | None:
    usable = min(before.usage.input, call.usage.input)
    usable -= usable % rules.block
    lost = usable - call.usage.cached
    if usable < rules.minimum or lost < max(rules.block + 1, usable // 10):
        return None
    paid = call.cost_upto(usable) - call.cost_upto(call.usage.cached)
    return _Miss(call, before, lost, paid - lost * call.rates[1])


def _pause(miss: _Miss) -> float:
    now, then = miss.call.call.at, miss.before.call.at
    return now - then if now and then else 0


def _small_change(call: Breakdown, before: Breakdown) -> Change | None:
    """The first difference, if the request is otherwise as before. Trimming breaks a cache on purpose."""
    changes = [
        each for each in changes_in(call) if each.about == "tool" or (each.about == "message" and each.old)
    ]
    if not changes or call.counted < before.counted * 0.95:
        return None
    if any(each.kind == "dropped" and each.about == "message" for each in changes):
        return None
    first = changes[0]
    if first.old and not first.old.is_instruction:
        is_newest = first.new is call.request.messages[-1]
        if first.old.role == "tool" or is_newest or UNDER_POLICY in call.request.session:
            return None
    return first


def _broken(found: Sequence[tuple[_Miss, Change]]) -> Finding:
    misses, (first, change) = [miss for miss, _ in found], found[0]
    sides = ([first.before] if change.old else []) + ([first.call] if change.new else [])
    quotes = tuple(
        Quote(f"call {call.number:,}, {change.place}", opening(f"{ahead[-40:]}{middle[:100]}{behind}", 180))
        for call, (ahead, middle, behind) in zip(sides, change.texts, strict=True)
    )
    cause, advice = (
        "Changing text",
        "Keep the tools and the system prompt fixed, and put what changes, such as the time, in the newest "
        "message.",
    )
    if change.about == "parameter":
        cause, advice = "A setting", "Keep it the same from call to call."
    return _finding(
        "cache-breaker",
        f"{cause} broke the cache in {counted(len(misses), 'call')}: {change.place} was not the same.",
        f"A cache serves only an opening that is exactly as before. {advice}",
        quotes,
        misses,
    )


def _expired(misses: Sequence[_Miss]) -> Finding:
    dearest = _dearest_first(misses)
    quotes = tuple(
        Quote(
            f"call {miss.call.number:,}",
            f"after {_pause(miss) / 60:,.0f} minutes, {miss.call.usage.cached:,} of "
            f"{miss.call.usage.input:,} input tokens were cached",
        )
        for miss in dearest[:_QUOTED]
    )
    return _finding(
        "cache-expired",
        f"A pause outlasted the cache before {counted(len(misses), 'call')}.",
        "Ask for a longer cache lifetime where the provider offers one, or shorten the history before a "
        "long wait.",
        quotes,
        dearest,
    )


def _unexplained(misses: Sequence[_Miss]) -> Finding:
    dearest = _dearest_first(misses)
    quotes = tuple(
        Quote(
            f"call {miss.call.number:,}",
            f"{miss.call.usage.cached:,} tokens were cached, of {miss.before.usage.input:,} sent just before",
        )
        for miss in dearest[:_QUOTED]
    )
    is_hidden = all(miss.call.usage.cached < miss.call.missing for miss in misses)
    return _finding(
        "cache-missed",
        f"The cache was lost in {counted(len(misses), 'call')}, with no change or long pause in the log.",
        "It broke within the part that is not in the log, so the agent's own system prompt or tools "
        "probably changed."
        if is_hidden
        else "See whether the cache markers or the thinking settings changed.",
        quotes,
        dearest,
    )


def _dearest_first(misses: Sequence[_Miss]) -> list[_Miss]:
    return sorted(misses, key=lambda miss: (miss.cost, miss.tokens), reverse=True)


def _finding(
    rule: str, message: str, advice: str, quotes: tuple[Quote, ...], misses: Sequence[_Miss]
) -> Finding:
    saving = as_money(sum(miss.cost for miss in misses))
    cost = wasted(sum(miss.tokens for miss in misses), "were billed as new again", saving)
    return Finding(
        rule,
        message,
        advice,
        quotes,
        calls=tuple(miss.call.number for miss in misses),
        cost=cost,
        saving=saving,
    )
