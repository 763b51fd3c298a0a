"""Gives each recorded call its tokens and cost: as recorded where the log has them, and else estimated."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal

from playground.core.billing import Usage
from playground.core.model import Model
from playground.core.settings import Settings
from playground.core.trace import RecordedCall, RecordedConversation
from playground.families import family_of
from playground.features.traces.calls import UNKNOWN_MODEL, PricedCall
from playground.features.traces.fit import Fit, Observation, fit
from playground.features.traces.pieces import Splitter, share_money, share_out
from playground.features.traces.rates import as_paid
from playground.pricing import facts_for
from playground.tokens import counter_for


class Pricer:
    """Prices a trace's conversations. `stand_in` is the model for calls whose own has no price."""

    def __init__(self, stand_in: Model | None, settings: Settings | None) -> None:
        self._stand_in, self._settings = stand_in, settings
        self._splitters: dict[object, Splitter] = {}

    def price_calls(
        self, conversation: RecordedConversation, number: int, counted: Callable[[], object]
    ) -> tuple[list[PricedCall], Fit]:
        """`counted` is told of each call."""
        by_id: dict[str, PricedCall] = {}
        calls = []
        for recorded in conversation.calls:
            by_id[recorded.id] = self._count(recorded, number, by_id.get(recorded.follows))
            calls.append(by_id[recorded.id])
            counted()
        for model in {call.facts.model for call in calls}:
            same = [call for call in calls if call.facts.model == model]
            paid = as_paid([call.facts for call in same], [call.recorded for call in same])
            for call, facts in zip(same, paid, strict=True):
                call.facts = facts
        fitted = _fit(calls)
        for call in calls:
            _set_usage(call, fitted)
        if conversation.stated_usage:
            fitted = _spread_usage(calls, conversation.stated_usage)
        for call in calls:
            _set_cost(call)
        if conversation.stated_cost:
            _spread_cost(calls, conversation.stated_cost)
        return calls, fitted

    def _count(self, recorded: RecordedCall, number: int, before: PricedCall | None) -> PricedCall:
        facts = facts_for(recorded.model or UNKNOWN_MODEL, self._settings, recorded.at)
        if self._stand_in and not facts.prices:
            facts = facts_for(self._stand_in, self._settings, recorded.at)
        counter = counter_for(facts.model)
        splitter = self._splitters.setdefault(counter.key, Splitter(counter))
        opening, tally = splitter.opening(recorded), splitter.tally(recorded)
        reply = splitter.message(recorded.reply) if recorded.reply else ()
        return PricedCall(recorded, number, facts, opening, tally, reply, counter.priming, before)


def _is_whole(call: PricedCall) -> bool:
    recorded = call.recorded
    if recorded.body is not None:
        return not call.continues_stored
    return bool(recorded.tools) and "system" in call.tally.by_kind(call.length)


def _fit(calls: Sequence[PricedCall]) -> Fit:
    seen: dict[PricedCall | None, Observation] = {}
    for call in calls:
        if (usage := call.recorded.usage) and usage.input:
            before = seen.get(call.before) if call.only_adds else None
            seen[call] = Observation(call.counted, usage.input, _is_whole(call), before)
    return fit(list(seen.values()), all(family_of(call.facts.model).counting.exact for call in calls))


def _set_usage(call: PricedCall, fitted: Fit) -> None:
    recorded, usage = call.recorded, call.recorded.usage
    if usage and usage.input:
        call.usage, call.standing = usage, "simulated" if recorded.simulated else "reported"
        is_empty = call.counted == call.priming
        call.missing = usage.input if is_empty else fitted.missing(call.counted, usage.input, _is_whole(call))
    elif recorded.error and not recorded.reply and usage in (None, Usage()):
        # It counts as nothing. Only of a refused call does the log show that nothing was billed.
        call.standing = "simulated" if recorded.simulated else "reported" if usage else "estimated"
    else:
        written = round(fitted.scale * sum(piece.tokens for piece in call.reply))
        logged = round(fitted.scale * call.counted) if call.counted > call.priming else 0
        call.missing, output = fitted.overhead, (usage and usage.output) or written
        call.usage = replace(usage or Usage(), input=logged + call.missing, output=output)
        call.standing = "simulated" if recorded.simulated else "estimated"


def _spread_usage(calls: Sequence[PricedCall], stated: Usage) -> Fit:
    """Shares out a total that the log gives for the whole conversation."""
    counted = [call.usage.input for call in calls]
    inputs, cached = share_out(stated.input, counted), share_out(stated.cached, counted)
    outputs = share_out(stated.output, [call.usage.output for call in calls])
    for call, *tokens in zip(calls, inputs, cached, outputs, strict=True):
        call.usage = Usage(*tokens)
        call.missing = 0 if call.counted > call.priming else call.usage.input
    return Fit(stated.input / sum(counted)) if sum(counted) and stated.input else Fit()


def _set_cost(call: PricedCall) -> None:
    if call.recorded.cost is not None:
        call.cost = call.recorded.cost
    elif call.facts.prices:
        call.cost = call.facts.prices.cost(call.usage)
    elif call.usage == Usage():
        call.cost = Decimal(0)


def _spread_cost(calls: Sequence[PricedCall], stated: Decimal) -> None:
    is_listed = all(call.cost for call in calls)
    weights = [float(call.cost or 0) if is_listed else call.usage.input + call.usage.output for call in calls]
    for call, cost in zip(calls, share_money(stated, weights), strict=True):
        call.cost = cost
