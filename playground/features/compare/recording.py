"""A Recording: what a log adds to its transcript, so that a replay is counted and billed as the run was."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from playground.core.model import Model
from playground.core.settings import Settings
from playground.core.trace import RecordedConversation, Trace
from playground.features.traces.analysis import analyse
from playground.features.traces.calls import PricedCall
from playground.pricing import CacheUse, ModelFacts


class Billing(NamedTuple):
    """How one recorded call was billed. What no rule foresees of a cache then befalls every policy alike."""

    facts: ModelFacts
    hit: float = 1
    """The cached tokens that it had, for each that the rules promise."""
    warm: int = 0
    """Tokens of the tools and system text that were cached, perhaps by an earlier conversation."""

    def adjust(self, use: CacheUse, input_tokens: int) -> CacheUse:
        cached = min(input_tokens, max(round(use.cached * self.hit), self.warm))
        is_written = self.facts.cache is not None and self.facts.cache.bills_writes
        return CacheUse(cached, max(0, use.cached + use.written - cached) * is_written)


@dataclass(frozen=True, eq=False)
class Recording:
    calls: dict[int, PricedCall]
    """By the number of the transcript's messages that came before each reply, in order."""
    aside: Sequence[PricedCall]
    """Those that have no place in the transcript, such as a title's or an abandoned branch's."""
    facts: ModelFacts | None
    """Of the run's own model, with the prices that it paid. None if it is replayed on another."""
    scale: float
    overhead: int
    """Tokens of each request that are not in the log."""

    @classmethod
    def of(cls, recorded: RecordedConversation, model: Model, settings: Settings | None) -> "Recording":
        analysis = analyse(Trace("", (recorded,)), str(model), settings)
        (fit,), calls = analysis.fits, _placed(recorded, analysis.calls)
        placed = set(calls.values())
        aside = [call for call in analysis.calls if call not in placed and call.usage.input]
        own = [call for call in placed if call.recorded.model == model]
        if not own:
            return cls(calls, aside, None, 1, round(fit.overhead / fit.scale) if fit.scale else 0)
        facts = max(own, key=lambda call: call.number).facts
        if facts.window and any(call.usage.input > facts.window for call in own):
            facts = replace(facts, window=None)  # The listed one cannot be right.
        return cls(calls, aside, facts, round(fit.scale, 3), fit.overhead)

    @property
    def used_cache(self) -> bool:
        return any(call.uses_cache for call in self.calls.values())

    def pause(self, call: PricedCall, before: PricedCall | None) -> float | None:
        """Seconds, if both calls have a time. A cache that outlasted its promise is taken at its word."""
        if before is None or call.recorded.at is None or before.recorded.at is None:
            return None
        pause, rules = max(0, call.recorded.at - before.recorded.at), call.facts.cache
        was_kept = self.facts and call.only_adds and 2 * call.usage.cached > before.usage.input
        return min(pause, rules.lifetime) if rules and was_kept else pause

    def billings(self) -> list[Billing | None]:
        """One for each call. There is none on another model."""
        used_cache = self.used_cache
        return [self._billing(call, used_cache) if self.facts else None for call in self.calls.values()]

    def _billing(self, call: PricedCall, used_cache: bool) -> Billing:
        rules, before = call.facts.cache, call.before
        if not rules or call.standing == "estimated" or (rules.opt_in and not used_cache):
            return Billing(call.facts)
        system = call.tally.totals[1] if call.length and call.tally.messages[0].is_instruction else 0
        warm = min(call.usage.cached, self.overhead + round(self.scale * (call.opening_tokens + system)))
        promised = before.usage.input if before and call.only_adds else 0
        promised -= promised % rules.block
        if promised < rules.minimum or (self.pause(call, before) or 0) > rules.lifetime:
            return Billing(call.facts, float(used_cache), warm)
        return Billing(call.facts, call.usage.cached / promised, warm)


def _placed(recorded: RecordedConversation, calls: Sequence[PricedCall]) -> dict[int, PricedCall]:
    replies = {message.call_id: at for at, message in enumerate(recorded.messages) if message.call_id}
    placed = {replies[call.recorded.id]: call for call in calls if call.recorded.id in replies}
    positions = {message.id: at for at, message in enumerate(recorded.messages)}
    for call in calls:
        is_unanswered = call.recorded.reply is None and call.usage.input and call.length
        if is_unanswered and (last := positions.get(call.recorded.messages[-1].id)) is not None:
            placed.setdefault(last + 1, call)
    return dict(sorted(placed.items()))
