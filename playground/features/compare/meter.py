"""Prices replayed calls. It is apart from the replay, so that other prices and pauses need no assembly."""

from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from playground.core.billing import Usage
from playground.core.model import Model
from playground.features.compare.replay import Replay, Sent
from playground.features.compare.scenario import Scenario
from playground.pricing import ModelFacts, PromptCache, our_breakpoints


class Charge(NamedTuple):
    call: Sent
    usage: Usage
    cost: Decimal | None
    """None where the price is unknown."""


class Meter:
    """Bills one conversation's calls in order, starting with an empty prompt cache.

    `pause` replaces the seconds between turns. Without `caching` nothing is cached. `marked` says whether
    the requests opt in to a cache, if not as the Scenario does.
    """

    def __init__(
        self, scenario: Scenario, pause: float | None = None, caching: bool = True, marked: bool | None = None
    ) -> None:
        self._scenario, self._pause, self._caching = scenario, pause, caching
        self._caches = defaultdict[Model, PromptCache](PromptCache)
        self._marked = scenario.marks_cache if marked is None else marked
        self._clock = 0.0
        self._length = self._turn = 0

    def charge(self, call: Sent) -> Charge:
        cue, facts = call.cue, facts_of(call, self._scenario)
        if cue.length != self._length:
            self._clock += cue.pause if self._pause is None or cue.turn == self._turn else self._pause
            self._length, self._turn = cue.length, cue.turn
        usage = Usage(call.input, output=call.output)
        if (rules := facts.cache) and self._caching:
            marked, marks = self._marked and call.purpose == "reply", None
            if call.purpose == "reply":
                rules = rules.lasting(self._scenario.setup.cache_lifetime)
            if marked and rules.lookback:
                marks = our_breakpoints(call.runs, on_replies=facts.model.protocol != "openai-responses")
            use = self._caches[facts.model].use(rules, call.runs, self._clock, marked, marks)
            is_cached = marked or not rules.opt_in
            if cue.billing and call.purpose == "reply" and is_cached and self._pause is None:
                use = cue.billing.adjust(use, call.input)
            usage = use.usage(rules, call.input, call.output)
        return Charge(call, usage, facts.prices.cost(usage) if facts.prices else None)


def facts_of(call: Sent, scenario: Scenario) -> ModelFacts:
    if call.purpose != "reply":
        return scenario.summariser
    return call.cue.billing.facts if call.cue.billing else scenario.facts


def charges_for(replay: Replay, pause: float | None = None) -> list[Charge]:
    return list(map(Meter(replay.scenario, pause, marked=replay.marks_cache).charge, replay.calls))
