"""The bill for a replayed request.

A log is replayed as its run was billed: with its prices, its fit between our counts and its own, and its
cache misses. The fit only bills: a policy decides by the plain count, as it would in the user's program.
"""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from playground.analysis.assumptions import SimulatedCache, reply_tokens
from playground.analysis.breakdown import Breakdown, share_out
from playground.analysis.needs import Need
from playground.analysis.placing import billing_of, prompt_of
from playground.analysis.recorded import Fit
from playground.core.billing import Usage
from playground.core.call import Call, Purpose
from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.counter import Counter
from playground.core.sources import Source
from playground.memory import runs_of
from playground.pricing import ModelFacts, Stretch, facts_for, role_code
from playground.pricing.prompt_cache import with_prompt
from playground.tokens import counter_for

_FETCHING = 50
"""Tokens that a model writes to ask for something again."""
_SYSTEM = bytes([role_code("system")])


@dataclass(eq=False)
class Biller:
    """Bills the requests of one conversation. Each call goes by the number of messages before it."""

    conversation: Conversation
    facts: ModelFacts
    placed: Mapping[int, Breakdown]
    """A log's own calls."""
    pauses: Mapping[int, float]
    fit: Fit
    _: KW_ONLY
    lifetime: str | None
    was_marked: bool
    """Whether the baseline's requests opt in to a cache."""
    follows_the_log: bool
    """False where there is no log, or it is replayed on another model."""
    shared_pause: float = math.inf
    """Seconds since another conversation sent the same tools and system prompt. See `share_caches`."""
    steady_pause: float = math.inf
    """Seconds since one sent the same but for the prompt's digits."""

    def usage(
        self, context: Context, at: int, cache: SimulatedCache, marked: bool, lifetime: str, steady: bool
    ) -> tuple[ModelFacts, Usage]:
        """Sends a request through `cache`. `lifetime` and `steady` are those of `Alterations`."""
        facts, hit, warm = self._billing.get(at) or (self.facts, 1, 0)
        if lifetime:
            facts = replace(facts, cache=facts_for(facts.model).cache)
        lasting = lifetime or self.lifetime
        if is_steadied := steady and at in self.changed_prompts:
            hit = 1  # The log cannot say how well a cache would have served this call.
        if at == next(iter(self.pauses)) and (is_steadied or (marked and not self.was_marked)):
            since = self.steady_pause if is_steadied else self.shared_pause
            warm = max(warm, self._shared_opening(context, facts, lasting, since))
        request = self._runs(context, at, steady)
        usage = Usage(self._billed(context.tokens), output=self._outputs[at])
        usage = cache.usage(facts, request, usage, marked, lasting, hit=hit, warm=warm, scale=self.fit.scale)
        if self.follows_the_log and (charges := self.placed[at].usage.charges):
            usage = replace(usage, charges=charges)
        return facts, usage

    def by_source(self, context: Context, billed: int) -> dict[Source, int]:
        if billed == context.tokens:
            return dict(context.by_source)
        counts = {source: tokens for source, tokens in context.by_source.items() if tokens}
        overhead = self.fit.overhead
        shares = dict(zip(counts, share_out(billed - overhead, list(counts.values())), strict=True))
        return shares | ({"not in the log": overhead} if overhead else {})

    def new_tokens(self, start: int, stop: int) -> int:
        counted = sum(map(self._counter.message, self.conversation[start:stop])) + self._counter.priming
        return round(self.fit.scale * counted)

    def refetch(self, lacking: Sequence[Need], facts: ModelFacts, turn: int, usage: Usage) -> Call:
        """The same request again, with the latest messages that held those Needs as a tool's result."""
        holders = (self.conversation[at] for at in {need.source for need in lacking})
        added = _FETCHING + round(self.fit.scale * sum(map(self._counter.message, holders)))
        cached = usage.input if usage.cached or usage.cache_write else 0
        written = added if usage.cache_write else 0
        again = Usage(
            usage.input + added, cached, _FETCHING, written, 0, written if usage.cache_write_1h else 0
        )
        return replayed_call("reply", facts, turn, again)

    @cached_property
    def changed_prompts(self) -> dict[int, Breakdown]:
        """For each call whose system prompt is not that of the call before, that earlier call."""
        return {
            position: each.before
            for position, each in self.placed.items()
            if each.before and (now := prompt_of(each)) and (was := prompt_of(each.before)) and now != was
        }

    @cached_property
    def _counter(self) -> Counter:
        return counter_for(self.facts.model)

    @cached_property
    def _outputs(self) -> dict[int, int]:
        if self.placed:
            return {position: each.usage.output for position, each in self.placed.items()}
        messages, model = self.conversation, self.facts.model
        return {at: reply_tokens(messages[at], model) if at < len(messages) else 0 for at in self.pauses}

    @cached_property
    def _billing(self) -> dict[int, tuple[ModelFacts, float, int]]:
        return billing_of(self.placed, self.pauses, self.fit) if self.follows_the_log else {}

    def _billed(self, tokens: int) -> int:
        return self.fit.overhead + round(self.fit.scale * tokens)

    def _runs(self, context: Context, position: int, steady: bool) -> list[Stretch]:
        """For the cache. No policy cuts what is not in the log, or steadies a system prompt that changes."""
        runs = runs_of(context, self._counter)
        if self.changed_prompts:
            call = self.placed[next(iter(self.placed)) if steady else position]
            has_front = bool(context.by_source["tool definitions"] + context.by_source["parameters"])
            runs = with_prompt(runs, [each.digest for each in prompt_of(call)], has_front)
        if self.placed and not self.was_marked and self.facts.cache and self.facts.cache.opt_in:
            # Such a cache misses when the tool choice changes, which a log made without it cannot show.
            choice = self.placed[position].request.parameters.tool_choice or "auto"
            runs = [Stretch((choice,), (0, 0), 0, 1, _SYSTEM), *runs]
        unseen = round(self.fit.overhead / self.fit.scale) if self.fit.scale else 0
        return [Stretch(("not in the log",), (0, unseen), 0, 1, _SYSTEM), *runs] if unseen else runs

    def _shared_opening(self, context: Context, facts: ModelFacts, lifetime: str | None, since: float) -> int:
        """The tokens that another conversation would have left in the cache."""
        tokens = self._billed(context.by_source["tool definitions"] + context.by_source["system"])
        rules = facts.cache and facts.cache.lasting(lifetime)
        is_kept = rules and tokens >= rules.minimum and since <= rules.lifetime
        return tokens - tokens % rules.block if rules and is_kept else 0


def share_caches(billers: Sequence[Biller]) -> None:
    """Tells each conversation of a log when its opening was last sent by an earlier one."""
    calls = [(call, each) for each in billers for call in each.placed.values() if call.call.at]
    last: dict[Hashable, float] = {}
    alike: dict[Hashable, Breakdown] = {}
    for call, biller in sorted(calls, key=lambda pair: pair[0].call.at):
        prompt = tuple(each.text for each in prompt_of(call))
        key, loosely = (
            (call.facts.model, call.request.tools, each) for each in (prompt, _without_digits(prompt))
        )
        if call is biller.placed[first := next(iter(biller.placed))]:
            biller.shared_pause = call.call.at - last.get(key, -math.inf)
            if key not in last and (before := alike.get(loosely)):
                biller.changed_prompts[first], biller.steady_pause = before, call.call.at - before.call.at
        last[key], alike[loosely] = call.call.at, call


@lru_cache(maxsize=16)
def _without_digits(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(re.sub(r"\d+", "", text) for text in texts)


def replayed_call(purpose: Purpose, facts: ModelFacts, turn: int, usage: Usage, **known: Any) -> Call:
    known.setdefault("by_source", {"history": usage.input})
    known.setdefault("exact", False)
    return Call(
        "",
        str(max(1, turn)),
        purpose,
        facts.model,
        False,
        "",
        outcome="complete",
        usage=usage,
        prices=facts.prices,
        cost=facts.prices.cost(usage) if facts.prices else None,
        at=0,
        **known,
    )
