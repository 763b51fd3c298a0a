"""A TraceFinding: something wrong with how an app calls its model, with the evidence and what it cost."""

from dataclasses import dataclass
from decimal import Decimal

from playground.core.billing import dollars
from playground.features.inspect.checks import Quote


@dataclass(frozen=True, slots=True)
class TraceFinding:
    rule: str
    """A name that scripts can rely on."""
    message: str
    advice: str
    quotes: tuple[Quote, ...]
    calls: tuple[int, ...]
    """The numbers of those that show it."""
    cost: str = ""
    """What it cost, as a sentence."""
    saving: Decimal | None = None
    """An estimate of the dollars that a fix would have saved. None if that is unknown, or not its point."""


def as_money(amount: float) -> Decimal | None:
    """None for nothing, which is what tokens with no known price add up to."""
    return round(Decimal(amount), 12) if amount > 0 else None


def wasted(tokens: float, what: str, saving: Decimal | None) -> str:
    price = f", which cost about {dollars(saving)}" if saving else ""
    return f"About {round(tokens):,} tokens {what}{price}."
