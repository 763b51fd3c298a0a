"""What a file leaves out is assumed here, and nowhere else.

| Left out | Assumed |
|---|---|
| The calls | Each reply was one. An ending with no reply is one only in a request body, or if alone |
| The model | The one that the user names, or else the usual one |
| Usage | Our own count. Hidden reasoning is left out |
| Caching | The provider's rules, from an empty cache. Claude's is on unless the file or the user says not |
| Times | Calls are PAUSE seconds apart |
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import dropwhile

from playground.core.billing import Usage
from playground.core.errors import Notice
from playground.core.message import Message
from playground.core.model import DEFAULT_MODEL, UNKNOWN_MODEL, Model
from playground.core.settings import Settings
from playground.core.setup import Setup
from playground.families import family_of
from playground.pricing import CacheUse, ModelFacts, PromptCache, Stretch, facts_for, our_breakpoints
from playground.text.wording import opening
from playground.tokens import counter_for
from playground.transcripts import Transcript

PAUSE = 30


@dataclass(frozen=True, slots=True)
class Assumptions:
    stand_in: str = ""
    """The user's choice of a model for calls whose own is not named or has no price."""
    usual_model: str = DEFAULT_MODEL
    cache: bool | None = None
    """Whether requests opt in to a cache that must be asked for. None is on, but for our own Setups."""
    settings: Settings | None = None

    def facts(
        self, model: Model | None, at: float | None = None, is_known: bool = False, tier: str = ""
    ) -> ModelFacts:
        """For a call to `model`. `is_known` says that a log gives a name or a cost: none is assumed."""
        own = facts_for(model or UNKNOWN_MODEL, self.settings, at, tier)
        if self.stand_in and not own.prices:
            return facts_for(Model.parse(self.stand_in), self.settings, at)
        if own.model == UNKNOWN_MODEL and not is_known:
            return facts_for(Model.parse(self.usual_model), self.settings, at)
        return own

    def setup(self, transcript: Transcript, model: Model) -> Setup:
        """What the transcript's requests are made with on `model`."""
        setup, rules = transcript.as_setup(), family_of(model).cache
        if self.cache is None and transcript.setup and Model.parse(setup.model) == model:
            marks = setup.cache_control
        elif rules and rules.opt_in:
            marks = self.cache is not False
        else:  # It caches unasked, so nothing is added.
            marks = setup.cache_control and self.cache is not False
        name = self.usual_model if model == UNKNOWN_MODEL else str(model)
        return replace(setup, model=name, cache_control=marks)


def model_notice(name: str, assumed: Model) -> Notice:
    why = f"The file's model, {opening(name, 40)}, has no known price" if name else "The file names no model"
    return Notice(f"{why}, so {assumed} is assumed.", "estimate")


def usage_notice(which: str, facts: ModelFacts, marked: bool, setup: Setup | None = None) -> Notice:
    if facts.cache is None:
        caching = "Nothing is taken as cached"
    elif facts.cache.opt_in and not marked:
        caching = "The prompt cache is off"
    else:
        caching = f"The prompt cache is simulated, with {PAUSE} seconds between calls that have no time"
    why = f"No usage was recorded for {which}"
    if setup:
        why = "The conversation is replayed as it now stands, with its present settings"
    return Notice(f"{why}, so the tokens are our own count, without hidden reasoning. {caching}.", "estimate")


def reply_positions(messages: Sequence[Message]) -> list[int]:
    """The messages that took a call: every assistant message that is on, but for an opening greeting."""
    spoken = (at for at, message in enumerate(messages) if message.enabled and not message.is_instruction)
    answers = dropwhile(lambda at: messages[at].role == "assistant", spoken)
    return [at for at in answers if messages[at].role == "assistant"]


def implied_calls(transcript: Transcript) -> dict[int, float | None]:
    """The time of each call, if it has one, by the number of messages that came before it."""
    messages = transcript.conversation
    replies, times = set(reply_positions(messages)), dict[int, float | None]()
    asked: Message | None = None
    for position, message in enumerate(messages):
        if position in replies:
            times[position], asked = asked.at if asked and asked.at is not None else message.at, None
        elif message.enabled and message.role in ("user", "tool"):
            asked = message
    if asked and (transcript.is_request or not times):
        times[len(messages)] = asked.at
    return times


def pause_between(before: float | None, now: float | None) -> float:
    return PAUSE if now is None or before is None else max(0, now - before)


def reply_tokens(reply: Message, model: Model) -> int:
    count = counter_for(model).text
    calls = (count(call.name) + count(_as_written(call.arguments, model)) for call in reply.tool_calls)
    return count(reply.text) + count(reply.reasoning) + sum(calls)


def _as_written(arguments: str, model: Model) -> str:
    """Gemini hands arguments over as an object, without its spacing. They are counted with the usual."""
    if model.protocol == "gemini":
        with suppress(ValueError, RecursionError):
            return json.dumps(json.loads(arguments), ensure_ascii=False)
    return arguments


class SimulatedCache:
    """The prompt caches that one conversation's calls meet, in order."""

    def __init__(self) -> None:
        self.now = 0.0
        self._caches = defaultdict[Model, PromptCache](PromptCache)

    def usage(
        self,
        facts: ModelFacts,
        request: Sequence[Stretch],
        usage: Usage,
        marked: bool = False,
        lifetime: str | None = None,
        *,
        hit: float = 1,
        warm: int = 0,
        scale: float = 1,
    ) -> Usage:
        """`usage`, with what the cache would serve of `request` and what it would store.

        `hit` is the share of the promised tokens that is served, and `warm` the fewest. Each of the
        request's own tokens stands for `scale` billed ones.
        """
        if (rules := facts.cache) is None or (rules.opt_in and not marked):
            return usage
        rules, marks = rules.lasting(lifetime), None
        if marked and rules.lookback:
            marks = our_breakpoints(request, on_replies=facts.model.protocol != "openai-responses")
        use = self._caches[facts.model].use(rules, request, self.now, marked, marks)
        cached = min(usage.input, max(round(use.cached * hit * scale), warm))
        stored = min(usage.input, round((use.cached + use.written) * scale))
        written = max(0, stored - cached) if rules.bills_writes else 0
        return CacheUse(cached, written).usage(rules, usage.input, usage.output)
