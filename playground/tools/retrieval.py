"""Finding the passages that bear on a question, and reading which of them a reply cites."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from playground.core.counter import Counter
from playground.core.document import Document, Passage
from playground.core.message import Message
from playground.core.setup import DocumentSetup
from playground.text.follow_ups import is_follow_up, subject_terms
from playground.text.framing import frame_passages
from playground.text.words import terms
from playground.tools.chunks import chunk
from playground.tools.documents import MAX_DOCUMENTS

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
