"""A PricedCall: a recorded call with its pieces, its billed tokens and its cost."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from playground.core.billing import Standing, Usage
from playground.core.model import Model
from playground.core.request import Request
from playground.core.trace import RecordedCall
from playground.features.traces.pieces import KINDS, Kind, Piece, Tally, share_out
from playground.pricing import ModelFacts

UNKNOWN_MODEL = Model("compatible", "unknown")


class TokenPrices(NamedTuple):
    """Dollars for one token of a call."""

    fresh: float = 0
    cached: float = 0
    written: float = 0
    output: float = 0


@dataclass(eq=False)
class PricedCall:
    """A Pricer fills it in, and nothing changes it afterwards."""

    recorded: RecordedCall
    conversation: int
    """From 1, as `number` is."""
    facts: ModelFacts
    opening: tuple[Piece, ...]
    tally: Tally
    reply: tuple[Piece, ...]
    priming: int
    before: "PricedCall | None"
    """The call that it goes on from."""
    number: int = 0
    usage: Usage = Usage()  # noqa: RUF009 (frozen)
    standing: Standing = "estimated"
    """Of `usage`."""
    cost: Decimal | None = None
    missing: int = 0
    """Billed input tokens that are not in the log."""

    @property
    def length(self) -> int:
        return len(self.recorded.messages)

    @cached_property
    def shared(self) -> int:
        """How many opening messages are as in the call before."""
        if not self.before:
            return 0
        most = min(self.length, self.before.length)
        same = self.recorded.messages.shared_length(self.before.recorded.messages)
        ours, theirs = self.tally.digests, self.before.tally.digests
        return next((at for at in range(same, most) if ours[at] != theirs[at]), most)

    @property
    def only_adds(self) -> bool:
        """Whether the call before is its opening, on the same model and with the same tools."""
        before = self.before
        return (
            before is not None
            and self.shared == before.length
            and (self.recorded.tools, self.facts.model) == (before.recorded.tools, before.facts.model)
        )

    @property
    def continues_stored(self) -> bool:
        """Whether it names earlier messages that the provider holds."""
        body = self.recorded.body or {}
        return any(body.get(key) for key in ("previous_response_id", "conversation", "cachedContent"))

    @property
    def uses_cache(self) -> bool:
        return bool(self.usage.cached or self.usage.cache_write or self.recorded.parameters.cache_control)

    @cached_property
    def opening_tokens(self) -> int:
        return sum(piece.tokens for piece in self.opening)

    @property
    def counted(self) -> int:
        """Our own count of what the log holds."""
        return self.opening_tokens + self.tally.upto(self.length, self.length) + self.priming

    @property
    def scale(self) -> float:
        """What turns our count of a piece into its share of the billed input."""
        logged = self.counted - self.priming
        return (self.usage.input - self.missing) / logged if logged else 0

    @property
    def by_kind(self) -> dict[Kind, int]:
        """Adds up to the billed input."""
        counts = self.tally.by_kind(self.length)
        for piece in self.opening:
            counts[piece.kind] = counts.get(piece.kind, 0) + piece.tokens
        kinds = [kind for kind in KINDS if counts.get(kind)]
        shares = share_out(self.usage.input - self.missing, [counts[kind] for kind in kinds])
        missing: dict[Kind, int] = {"not in the log": self.missing} if self.missing else {}
        return missing | dict(zip(kinds, shares, strict=True))

    @cached_property
    def prices(self) -> TokenPrices:
        """The list prices, scaled to a recorded cost. With no list prices, every token bears as much."""
        usage = self.usage
        if not self.cost or not usage.input + usage.output:
            return TokenPrices()
        if not (self.facts.prices and (listed := self.facts.prices.cost(usage))):
            return TokenPrices(*[float(self.cost) / (usage.input + usage.output)] * 4)
        rates, written = self.facts.prices.rates_for(usage.input), max(1, usage.cache_write)
        each = (
            rates.cost(Usage(input=1)),
            rates.cost(Usage(input=1, cached=1)),
            rates.cost(Usage(written, cache_write=written, cache_write_1h=usage.cache_write_1h)) / written,
            rates.cost(Usage(output=1)),
        )
        return TokenPrices(*(float(price * self.cost / listed) for price in each))

    def cost_upto(self, tokens: float) -> float:
        """Of the request's first tokens. A cache is read from the start, and written where that ends."""
        cached = min(tokens, self.usage.cached)
        written = min(tokens - cached, self.usage.cache_write)
        prices = self.prices
        return cached * prices.cached + written * prices.written + (tokens - cached - written) * prices.fresh

    @property
    def request(self) -> Request:
        recorded = self.recorded
        return Request(self.facts.model, tuple(recorded.messages), recorded.tools, recorded.parameters)
