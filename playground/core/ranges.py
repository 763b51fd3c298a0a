"""A field declares its valid Range in its type. Files, flags and controls are all held to it.

Reading a stored row does not apply them, so that whatever an earlier release stored still opens.
"""

from collections.abc import Iterator
from dataclasses import dataclass, is_dataclass
from functools import cache
from typing import get_type_hints

MOST_TOKENS = 100_000_000


@dataclass(frozen=True, slots=True)
class Range:
    low: float
    high: float
    or_zero: bool = False

    def holds(self, value: float | None) -> bool:
        return value is None or self.low <= value <= self.high or (self.or_zero and value == 0)


@cache
def ranges_of(kind: type) -> dict[str, Range | None]:
    """By the name of each of a dataclass's fields."""
    hints = get_type_hints(kind, include_extras=True)
    return {name: getattr(hint, "__metadata__", (None,))[0] for name, hint in hints.items()}


def range_of(kind: type, name: str) -> Range:
    found = ranges_of(kind)[name]
    assert found, f"{name} declares no range"
    return found


def range_faults(value: object, place: str = "") -> Iterator[tuple[str, str]]:
    """The place and the fault of every number that is out of range, at any depth."""
    if isinstance(value, tuple):
        for at, item in enumerate(value):
            yield from range_faults(item, f"{place}[{at}]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from range_faults(item, f"{place}.{key[:60]}")
    elif is_dataclass(value):
        kind: type = type(value)
        for name, valid in ranges_of(kind).items():
            inner, path = getattr(value, name), f"{place}.{name}".lstrip(".")
            if valid is None:
                yield from range_faults(inner, path)
            elif not valid.holds(inner):
                yield path, f"should be from {valid.low:,} to {valid.high:,}"
