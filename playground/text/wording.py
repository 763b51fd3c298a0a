"""Counts and excerpts, worded the same way in errors, commands and pages."""

from collections.abc import Sequence
from typing import TypeVar

Element = TypeVar("Element")


def counted(number: int, noun: str) -> str:
    """With a regular plural: "1 call", "1,200 calls"."""
    return f"{number:,} {noun}{'s' if number != 1 else ''}"


def opening(text: str, length: int = 60) -> str:
    """The start of a text, on one line of at most `length` characters."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length and len(text) <= length * 4 else f"{line[: length - 1].rstrip()}…"


def evenly(items: Sequence[Element], most: int) -> list[Element]:
    """At most `most` of them, evenly spaced, with the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[number * (len(items) - 1) // max(1, most - 1)] for number in range(most)]
