"""A Finding: something wrong with how an app calls its model, with the evidence and what it cost."""

from decimal import Decimal

from playground.core.billing import dollars


def as_money(amount: float) -> Decimal | None:
    """None for nothing, which is what tokens with no known price add up to."""
    return round(Decimal(amount), 12) if amount > 0 else None


def wasted(tokens: float, what: str, saving: Decimal | None) -> str:
    price = f", which cost about {dollars(saving)}" if saving else ""
    return f"About {round(tokens):,} tokens {what}{price}."
