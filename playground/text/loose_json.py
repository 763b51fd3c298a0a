"""JSON as other programs write it, with keys spelt in many ways and no promise of types.

`Fields`, `an_object`, `a_list` and `objects` refuse a wrong type and name its place. The functions from
`as_object` on are for logs: they take what is usable, and never raise.
"""

import json
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any

from playground.core.errors import InputError
from playground.core.message import well_formed

Json = dict[str, Any]
MAX_DEPTH = 100

compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


def to_bytes(value: object) -> bytes:
    return compact(value).encode("utf-8", "replace")


def present(**values: object) -> Json:
    """The fields that have a value."""
    return {name: value for name, value in values.items() if value is not None}


def json_object(text: str) -> Json | None:
    """The object that `text` spells, if it is one that can be written out again as strict JSON."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) and _is_writable(value) else None


def _is_writable(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        below: list[object] = []
        for item in level:
            if isinstance(item, dict | list):
                below.extend(item.values() if isinstance(item, dict) else item)
            elif isinstance(item, float) and not math.isfinite(item):
                return False
        if not (level := below):
            return True
    return False


def kind_of(value: object) -> str:
    kinds = {dict: "an object", list: "a list", str: "text", bool: "true or false", type(None): "null"}
    return kinds.get(type(value), "a number")


class Fields:
    """One JSON object. `toolCalls`, `tool_calls` and `Tool_Calls` are the same field, and null is absent."""

    __slots__ = ("_values", "place", "raw")

    def __init__(self, raw: object, place: str) -> None:
        if not isinstance(raw, dict):
            raise InputError(f"{place} must be a JSON object, but it is {kind_of(raw)}.")
        self.raw: Json = raw
        self.place = place
        self._values = {plain_key(name): value for name, value in raw.items()}

    def __contains__(self, name: str) -> bool:
        return plain_key(name) in self._values

    def get(self, name: str) -> Any:
        return self._values.get(plain_key(name))

    def wrong(self, name: str, wanted: str) -> InputError:
        if name not in self:
            return InputError(f'{self.place} has no "{name}". Add it, as {wanted}.')
        value = self.get(name)
        found = repr(value[:40]) if isinstance(value, str) else kind_of(value)
        return InputError(f'{self.place}: "{name}" must be {wanted}, but it is {found}.')

    def text(self, name: str, default: str | None = "") -> str:
        """With a default of None, the field is required."""
        value = self.get(name)
        if isinstance(value, str):
            return well_formed(value)
        if value is None and default is not None:
            return default
        raise self.wrong(name, "text")

    def label(self, name: str) -> str:
        """An id, which some programs write as a number."""
        value = self.get(name)
        return str(value) if type(value) is int else self.text(name)

    def word(self, name: str, default: str | None = "") -> str:
        return self.text(name, default).strip().lower()

    def json(self, name: str, default: str = "") -> str:
        """A field that may hold text or any JSON value, as text."""
        value = self.get(name)
        if value is None or isinstance(value, str):
            return self.text(name, default)
        if not _is_writable(value):
            raise self.wrong(name, f"JSON nested at most {MAX_DEPTH} deep, with finite numbers")
        return well_formed(compact(value))

    def count(self, name: str) -> int | None:
        value = self.get(name)
        if value is None or type(value) is int:
            return value if value and value > 0 else None  # Some servers take -1 for "no limit".
        raise self.wrong(name, "a whole number")

    def number(self, name: str) -> float | None:
        value = self.get(name)
        if value is None or (type(value) in (int, float) and abs(value) < 1e9):
            return None if value is None else float(value)
        raise self.wrong(name, "a number")

    def child(self, name: str) -> "Fields":
        value = self.get(name)
        return Fields({} if value is None else value, f'{self.place}, "{name}"')

    def sequence(self, name: str, required: bool = False) -> list[Any]:
        value = self.get(name)
        if isinstance(value, list) or (value is None and not required):
            return value or []
        raise self.wrong(name, "a list")

    def each(self, name: str, noun: str) -> Iterator["Fields"]:
        return numbered(self.sequence(name), f"{self.place}, {noun}")


def numbered(items: list[Any], noun: str) -> Iterator[Fields]:
    return (Fields(item, f"{noun} {number}") for number, item in enumerate(items, 1))


def an_object(value: object, place: str) -> Json:
    """A JSON object. One that is null or missing is empty."""
    if value is None or isinstance(value, dict):
        return value or {}
    raise InputError(f"{place} should be an object, not {kind_of(value)}.")


def a_list(value: object, place: str) -> list[Any]:
    """A JSON list. One that is null or missing is empty."""
    if value is None or isinstance(value, list):
        return value or []
    raise InputError(f"{place} should be a list, not {kind_of(value)}.")


def objects(value: object, place: str) -> list[Json]:
    return [an_object(entry, f"Each entry of {place}") for entry in a_list(value, place)]


def as_text(value: object) -> str:
    """Text as it is, null as nothing, and anything else as its JSON."""
    if value is None or isinstance(value, str):
        return well_formed(value or "")
    return well_formed(json.dumps(value, ensure_ascii=False))


def lower_keys(record: Json) -> Json:
    return {key.lower(): value for key, value in record.items()}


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
def plain_key(key: object) -> str:
    """`startTime`, `start_time` and `Start.Time` are one key."""
    return re.sub(r"[\W_]", "", str(key).lower())


def first(record: object, *paths: str) -> Any:
    """The first value that is not empty, of those at paths such as "extra/response/usage"."""
    for path in paths:
        value = record
        for key in path.split("/"):
            if (value := _field(value if isinstance(value, dict) else as_object(value), key)) is None:
                break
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
    for path in paths:
        if type(value := first(record, path)) in (str, int):
            return str(value)[:300].encode(errors="replace").decode()
    return ""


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
