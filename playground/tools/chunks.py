"""Cutting a text into chunks at the largest natural boundary that makes them fit."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from playground.text.sentences import sentence_spans


def _after(boundary: str) -> Callable[[str], Iterator[int]]:
    return lambda text: (found.end() for found in re.finditer(boundary, text))


def _between_sentences(text: str) -> Iterator[int]:
    """Not inside a sentence that is wrapped over two lines, and not after a list marker."""
    for (_, stop), (start, _) in pairwise(sentence_spans(text)):
        if not text[stop - 1].isalnum() or text[stop:start].strip():
            yield start if "\n" not in text[stop:start] else text.rindex("\n", stop, start) + 1


# Where a section, paragraph, sentence, line, clause and word end.
_BOUNDARIES = (
    _after(r"\n(?=#{1,6} )"),
    _after(r"\n\n+"),
    _between_sentences,
    _after(r"\n"),
    _after(r"[,;:]\s+|[，；：、]"),
    _after(r"\s+"),
)
_ONLY_A_HEADING = re.compile(r"\s*#{1,6} [^\n]*\n\s*")
# Counting a long stretch only to learn that it is too long is wasted work.
_MOST_CHARACTERS_PER_TOKEN = 12


def chunk(text: str, size: int, count: Callable[[str], int]) -> list[str]:
    """Chunks of about `size` tokens at most, in order, that hold all of the text once."""
    return [stripped for piece in _chunks(text, size, count, 0) if (stripped := piece.strip())]


def _chunks(text: str, size: int, count: Callable[[str], int], level: int) -> Iterator[str]:
    held: list[str] = []
    tokens = 0
    for piece in _pieces(text, level):
        needs = count(piece) if len(piece) <= size * _MOST_CHARACTERS_PER_TOKEN else size + 1
        if tokens + needs > size:
            yield "".join(held)
            held, tokens = [], 0
        if needs > size and len(piece) > 1:
            yield from _chunks(piece, size, count, level + 1)
        else:
            held.append(piece)
            tokens += needs
    yield "".join(held)


def _pieces(text: str, level: int) -> Iterator[str]:
    if level >= len(_BOUNDARIES):
        yield from (text[: len(text) // 2], text[len(text) // 2 :])
        return
    start = previous = 0
    for boundary in _BOUNDARIES[level](text):
        # A heading stays with the text that it introduces.
        if not _ONLY_A_HEADING.fullmatch(text, previous, boundary):
            yield text[start:boundary]
            start = boundary
        previous = boundary
    yield text[start:]
