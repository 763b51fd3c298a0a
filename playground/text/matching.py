"""What the rules about text share: plain forms of characters, a notation for phrases, and cutting out."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import cache

Cut = tuple[int, int, str]
"""A stretch of text, and what it is or what stands in its place."""

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_ESCAPE = re.compile(r"\\[nrt]")
_ALIKE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\u00a0\u2009\u202f\u3000‐‑‒–‘’“”", "    ----''\"\""
)


def fold(text: str) -> str:
    """Full-width and typographic forms as plain ones. Every character keeps its position."""
    return text if text.isascii() else text.translate(_ALIKE)


def find_in_plain(text: str, find: Callable[[str], Iterable[Cut]]) -> list[Cut]:
    """Runs `find` on the text without what can hide a word from a rule, and gives positions in `text`.

    That is: characters of no width, full-width forms, and line breaks written as JSON escapes.
    """
    shown = text if text.isascii() else _INVISIBLE.sub("", text)
    found = sorted(find(_ESCAPE.sub(" \n", fold(shown))))
    if not found or len(shown) == len(text):
        return found
    hidden = [each.start() - count for count, each in enumerate(_INVISIBLE.finditer(text))]
    return [(a + bisect_right(hidden, a), b + bisect_left(hidden, b), what) for a, b, what in found]


@cache
def phrases(*patterns: str) -> re.Pattern[str]:
    """Matches any of them, in any case. A space is a short run of white space, and ~ up to three words.

    Word boundaries are ASCII's, so that they also fall between Chinese and English.
    """
    pattern = "|".join(patterns).replace("~", r"(?:[\w'-]{1,20} ){0,3}")
    return re.compile(pattern.replace(" ", r"\s{1,8}"), re.ASCII | re.IGNORECASE | re.MULTILINE)


def cut_out(text: str, cuts: Iterable[Cut]) -> str:
    """Cuts that overlap become one."""
    pieces, at = [], 0
    for start, stop, stand_in in sorted(cuts, key=lambda cut: (cut[0], -cut[1])):
        if start >= at:
            pieces += [text[at:start], stand_in]
        at = max(at, stop)
    return "".join([*pieces, text[at:]])
