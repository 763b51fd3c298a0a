"""The valid range of each number in a Setup. Files, flags and controls are all held to these."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass

from playground.core.errors import InputError

MOST_TOKENS = 100_000_000
RANGES: dict[str, tuple[int, int]] = {
    "window": (1, MOST_TOKENS),
    "reply_limit": (1, MOST_TOKENS),
    "temperature": (0, 2),
    "top_p": (0, 1),
    "seed": (-(2**63), 2**63 - 1),
    "thinking_budget": (0, MOST_TOKENS),
    "max_rounds": (0, 100),
    "chunk_tokens": (1, MOST_TOKENS),
    "chunks": (0, 1000),
    "budget": (0, MOST_TOKENS),
    "words_per_second": (1, 1_000_000),
    "retries": (0, 10),
}
"""By the name of the field."""
_ZERO_IS_OFF = ("words_per_second",)


def range_fault(name: str, value: float | None) -> str:
    """Such as "should be from 0 to 2"; empty if the value is valid."""
    low, high = RANGES[name]
    if value is None or low <= value <= high or (value == 0 and name in _ZERO_IS_OFF):
        return ""
    return f"should be from {low:,} to {high:,}"


def range_faults(value: object, place: str = "") -> Iterator[tuple[str, str]]:
    """The place and the fault of every number that is out of range, at any depth."""
    if isinstance(value, tuple):
        for at, item in enumerate(value):
            yield from range_faults(item, f"{place}[{at}]")
    elif is_dataclass(value):
        for field in fields(value):
            inner, path = getattr(value, field.name), f"{place}.{field.name}".lstrip(".")
            if field.name not in RANGES:
                yield from range_faults(inner, path)
            elif fault := range_fault(field.name, inner):
                yield path, fault


def check_ranges(value: object) -> None:
    for place, fault in range_faults(value):
        raise InputError(f"{place} {fault}.")
