"""JSON as it travels: written compactly, and read so that every error names its place."""

import json
import math
from collections.abc import Iterator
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


@lru_cache(maxsize=512)
def plain(name: object) -> str:
    return str(name).strip().lower().replace("_", "")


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
        self._values = {plain(name): value for name, value in raw.items()}

    def __contains__(self, name: str) -> bool:
        return plain(name) in self._values

    def get(self, name: str) -> Any:
        return self._values.get(plain(name))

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
