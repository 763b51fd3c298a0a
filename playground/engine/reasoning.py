"""Reasoning is written within the reply limit and billed as output, so it needs room and has a cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from playground.core.call import Call
from playground.core.model import Model
from playground.core.parameters import DEFAULT_REPLY_LIMIT
from playground.core.request import Tool
from playground.core.setup import Setup
from playground.pricing import ModelFacts
from playground.tokens import counter_for
from playground.wire import USUAL_REASONING, reasoning_tokens

_CALLS_RECALLED = 20


@dataclass(frozen=True, slots=True)
class Reasoning:
    text: str
    """Empty where the provider bills for reasoning that it does not show."""
    tokens: int
    estimated: bool
    """The tokens are our count of the text, since the provider gave none."""
    cost: Decimal | None
    """A part of the Call's cost, not an addition to it. None where the price is unknown."""


def reasoning_of(call: Call) -> Reasoning | None:
    if not has_reasoned(call):
        return None
    usage = call.usage
    tokens = usage.reasoning or counter_for(call.model, call.correction).text(call.reasoning)
    tokens = min(tokens, usage.output or tokens)
    cost = call.prices.rates_for(usage.input).output * tokens / 1_000_000 if call.prices else None
    return Reasoning(call.reasoning, tokens, not usage.reasoning, cost)


def has_reasoned(call: Call) -> bool:
    return bool(call.reasoning or call.usage.reasoning)


def room_needed(setup: Setup, model: Model, tools: tuple[Tool, ...] = (), calls: Sequence[Call] = ()) -> int:
    """Tokens to allow for reasoning. A model that the table does not know is judged by its latest `calls`."""
    tokens = reasoning_tokens(setup.request((), tools, model))
    if tokens is None:
        seen = any(call.model == model and has_reasoned(call) for call in calls[-_CALLS_RECALLED:])
        return USUAL_REASONING if seen else 0
    return tokens


def with_room(setup: Setup, facts: ModelFacts, tools: tuple[Tool, ...], calls: Sequence[Call] = ()) -> Setup:
    """Raises the default reply limit for a model that reasons, to at most a quarter of the window."""
    if not setup.room_for_reasoning or setup.reply_limit != DEFAULT_REPLY_LIMIT:
        return setup
    limit = DEFAULT_REPLY_LIMIT + room_needed(setup, facts.model, tools, calls)
    if window := setup.window or facts.window:
        limit = min(limit, window // 4)
    return replace(setup, reply_limit=limit) if limit > DEFAULT_REPLY_LIMIT else setup
