"""What conversations of a given shape will cost, and what each lever would save.

A Shape says which calls one conversation makes to a model. The levers then apply in turn:
memory policy, prompt cache, a cheaper model, response cache, batch discount.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from typing import Protocol

from cachetools import LRUCache

from playground.analysis.assumptions import Assumptions, implied_calls, reply_positions
from playground.analysis.replay import FULL, Replayer
from playground.core.billing import DAYS_IN_MONTH, MAX_PER_DAY, USUAL_PER_DAY, Usage
from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.errors import InputError, Notice
from playground.core.message import ProviderState, new_id
from playground.core.settings import Settings
from playground.families import table
from playground.memory import parse_policy
from playground.pricing import OWN_PRICES, ModelFacts, coming_change
from playground.tokens import caveats_in, counter_for
from playground.transcripts import Transcript

MAX_CALLS = 1_000_000
MAX_TOKENS = 100_000_000
POINTS = 100
"""The most lengths on a curve."""


@dataclass(frozen=True, slots=True)
class Projection:
    """What one conversation would come to, up to some length."""

    cost: Decimal | None
    """None where a price is unknown."""
    usage: Usage
    fits: bool
    """False if a call is too long for the window, and so would be refused."""

    def __add__(self, other: "Projection") -> "Projection":
        cost = None if self.cost is None or other.cost is None else self.cost + other.cost
        return Projection(cost, self.usage + other.usage, self.fits and other.fits)


class Shape(Protocol):
    @property
    def calls(self) -> int:
        """Replies in one conversation."""

    def projection(self, facts: ModelFacts, calls: int) -> Projection:
        """For a conversation of this shape that ends after `calls` replies."""

    def steps(self) -> Sequence[tuple[str, "Shape"]]:
        """This shape with its own levers off, then after each one that is on, by that lever's name."""

    def caveats(self, facts: ModelFacts) -> Sequence[Notice]:
        """What its counts guess at or leave out."""


@dataclass(frozen=True, slots=True)
class Averages:
    """Calls that are all alike."""

    calls: int
    input: int
    output: int
    cached_share: Decimal = Decimal(0)
    """Of the input, from 0 to 1."""

    def __post_init__(self) -> None:
        _check("The number of calls", self.calls, 1, MAX_CALLS)
        _check("Input tokens", self.input, 0, MAX_TOKENS)
        _check("Output tokens", self.output, 0, MAX_TOKENS)
        _check("The cached share", self.cached_share, 0, 1)

    def usage(self, facts: ModelFacts) -> Usage:
        """Of one call. A cache that bills writes bills them for all that it does not yet hold."""
        rules = facts.cache
        cached = int(self.input * self.cached_share)
        has_price = facts.prices is not None and facts.prices.rates.cached is not None
        if not cached or not (cached >= rules.minimum if rules else has_price):
            return Usage(self.input, output=self.output)
        return Usage(
            self.input, cached, self.output, self.input - cached if rules and rules.bills_writes else 0
        )

    def projection(self, facts: ModelFacts, calls: int) -> Projection:
        one = self.usage(facts)
        return Projection(
            facts.prices.cost(one) * calls if facts.prices else None,
            Usage(one.input * calls, one.cached * calls, one.output * calls, one.cache_write * calls),
            facts.window is None or self.input + self.output <= facts.window,
        )

    def steps(self) -> Sequence[tuple[str, Shape]]:
        plain = ("No levers", replace(self, cached_share=Decimal(0)))
        return [plain, ("Prompt cache", self)] if self.cached_share else [plain]

    def caveats(self, facts: ModelFacts) -> Sequence[Notice]:
        return ()


@dataclass(frozen=True, slots=True)
class Levers:
    """Those that apply to any shape. Each is a share from 0 to 1."""

    routed_share: Decimal = Decimal(0)
    cheaper: ModelFacts | None = None
    """The model that the routed share goes to."""
    hit_rate: Decimal = Decimal(0)
    """Calls answered from the response cache, at no cost."""
    batch_discount: Decimal = Decimal(0)

    def __post_init__(self) -> None:
        _check("The routed share", self.routed_share, 0, 1)
        _check("The hit rate", self.hit_rate, 0, 1)
        _check("The batch discount", self.batch_discount, 0, 1)
        if self.routed_share and self.cheaper is None:
            raise InputError("A routed share needs a model to route to. Name one, or set the share to 0.")


@dataclass(frozen=True, slots=True)
class Forecast:
    shape: Shape
    facts: ModelFacts
    per_day: int = USUAL_PER_DAY
    """Conversations."""
    levers: Levers = field(default_factory=Levers)

    def __post_init__(self) -> None:
        _check("Conversations a day", self.per_day, 0, MAX_PER_DAY)

    def projection(self, calls: int | None = None) -> Projection:
        """For one conversation with every lever applied. Its usage is that of one not routed."""
        calls, levers = calls or self.shape.calls, self.levers
        own = self.shape.projection(self.facts, calls)
        parts = [(1 - levers.routed_share, own)] if levers.routed_share < 1 else []
        if levers.routed_share and levers.cheaper:
            parts.append((levers.routed_share, self.shape.projection(levers.cheaper, calls)))
        costs = [share * each.cost for share, each in parts if each.cost is not None]
        cost = sum(costs) * (1 - levers.hit_rate) * (1 - levers.batch_discount)
        return Projection(
            cost if len(costs) == len(parts) else None, own.usage, all(b.fits for _, b in parts)
        )

    @property
    def cost(self) -> Decimal | None:
        return self.projection().cost

    @property
    def daily(self) -> Decimal | None:
        return None if (cost := self.cost) is None else cost * self.per_day

    @property
    def monthly(self) -> Decimal | None:
        return None if (daily := self.daily) is None else daily * DAYS_IN_MONTH

    def by_lever(self) -> list[tuple[str, "Forecast"]]:
        """With no levers, then with each one that is on added to those before it."""
        steps = [(name, replace(self, shape=shape, levers=Levers())) for name, shape in self.shape.steps()]
        on = self.levers
        for name, share, levers in (
            ("Cheaper model", on.routed_share, Levers(on.routed_share, on.cheaper)),
            ("Response cache", on.hit_rate, replace(on, batch_discount=Decimal(0))),
            ("Batch discount", on.batch_discount, on),
        ):
            if share:
                steps.append((name, replace(self, levers=levers)))
        return steps

    def by_length(self) -> list[tuple[int, Projection]]:
        """From one reply to beyond the shape's own length."""
        own = self.shape.calls
        longest = longest_shown(own)
        lengths = {1, own, *(max(1, longest * point // POINTS) for point in range(POINTS + 1))}
        return [(calls, self.projection(calls)) for calls in sorted(lengths)]

    def on_model(self, facts: ModelFacts) -> "Forecast":
        return replace(self, facts=facts)

    def cautions(self) -> list[str]:
        """What a reader must know before trusting the figure."""
        found = []
        for facts in filter(None, (self.facts, self.levers.cheaper if self.levers.routed_share else None)):
            if facts.prices is None:
                found.append(f"The price of {facts.model} is unknown.")
            elif facts.prices.source != OWN_PRICES:
                change = coming_change(facts.model, table.today(), DAYS_IN_MONTH)
                found += [f"{change} This forecast uses today's price throughout."] if change else []
            found += filter(None, [table.retirement_notice(facts.model, DAYS_IN_MONTH)])
            found += [caveat.about_costs for caveat in self.shape.caveats(facts)]
            if not self.shape.projection(facts, self.shape.calls).fits:
                found.append(f"Some calls do not fit the window of {facts.model}, and would be refused.")
        if isinstance(self.shape, Averages) and self.shape.cached_share:
            rules = self.facts.cache
            if not self.shape.usage(self.facts).cached:
                why = (
                    f"caches nothing under {rules.minimum:,} tokens" if rules else "has no known prompt cache"
                )
                found.append(f"The cached share saves nothing: {self.facts.model} {why}.")
        return list(dict.fromkeys(found))


def longest_shown(calls: int) -> int:
    return max(40, calls + min(calls, 200))


def _check(what: str, value: int | Decimal, least: int, most: int) -> None:
    if not (Decimal(value).is_finite() and least <= value <= most):
        raise InputError(f"{what} must be from {least:,} to {most:,}, not {value}.")


_KEPT_REPLAYS = 64


@dataclass(frozen=True, eq=False)
class Replayed:
    transcript: Transcript
    settings: Settings = field(default_factory=Settings)
    policy: str = "full"
    prompt_cache: bool = False
    kept: LRUCache[object, list[Projection]] = field(default_factory=lambda: LRUCache(_KEPT_REPLAYS))
    """Running totals. Copies made with `replace` share them, so that no call is worked out twice."""

    @cached_property
    def calls(self) -> int:
        return len(implied_calls(self.transcript))

    def projection(self, facts: ModelFacts, calls: int) -> Projection:
        length = self.calls if calls <= self.calls else max(calls, longest_shown(self.calls))
        if (key := (facts, self.policy, self.prompt_cache, length)) not in self.kept:
            self.kept[key] = self._running_totals(facts, length)
        return self.kept[key][calls - 1]

    def steps(self) -> Sequence[tuple[str, Shape]]:
        steps: list[tuple[str, Shape]] = [("No levers", replace(self, policy="full", prompt_cache=False))]
        if parse_policy(self.policy) != FULL:
            steps.append(("Memory policy", replace(self, prompt_cache=False)))
        return [*steps, ("Prompt cache", self)] if self.prompt_cache else steps

    def caveats(self, facts: ModelFacts) -> Sequence[Notice]:
        sent = (message for message in self.transcript.conversation if message.enabled)
        return caveats_in(
            self.transcript.as_setup().request(sent, model=facts.model), counter_for(facts.model)
        )

    def _running_totals(self, facts: ModelFacts, calls: int) -> list[Projection]:
        transcript = self.transcript
        if not reply_positions(transcript.conversation):
            raise InputError("This conversation has no reply yet. Send a message in Chat, or type averages.")
        # A window that was set small for a demonstration is no part of a forecast.
        setup = replace(transcript.as_setup(), model=str(facts.model), window=None)
        messages = (
            transcript.conversation if calls == self.calls else _repeated(transcript.conversation, calls)
        )
        cache = True if self.prompt_cache else None
        replayer = Replayer(
            replace(transcript, conversation=messages, setup=setup),
            Assumptions(cache=cache, settings=self.settings),
        )
        replayer.facts = facts
        # A forecast loads no embedding model: retrieval by words fills the same budget.
        replay = replayer.replay(replace(parse_policy(self.policy), embed=False))
        overflowing = {replay.replies[position].id for position in replay.overflows}
        totals = accumulate(self._projected(call, call.id not in overflowing) for call in replay.calls)
        return [total for call, total in zip(replay.calls, totals, strict=True) if call.purpose == "reply"]

    def _projected(self, call: Call, fits: bool) -> Projection:
        if self.prompt_cache:
            return Projection(call.cost, call.usage, fits)
        usage = Usage(call.usage.input, output=call.usage.output)
        return Projection(call.prices.cost(usage) if call.prices else None, usage, fits)


def _repeated(conversation: Conversation, calls: int) -> Conversation:
    """Its turns again and again, less what is only said once, until they take so many calls."""
    replies = reply_positions(conversation)
    messages = conversation[: replies[-1] + 1]
    first = next(at for at, message in enumerate(messages) if message.role in ("user", "tool"))
    turns = [message for message in messages[first:] if not message.is_instruction]
    for lap in range(calls // len(replies)):
        # A part that has no tokens, so that the prompt cache does not take a repeat for the first.
        mark = ProviderState("", str(lap))
        messages += [
            replace(each, parts=(*each.parts, mark), id=new_id(), pinned=False, at=None) for each in turns
        ]
    return Conversation(messages[: reply_positions(messages)[calls - 1] + 1])
