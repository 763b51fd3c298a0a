"""Reading an uploaded file as a Document, or saying why it cannot be one."""

import io
import logging
import re
import time
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from playground.core.document import Document
from playground.core.errors import InputError
from playground.core.message import well_formed
from playground.text.decoding import decode_text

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
