"""Documents: reading a file as one, finding the passages that bear on a question, and reading citations."""

import html
import io
import logging
import re
import time
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from importlib.resources import files
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from playground.core.counter import Counter
from playground.core.document import Document, Passage
from playground.core.errors import InputError
from playground.core.message import Message, well_formed
from playground.core.setup import DocumentSetup
from playground.text.cues import is_follow_up, subject_terms
from playground.text.decoding import decode_text
from playground.text.framing import frame_passages
from playground.text.sentences import sentence_spans
from playground.text.words import terms

MAX_DOCUMENT_BYTES = 20_000_000
MAX_DOCUMENT_CHARACTERS = 2_000_000
MAX_DOCUMENTS = 200
MAX_TOTAL_CHARACTERS = 10_000_000
MAX_PAGES = 1_000
MAX_PDF_SECONDS = 60

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_LIGATURE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
# Square brackets and # mark a citation, so a name cannot hold them.
_CITABLE = str.maketrans("[]【】#", "()()_")
_OTHER_FORMATS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"\x89PNG", b"\xff\xd8\xff", b"GIF8")

# With no handler, Python prints the parser's own complaints on standard error, beside our plain message.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read_document(name: str, data: bytes) -> Document:
    """Text, Markdown or PDF. InputError names the file and the cause."""
    name = " ".join(well_formed(name).split()).translate(_CITABLE)[-80:] or "document"
    if len(data) > MAX_DOCUMENT_BYTES:
        raise InputError(f"{name} is too large: the limit is {MAX_DOCUMENT_BYTES // 10**6} MB. Split it.")
    is_pdf = data.startswith(b"%PDF-") or name.lower().endswith(".pdf")
    text = _pdf_text(name, data) if is_pdf and data else _plain_text(name, data)
    _check_length(name, len(text) - text.count("\r\n"))  # First, since millions of lines would fill memory.
    text = "\n".join(line.rstrip() for line in well_formed(text).splitlines()).strip()
    if not text:
        raise InputError(f"{name} is empty. Choose a file with text in it.")
    return Document(name, text)


def attach(documents: Sequence[Document], new: Document) -> tuple[Document, ...]:
    """One more document, in place of any of the same name, so that a label names one passage."""
    attached = tuple(({document.name: document for document in documents} | {new.name: new}).values())
    if len(attached) > MAX_DOCUMENTS or sum(len(each.text) for each in attached) > MAX_TOTAL_CHARACTERS:
        raise InputError(
            f"{new.name} was left out: a conversation holds at most {MAX_DOCUMENTS} documents and "
            f"{MAX_TOTAL_CHARACTERS:,} characters of them. Remove one first."
        )
    return attached


@cache
def sample_documents() -> tuple[Document, ...]:
    """The help pages of an invented shop."""
    pages = sorted((files("playground") / "data" / "knowledge").iterdir(), key=lambda page: page.name)
    return tuple(read_document(page.name, page.read_bytes()) for page in pages if page.name.endswith(".md"))


def _check_length(name: str, characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"{name} is too long: the limit is {MAX_DOCUMENT_CHARACTERS:,} characters. Split it."
        )


def _plain_text(name: str, data: bytes) -> str:
    binary = InputError(f"{name} is a binary file, not text. Save it as plain text, Markdown or PDF.")
    if data.startswith(_OTHER_FORMATS):
        raise binary
    try:
        text = decode_text(data)
    except InputError:
        if b"\0" in data:
            raise binary from None
        raise InputError(f"{name} is not in the UTF-8 encoding. Save it again as UTF-8.") from None
    if _CONTROL.search(text):
        raise binary
    return text


def _pdf_text(name: str, data: bytes) -> str:
    import pypdf

    pages: list[str] = []
    characters, deadline = 0, time.monotonic() + MAX_PDF_SECONDS
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        if len(reader.pages) > MAX_PAGES:
            raise InputError(
                f"{name} has {len(reader.pages):,} pages and the limit is {MAX_PAGES:,}. Split it."
            )
        for page in reader.pages:
            pages.append(page.extract_text())
            characters += len(pages[-1])
            _check_length(name, characters)
            if time.monotonic() > deadline:
                raise InputError(f"{name} takes more than {MAX_PDF_SECONDS} seconds to read. Split it.")
    except InputError:
        raise
    except Exception as error:  # A damaged file can fail anywhere in the parser, with any error.
        if isinstance(error, pypdf.errors.FileNotDecryptedError) or b"/Encrypt" in data:
            raise InputError(f"{name} is encrypted. Save a copy without a password.") from None
        raise InputError(f"{name} is unreadable: it is damaged, or not a PDF. Export it again.") from None
    text = _CONTROL.sub("", "\n\n".join(pages))
    if not text.strip():
        raise InputError(
            f"{name} has no text: its pages are scanned, or empty. Run text recognition (OCR) on it first."
        )
    # Typeset forms, such as one glyph for "fi", would never match a word that someone types.
    return _LIGATURE.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), text)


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
