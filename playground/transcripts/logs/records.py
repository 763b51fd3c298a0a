"""The JSON records of a file, one at a time. A file of lines, a list or a HAR file is never held whole."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

from pydantic_core import from_json

from playground.core.errors import InputError
from playground.transcripts.decoding import broken_json, json_value, json_values
from playground.transcripts.limits import TOO_DEEP

_CHUNK = 1 << 18
_BLANK = " \t\r\n\ufeff"
_COMMENTS = ("//", "#", "```")
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_LIST = re.compile(r"(?:[\s\ufeff]|(?://|#|```).*)*+\[(?=\s*[{\]])")
_HAR = re.compile(r'[\s\ufeff]*\{\s*"log"\s*:\s*\{.*?"entries"\s*:\s*\[', re.DOTALL)
_NEXT_HAR = re.compile(r'.*?"entries"\s*:\s*\[', re.DOTALL)
_GAP = re.compile(r"[\s,]*")
_END = re.compile(r"\]")
_DECODER = json.JSONDecoder()
_ENCODING = "It is not UTF-8 text. Save the whole file with the UTF-8 encoding."
_CUT = "It is incomplete: the file is still being written, or was cut short."


def records(file: IO[bytes]) -> Iterator[tuple[str, Any]]:
    """Each record with its place, such as "line 7". A broken one is an InputError, yielded and not raised."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, "surrogateescape")
    try:
        yield from _records(text)
    except UnicodeError:
        yield "the rest", InputError(_ENCODING)
    except InputError as error:
        yield "the rest", InputError(str(error))
    finally:
        if not file.closed:
            text.detach()


def records_holding(file: IO[bytes], marks: Sequence[bytes], opening: int) -> Iterator[tuple[str, Any]]:
    """Of a file of lines, the first few and those that hold a mark. Any other file is read whole."""
    is_lines = (head := file.readline().strip()).startswith(b'{"') and head.endswith(b"}")
    file.seek(0)
    if not is_lines:
        yield from records(file)
    for number, line in enumerate(file, 1) if is_lines else ():
        if (number <= opening or any(map(line.__contains__, marks))) and line.strip():
            try:
                yield f"line {number:,}", from_json(line)
            except ValueError:
                yield f"line {number:,}", _parsed(line.decode(errors="surrogateescape"), number)


def _records(text: IO[str]) -> Iterator[tuple[str, Any]]:
    window = _Window(text)
    if window.passes(_HAR):
        for number, entry in enumerate(_har_entries(window), 1):
            yield (
                f"entry {number:,}",
                entry if isinstance(entry, InputError) else {"log": {"entries": [entry]}},
            )
        return
    lists = 0
    while window.passes(_LIST):
        lists += 1
        for number, entry in enumerate(window.entries(), 1):
            yield (f"list {lists:,}, " if lists > 1 else "") + f"entry {number:,}", entry
    if not lists:
        text.seek(0)
        yield from _lines(text)
    elif window.rest.strip(f"`{_BLANK}"):
        raise InputError(f"It follows the end of the list, at line {window.line:,}.")


def _har_entries(window: "_Window") -> Iterator[Any]:
    yield from window.entries()
    while window.passes(_NEXT_HAR):
        yield from window.entries()


def _lines(text: IO[str]) -> Iterator[tuple[str, Any]]:
    lines = _filled_lines(text)
    opening = list(islice(lines, 2))
    if len(opening) < 2 or not (opening[0][1].startswith("{") and opening[1][1].startswith('"')):
        for number, line, is_ended in chain(opening, lines):
            record = _parsed(line.removesuffix(","), number)
            is_cut = isinstance(record, InputError) and not is_ended and not line.endswith("}")
            yield f"line {number:,}", InputError(_CUT) if is_cut and line.startswith("{") else record
        return
    first_line = opening[0][0]
    text.seek(0)
    for _ in range(first_line - 1):
        text.readline()
    document = text.read()
    if _NOT_TEXT.search(document):
        raise InputError(_ENCODING)
    if document[-10:].rstrip().endswith("```"):
        document = document.rstrip().rstrip("`")
    for number, value in json_values(document, first_line):
        yield f"line {number:,}" if number > first_line else "", value


def _filled_lines(text: IO[str]) -> Iterator[tuple[int, str, bool]]:
    """Each with its number, and whether it has a line end."""
    for number, raw in enumerate(text, 1):
        is_ended = raw.endswith("\n")
        if (line := raw.strip(_BLANK)) and not line.startswith(_COMMENTS):
            yield number, line, is_ended
        if not is_ended:  # Whatever is written next is the rest of this line, and not another.
            return


def _parsed(line: str, number: int) -> Any:
    if not line.isascii() and _NOT_TEXT.search(line):
        return InputError(_ENCODING)
    try:
        return json_value(line, number)
    except InputError as error:
        return InputError(str(error))


class _Window:
    """The stretch of a file that is being parsed."""

    def __init__(self, file: IO[str]) -> None:
        self._file, self._text, self._at, self._first_line = file, "", 0, 1

    @property
    def rest(self) -> str:
        return self._text[self._at :]

    @property
    def line(self) -> int:
        return self._first_line + self._text.count("\n", 0, self._at)

    def passes(self, pattern: re.Pattern[str]) -> bool:
        """Moves past the pattern, if it comes next."""
        if len(self._text) - self._at < _CHUNK:
            self._widen()
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return bool(found)

    def entries(self) -> Iterator[Any]:
        """Those of the list that has just been opened."""
        while self.passes(_GAP) and not self.passes(_END):
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if self._widen():
                    continue
                raise InputError(broken_json(error, self._first_line)) from None
            except (RecursionError, ValueError):
                raise InputError(TOO_DEEP) from None
            is_text = self._text.isascii() or not _NOT_TEXT.search(self._text, self._at, end)
            self._at = end
            yield value if is_text else InputError(_ENCODING)

    def _widen(self) -> bool:
        """It at least doubles, so that a long entry is tried only a few times. False at the file's end."""
        more = self._file.read(max(4 * _CHUNK, len(self._text) - self._at))
        if more:
            self._text, self._at, self._first_line = self.rest + more, 0, self.line
        return bool(more)
