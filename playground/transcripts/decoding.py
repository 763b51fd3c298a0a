"""Text to JSON values and to lines, with errors that name the line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from playground.core.errors import InputError
from playground.text.decoding import json_fault
from playground.transcripts.limits import TOO_DEEP

# Files that were joined end to end have byte-order marks in the middle.
_FILLED = re.compile(r"[^\s\ufeff]")
_FILLED_LINE = re.compile(r"[^\s\ufeff][^\r\n]*")
_LATER_OPENING = re.compile(r"\n[ \t]*+[\[{]")
_DECODER = json.JSONDecoder()


def json_values(text: str, first_line: int = 1) -> Iterator[tuple[int, Any]]:
    """Each JSON value that stands in `text`, with the line that it starts on."""
    line, counted, at = first_line, 0, 0
    while filled := _FILLED.search(text, at):
        line += text.count("\n", counted, filled.start())
        counted = filled.start()
        try:
            value, at = _DECODER.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            raise InputError(broken_json(error, first_line)) from None
        except RecursionError:
            raise InputError(TOO_DEEP) from None
        except ValueError:
            raise InputError(f"The JSON that starts at line {line:,} holds too long a number.") from None
        yield line, value


def broken_json(error: json.JSONDecodeError, first_line: int = 1, name: str = "The JSON") -> str:
    """The place, and the fix for what people type that JSON does not allow."""
    before, here = error.doc[max(0, error.pos - 200) : error.pos].rstrip(), error.doc[error.pos :][:2]
    fix = ""
    if error.msg.startswith("Expecting"):
        if here.startswith(("//", "/*", "#")):
            fix = " JSON has no comments, so remove this one."
        elif here.startswith(("]", "}")) and before.endswith(","):
            fix = " Remove the comma after the last item."
        elif here.startswith(("'", "‘", "“", "”")):
            fix = ' JSON takes only straight double quotes: ".'
        elif not before and _LATER_OPENING.search(error.doc, error.pos):
            fix = " Remove any title or other text from above it."
    return f"{name} is broken at {json_fault(error, first_line)}.{fix}"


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
