"""Bytes to text, and text to JSON, with errors that name the line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from playground.core.errors import InputError
from playground.lab.transcripts.limits import TOO_DEEP

# Files that were joined end to end have byte-order marks in the middle.
_FILLED = re.compile(r"[^\s\ufeff]")
_FILLED_LINE = re.compile(r"[^\s\ufeff][^\r\n]*")
_DECODER = json.JSONDecoder()
_PLAINER = {
    "Invalid control character at": "a string lacks its closing quote, or holds a raw line break or tab",
    "Unterminated string starting at": "a string is never closed",
}


def decode_text(data: bytes) -> str:
    """Reads UTF-8, UTF-16 or UTF-32. Older encodings cannot be told apart safely, so they are refused."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line:,} is not UTF-8 text. If this is a text file, save it with the UTF-8 encoding "
            '("CSV UTF-8" in a spreadsheet).'
        ) from None


def json_values(text: str, first_line: int = 1) -> Iterator[tuple[int, Any]]:
    """Each JSON value that stands in `text`, with the line that it starts on."""
    line, counted, at = first_line, 0, 0
    while filled := _FILLED.search(text, at):
        line += text.count("\n", counted, filled.start())
        counted = filled.start()
        try:
            value, at = _DECODER.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            place = f"line {first_line + error.lineno - 1:,}, column {error.colno:,}"
            cause = _PLAINER.get(error.msg, error.msg.lower())
            raise InputError(f"The JSON is broken at {place}: {cause}.") from None
        except RecursionError:
            raise InputError(TOO_DEEP) from None
        except ValueError:
            raise InputError(f"The JSON that starts at line {line:,} holds too long a number.") from None
        yield line, value


def json_value(text: str, first_line: int = 1) -> Any:
    """The one JSON value that `text` is."""
    values = [value for _, value in json_values(text, first_line)]
    if len(values) != 1:
        raise InputError(f"Expected one JSON value at line {first_line:,}, and found {len(values)}.")
    return values[0]


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers. Only CR and LF end one, as in JSONL."""
    line, counted = 1, 0
    for found in _FILLED_LINE.finditer(text):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        yield line, found[0]


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
