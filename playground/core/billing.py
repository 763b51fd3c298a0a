"""Usage, Prices, and the one sum that turns them into money."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Annotated, Any, Literal

from playground.core.ranges import MOST_TOKENS, Range

DAYS_IN_MONTH = 30
USUAL_PER_DAY, MAX_PER_DAY = 1000, 1_000_000_000
"""Conversations."""

Standing = Literal["reported", "exact", "estimated", "simulated"]
"""How far a number can be trusted: said by the provider, counted, guessed, or made by the mock."""


@dataclass(frozen=True, slots=True)
class Charges:
    """What a provider reports of a call's bill besides its own tokens."""

    tier: str = ""
    """Such as `fast` or `flex`; empty for the standard prices."""
    searches: int = 0
    others: tuple[tuple[str, str, "Usage"], ...] = ()
    """Calls that the provider made on the way, such as a compaction: each one's kind, model and usage."""
    unpriced: tuple[str, ...] = ()
    """Names what else was reported. The cost leaves it out, and so is a lower bound."""


@dataclass(frozen=True, slots=True)
class Usage:
    """One call's token counts. Each protocol's own fields are read into these."""

    input: int = 0
    """All prompt tokens, those read from and written to the cache included."""
    cached: int = 0
    output: int = 0
    """All reply tokens, reasoning included."""
    cache_write: int = 0
    reasoning: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour, which costs more."""
    charges: Charges | None = None
    """A sum has none."""

    def scaled(self, factor: float) -> "Usage":
        """With each count of the input multiplied."""
        names = ("input", "cached", "cache_write", "cache_write_1h")
        counts: dict[str, Any] = {name: round(getattr(self, name) * factor) for name in names}
        return replace(self, **counts)

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.cached + other.cached,
            self.output + other.output,
            self.cache_write + other.cache_write,
            self.reasoning + other.reasoning,
            self.cache_write_1h + other.cache_write_1h,
        )


@dataclass(frozen=True, slots=True)
class Rates:
    """Dollars per million tokens. A cache rate that is None is the input rate."""

    input: Decimal
    output: Decimal
    cached: Decimal | None = None
    cache_write: Decimal | None = None
    cache_write_1h: Decimal | None = None
    """None where a write costs the same however long it is kept."""

    def cost(self, usage: Usage) -> Decimal:
        fresh = max(0, usage.input - usage.cached - usage.cache_write)
        write_rate = self.input if self.cache_write is None else self.cache_write
        for_an_hour = min(usage.cache_write_1h, usage.cache_write)
        return (
            fresh * self.input
            + usage.cached * (self.input if self.cached is None else self.cached)
            + (usage.cache_write - for_an_hour) * write_rate
            + for_an_hour * (write_rate if self.cache_write_1h is None else self.cache_write_1h)
            + usage.output * self.output
        ) / 1_000_000


@dataclass(frozen=True, slots=True)
class Tier:
    """Rates for the whole of a request whose input is longer than `above` tokens."""

    above: int
    rates: Rates


@dataclass(frozen=True, slots=True)
class Prices:
    """A model's prices. Where they are unknown there is no Prices, rather than one of zeros."""

    rates: Rates
    tiers: tuple[Tier, ...] = ()
    """In rising order."""
    source: str = ""
    """Where they come from and their date, fit to show."""
    per_search: Decimal | None = None

    def rates_for(self, input_tokens: int) -> Rates:
        return next((tier.rates for tier in reversed(self.tiers) if input_tokens > tier.above), self.rates)

    def cost(self, usage: Usage) -> Decimal:
        fees = usage.charges.searches * (self.per_search or 0) if usage.charges else 0
        return self.rates_for(usage.input).cost(usage) + fees


@dataclass(frozen=True, slots=True)
class CacheRules:
    """When a provider's prompt cache serves the opening of a request."""

    minimum: int
    """A shorter prefix is never cached."""
    block: Annotated[int, Range(1, MOST_TOKENS)] = 1
    """Cached tokens are rounded down to a multiple of this."""
    lifetime: float = 300
    """Seconds that a prefix lasts since it was last used."""
    opt_in: bool = False
    """Nothing is cached unless the request marks a breakpoint."""
    bills_writes: bool = False
    """Tokens newly put in the cache are reported, and billed at the write rate."""
    lookback: int = field(default=0, compare=False)
    """If not 0, only a prefix that ended at a breakpoint is kept, and a later request finds it only
    within this many messages of a breakpoint of its own."""
    longer_hours: tuple[int, ...] = field(default=(), compare=False)
    """Lifetimes that a request may ask for. Like `lookback`, this is the model's and no setting."""

    def lasting(self, asked: str | None) -> "CacheRules":
        """The rules for a request that asks for a lifetime such as "1h"."""
        hours = next((hours for hours in self.longer_hours if asked == f"{hours}h"), 0)
        return replace(self, lifetime=hours * 3600) if hours else self


def total_cost(costs: Iterable[Decimal | None]) -> Decimal | None:
    """None if any is unknown."""
    amount = Decimal(0)
    for cost in costs:
        if cost is None:
            return None
        amount += cost
    return amount


def dollars(amount: Decimal | float | None) -> str:
    """Money with enough digits to read: $1,204.50, $0.30, $0.00557, $0.0000825, or "unknown"."""
    if amount is None:
        return "unknown"
    value = Decimal(str(amount))
    if value == 0:
        return "$0"
    places = 2 if abs(value) >= 1 else 2 - value.adjusted()
    whole, _, fraction = f"{abs(value):,.{places}f}".partition(".")
    return f"{'-' if value < 0 else ''}${whole}.{fraction.rstrip('0').ljust(2, '0')}"
