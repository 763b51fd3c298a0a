"""Cutting English and Chinese text into sentences, and remembering what was worked out about a text."""

import re
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")

HAN = "\u3400-\u9fff"
MAX_SENTENCE = 400
"""Longer sentences are read in pieces, so that no pattern ever runs over a long text."""
MAX_REMEMBERED_CHARACTERS = 4_000_000

_HAN = re.compile(f"[{HAN}]")
_LATIN_WORD = re.compile(r"[A-Za-z]+")
_COUNTED_WORD = re.compile(rf"[{HAN}]|[^\s{HAN}，。：；！？（）“”]+")
_ABBREVIATIONS = ("Mr", "Mrs", "Ms", "Dr", "St", "Prof", "vs", "e.g", "i.e", "approx", "Mt")
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS)
_BOUNDARY = re.compile(rf"(?<=[.!?;]){_NOT_ABBREVIATED}\s|(?<=[。！？；])|(?<=[{HAN}][!?])|\n")
_BULLET = re.compile(r"^(?:[-*•>]|\d{1,3}[.)])(?:\s+|$)")


def pattern(source: str) -> re.Pattern[str]:
    """Ignores case. Word boundaries are ASCII's, so that they also fall between Chinese and English."""
    return re.compile(source, re.IGNORECASE | re.ASCII)


def has_chinese(text: str) -> bool:
    return not text.isascii() and bool(_HAN.search(text))


def is_chinese(text: str) -> bool:
    """Whether it is written in Chinese, rather than in English with a Chinese name in it."""
    start = text[:MAX_SENTENCE]
    return has_chinese(start) and len(_HAN.findall(start)) >= len(_LATIN_WORD.findall(start))


def count_words(text: str) -> int:
    """Each Chinese character is one."""
    return len(_COUNTED_WORD.findall(text))


def whole_sentences(text: str) -> list[str]:
    return [piece for piece in map(str.strip, _BOUNDARY.split(text)) if piece]


def sentences(text: str) -> Iterator[str]:
    """Tidied of bullets and emphasis, and none longer than MAX_SENTENCE."""
    for piece in whole_sentences(text.replace("’", "'").replace("**", "")):
        piece = _BULLET.sub("", " ".join(piece.split()))
        start = 0
        while len(piece) - start > MAX_SENTENCE:
            end = piece.rfind(" ", start + MAX_SENTENCE // 2, start + MAX_SENTENCE)
            end = end if end > 0 else start + MAX_SENTENCE
            yield piece[start:end].strip()
            start = end
        if rest := piece[start:].strip():
            yield rest


def excerpt(text: str, limit: int = 240) -> str:
    """One line, fit to stand between curly quotation marks."""
    line = " ".join(text[: limit * 4].split()).replace("“", '"').replace("”", '"').rstrip(".。;；,，")
    return line if len(line) <= limit else line[:limit].rsplit(" ", 1)[0] + "…"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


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
