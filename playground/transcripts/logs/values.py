"""Logs promise no types and spell a key in many ways. These take what is usable and never raise."""

import json
import math
import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

Json = dict[str, Any]


def as_object(value: object) -> Json:
    value = unquoted(value)
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    value = unquoted(value)
    return value if isinstance(value, list) else []


def objects_in(value: object) -> list[Json]:
    return [entry for entry in as_list(value) if isinstance(entry, dict)]


def unquoted(value: Any) -> Any:
    """The object or list that a string spells, even twice over. Any other value stays as it is."""
    inner = value
    while isinstance(inner, str) and inner.lstrip()[:1] in ("{", "[", '"'):
        try:
            inner = json.loads(inner)
        except (ValueError, RecursionError):
            break
    return inner if isinstance(inner, dict | list) else value


@lru_cache(maxsize=4096)
def plain_key(key: str) -> str:
    """`startTime`, `start_time` and `Start.Time` are one key."""
    return re.sub(r"[^a-z0-9]", "", key.lower())


def first(record: object, *paths: str) -> Any:
    """The first value that is not empty, of those at paths such as "extra/response/usage"."""
    for path in paths:
        value = record
        for key in path.split("/"):
            value = _field(as_object(value), key)
        if value not in (None, "", [], {}):
            return value
    return None


def _field(record: Json, key: str) -> Any:
    if key in record:
        return record[key]
    wanted = plain_key(key)
    return next((value for name, value in record.items() if plain_key(name) == wanted), None)


def label(record: object, *paths: str) -> str:
    """A name or an id, which may be written as a number."""
    values = (first(record, path) for path in paths)
    found = next((str(value) for value in values if type(value) in (str, int)), "")
    return found[:300].encode(errors="replace").decode()


def number(value: object) -> float | None:
    """A count, a price or a duration, which may be written as text."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        amount = float(value)
    except (ValueError, OverflowError):
        return None
    return amount if math.isfinite(amount) and 0 <= amount < 1e13 else None


def money(value: object) -> Decimal | None:
    """Logs write 0 where they did not know the price, so 0 is not a cost."""
    amount = number(value)
    return Decimal(f"{amount:.12g}") if amount else None
