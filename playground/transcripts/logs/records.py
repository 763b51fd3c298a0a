"""The JSON records of a file, one at a time. A file of lines is never held whole."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from playground.core.errors import InputError
from playground.transcripts.decoding import broken_json, json_value, json_values
from playground.transcripts.limits import TOO_DEEP

_BLANK = " \t\r\n\ufeff"
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_LIST = re.compile(r"[\s\ufeff]*\[(?=\s*(?:[{\]]|$))")
_GAP = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder()
_ENCODING = "It is not UTF-8 text. Save the whole file with the UTF-8 encoding."


def records(file: IO[bytes]) -> Iterator[tuple[str, Any]]:
    """Each record with its place, such as "line 7". A broken one is an InputError, yielded and not raised."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, "surrogateescape")
    try:
        yield from _records(text)
    except UnicodeError:
        yield "the end", InputError(_ENCODING)
    finally:
        text.detach()


def _records(text: IO[str]) -> Iterator[tuple[str, Any]]:
    lines = (
        (number, line)
        for number, raw in enumerate(text, 1)
        if (line := raw.strip(_BLANK)) and not line.startswith(("//", "#", "```"))
    )
    opening = list(islice(lines, 2))
    if not opening:
        return
    first, second = opening[0][1][:100], opening[-1][1][:1]
    if len(opening) > 1 and not _LIST.match(first) and not (first.startswith("{") and second == '"'):
        for number, line in chain(opening, lines):
            for value in _line(line, number):
                yield f"line {number:,}", value
        return
    skipped, opening = opening[0][0] - 1, []
    text.seek(0)
    for _ in range(skipped):
        text.readline()
    yield from _document(text.read(), skipped + 1)


def _line(line: str, number: int) -> list[Any]:
    if not line.isascii() and _NOT_TEXT.search(line):
        return [InputError(_ENCODING)]
    try:
        return [json_value(line.removesuffix(","), number)]
    except InputError as error:
        return [InputError(str(error))]


def _document(text: str, first_line: int) -> Iterator[tuple[str, Any]]:
    """A list is parsed entry by entry, so that what a reader does not keep is freed as it goes."""
    if not text.isascii() and _NOT_TEXT.search(text):
        yield "", InputError(_ENCODING)
        return
    at, number = 0, 0
    try:
        while opening := _LIST.match(text, at):
            at = opening.end()
            while not text.startswith("]", at := _after_gap(text, at)):
                value, at = _DECODER.raw_decode(text, at)
                yield f"entry {(number := number + 1):,}", value
            at += 1
        first_line += text.count("\n", 0, at)
        for line, value in json_values(text[at:].removesuffix("\n").removesuffix("```"), first_line):
            yield f"line {line:,}" * (line > first_line), value
    except json.JSONDecodeError as error:
        yield "the rest", InputError(broken_json(error, first_line))
    except InputError as error:
        yield "the rest", InputError(str(error))
    except (RecursionError, ValueError):
        yield "the rest", InputError(TOO_DEEP)


def _after_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at
