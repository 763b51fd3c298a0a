"""Reads a number as a person types it, in a settings field or an environment variable."""

import re
from decimal import Decimal

from playground.core.errors import InputError

_NUMBER = re.compile(r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4}|[0-9]{1,15})(?:\.[0-9]{0,12})?|\.[0-9]{1,12}")
MOST_DOLLARS = 1_000_000


def read_dollars(text: str, name: str) -> Decimal | None:
    """None if it is blank. `name` says in the error which value is at fault."""
    if not text.strip():
        return None
    amount = _read(text.strip().removeprefix("$"))
    if amount is None or amount > MOST_DOLLARS:
        raise InputError(f"{name} must be dollars from 0 to {MOST_DOLLARS:,}, such as 5 or 0.25.")
    return amount


def read_count(text: str, name: str, least: int, most: int) -> int | None:
    """None if it is blank."""
    if not text.strip():
        return None
    count = _read(text)
    if count is None or count % 1 or not least <= count <= most:
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}.")
    return int(count)


def as_typed(number: Decimal | float | None) -> str:
    return "" if number is None else f"{Decimal(str(number)).normalize():f}"


def _read(text: str) -> Decimal | None:
    return Decimal(text.replace(",", "")) if _NUMBER.fullmatch(text.strip()) else None
