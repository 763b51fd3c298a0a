"""Finding the passages that bear on a question, and reading which of them a reply cites."""

import html
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from playground.core.counter import Counter
from playground.core.document import Document, Passage
from playground.core.message import Message
from playground.core.setup import DocumentSetup
from playground.text.follow_ups import is_follow_up, subject_terms
from playground.text.framing import frame_passages
from playground.text.sentences import sentence_spans
from playground.text.words import terms
from playground.tools.documents import MAX_DOCUMENTS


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


if TYPE_CHECKING:
    from playground.text.search import TextIndex

MIN_CHUNK_TOKENS = 20
_SHARE_OF_BEST = 0.3
"""A passage that scores less than this share of the best one is noise."""
_MOST_BORROWED, _LONGEST_BORROWED = 6, 4000
"""Messages that a chain of follow-ups reaches back over, and characters of each."""

_HEADING = re.compile(r"^#{1,6} (.{1,200})", re.MULTILINE)
_BRACKETS = re.compile(r"[\[【]([^\[\]【】\n]{3,600})[\]】]")
_LABEL = re.compile(r"(?:[\s,;，；、]|and )*+(?:(?:sources?|来源)[:：] ?)?([^#]*)#(\d{1,7})", re.IGNORECASE)


def find_passages(
    documents: Sequence[Document],
    query: str,
    setup: DocumentSetup,
    counter: Counter,
    earlier: Iterable[Message] = (),
) -> tuple[Passage, ...]:
    """The best passages, best first, whose framed text fits the budget. None if no word is shared.

    `earlier` is the conversation before the query, latest first. A follow-up borrows its subject from there.
    """
    if not documents:
        return ()
    passages, index = _indexed(tuple(documents), setup.chunk_tokens)
    if not passages:
        return ()
    scores = index.weighted_scores(_weights(query, earlier))
    floor = scores.max() * _SHARE_OF_BEST
    found: list[Passage] = []
    for at in (-scores).argsort(kind="stable")[: max(setup.chunks, 0)]:
        passage = replace(passages[at], score=float(scores[at]))
        if passage.score > floor and counter.text(frame_passages([*found, passage])) <= setup.budget:
            found.append(passage)
    return tuple(found)


def _weights(query: str, earlier: Iterable[Message]) -> dict[str, float]:
    """Borrowed terms share a fixed weight, so that a long reply cannot outweigh the question."""
    if not is_follow_up(query):
        return dict.fromkeys(terms(query), 1.0)
    weights = defaultdict(float, dict.fromkeys(subject_terms(query), 1.0))
    for message in islice(earlier, _MOST_BORROWED):
        text = _BRACKETS.sub("", message.text[:_LONGEST_BORROWED])
        borrowed = subject_terms(text)
        for term in borrowed:
            weights[term] += min(0.7, 2 / len(borrowed))
        if message.role == "user" and not is_follow_up(text):
            break
    return weights


@lru_cache(maxsize=MAX_DOCUMENTS)
def passages_of(document: Document, chunk_tokens: int) -> tuple[Passage, ...]:
    """Sized in one vocabulary whatever the model, so that a label keeps its meaning when that changes."""
    from playground.tokens import encode

    texts = chunk(document.text, max(chunk_tokens, MIN_CHUNK_TOKENS), lambda text: len(encode(text)))
    return tuple(Passage(document.name, number, text) for number, text in enumerate(texts, 1))


@lru_cache(maxsize=8)
def _indexed(documents: tuple[Document, ...], chunk_tokens: int) -> tuple[list[Passage], "TextIndex"]:
    from playground.text.search import TextIndex

    passages, index = [], TextIndex()
    for document in documents:
        heading = ""
        for passage in passages_of(document, chunk_tokens):
            # The middle of a long section is still about its heading.
            index.add(passage.text if _HEADING.match(passage.text) else f"{heading}\n{passage.text}")
            heading = [heading, *_HEADING.findall(passage.text)][-1]
            passages.append(passage)
    return passages, index


def citations(reply: str) -> tuple[str, ...]:
    """Each label once, in order: from `[a.md#1]`, `[a.md#1, b.md#2]` and `[a.md#1, #3]`."""
    labels = []
    for brackets in _BRACKETS.finditer(reply):
        inside, name, at = html.unescape(brackets[1]), "", 0
        while label := _LABEL.match(inside, at):
            written = label[1].strip("`*")
            # "[issue #12]" and "[C#9]" are not citations.
            if written in tuple("ABCDEFG") or (written.endswith(" ") and "." not in written):
                break
            name, at = written.strip() or name, label.end()
            if name:
                labels.append(f"{name}#{int(label[2])}")
    return tuple(dict.fromkeys(labels))
