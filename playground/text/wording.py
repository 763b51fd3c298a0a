"""Counts and excerpts, worded the same way in errors, commands and pages."""

import string
from collections.abc import Sequence
from typing import TypeVar

Element = TypeVar("Element")


_IN_A_WORD = string.ascii_letters + string.digits + string.punctuation


def counted(number: int, noun: str) -> str:
    """With a regular plural: "1 call", "1,200 calls"."""
    return f"{number:,} {noun}{'s' if number != 1 else ''}"


def opening(text: str, length: int = 60) -> str:
    """The start of a text, on one line of at most `length` characters."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length and len(text) <= length * 4 else f"{line[: length - 1].rstrip()}…"


def whole_words(line: str, length: int) -> str:
    """At most `length` characters. A key is kept whole or left out, since half of one escapes masking."""
    if len(line) <= length:
        return line
    return line[: length + 1].rstrip(_IN_A_WORD)[:length].rstrip() or line[:length]


def evenly(items: Sequence[Element], most: int) -> list[Element]:
    """At most `most` of them, evenly spaced, with the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[number * (len(items) - 1) // max(1, most - 1)] for number in range(most)]
