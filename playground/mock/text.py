"""Cutting text into pieces, and remembering what was worked out about a text."""

import re
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import TypeVar

from playground.text.sentences import sentences

T = TypeVar("T")

MAX_SENTENCE = 400
"""Longer sentences are read in pieces, so that no pattern ever runs over a long text."""
MAX_REMEMBERED_CHARACTERS = 4_000_000

_PIECE = re.compile(rf".{{1,{MAX_SENTENCE}}}(?=\s|$)|.{{1,{MAX_SENTENCE}}}")


def pattern(source: str) -> re.Pattern[str]:
    """Ignores case. Word boundaries are ASCII's, so that they also fall between Chinese and English."""
    return re.compile(source, re.IGNORECASE | re.ASCII)


def pieces(text: str) -> Iterator[str]:
    """Its sentences as they were written, none longer than MAX_SENTENCE or than one line."""
    for sentence in (each for line in text.splitlines() for each in sentences(line)):
        yield from (
            piece for piece in map(str.strip, _PIECE.findall(sentence)) if any(map(str.isalnum, piece))
        )


def longest_prefix(text: str, fits: Callable[[str], bool]) -> str:
    return text[: bisect_left(range(1, len(text) + 1), True, key=lambda end: not fits(text[:end]))]


def remembered(work: Callable[[str, str], T]) -> Callable[[str, str], T]:
    """Memoises a function of a role and a text, bounded by the size of the texts and not their number."""
    results: dict[tuple[str, str], T] = {}
    lock = threading.Lock()
    size = 0

    def recall(role: str, text: str) -> T:
        nonlocal size
        if (result := results.get((role, text))) is None:
            result = work(role, text)
            with lock:
                if size > MAX_REMEMBERED_CHARACTERS:
                    results.clear()
                    size = 0
                results[role, text] = result
                size += len(text) + 100
        return result

    return recall
