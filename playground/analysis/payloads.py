"""Lays a request body out in lines without changing a byte, and marks those that are new."""

import json
import re
from dataclasses import dataclass

from playground.engine import repeats

_decoder = json.JSONDecoder()
_MESSAGE_LISTS = ("messages", "input", "contents")
_BASE64 = re.compile(r"""(;base64,|"data": ?")([A-Za-z0-9+/]{80,}+={0,2})(?=")""")


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    """Joined, a body's lines are the body."""
    entry: str = ""
    """The JSON of the message, tool or field on this line, without the punctuation around it."""
    in_list: str = ""
    """The name of the list that the entry belongs to, if any."""


def lines_of(body: bytes) -> list[Line]:
    """One line for each top-level field, and for each entry of a list.

    A stored body may be any bytes. One that is not compact JSON, as ours are, is a single line.
    """
    text = body.decode(errors="replace")
    try:
        lines = _split(text)
    except (ValueError, IndexError, RecursionError):
        lines = []
    return lines if sum(len(line.text) for line in lines) == len(text) and lines else [Line(text)]


def _split(text: str) -> list[Line]:
    lines, start, at = [], 0, 1
    while text[at] == '"':
        field = at
        name, at = _decoder.raw_decode(text, at)
        at += 1
        if text.startswith("[", at) and not text.startswith("[]", at):
            at += 1
            lines.append(Line(text[start:at]))
            while text[at] != "]":
                start, end = at, _decoder.raw_decode(text, at)[1]
                at = end + (text[end] == ",")
                lines.append(Line(text[start:at], text[start:end], in_list=name))
            start, entry, at = at, "", at + 1
        else:
            at = _decoder.raw_decode(text, at)[1]
            entry = text[field:at]
        at += text[at] == ","
        last = text[at] == "}"
        lines.append(Line(text[start : len(text) if last else at], entry))
        start = at
    return lines


def fold_base64(text: str) -> str:
    """For the screen only: the data of each image or file is cut to its opening and its length."""
    return _BASE64.sub(lambda found: f"{found[1]}{found[2][:16]}… ({len(found[2]):,} characters)", text)


def newest(lines: list[Line], new: list[bool]) -> int:
    """The line to open on: the last new message, else the last new entry, else the last message."""
    return max(
        range(len(lines)),
        key=lambda at: (new[at] and bool(lines[at].in_list), lines[at].in_list in _MESSAGE_LISTS, at),
    )


def newness(lines: list[Line], before: list[Line]) -> list[bool]:
    """For each line, whether the body before did not hold it."""
    held = {(line.in_list, line.entry) for line in before}
    said, earlier = (
        [line.entry for line in side if line.in_list in _MESSAGE_LISTS] for side in (lines, before)
    )
    # A stored transcript is never sent again, so what follows it is new even if it repeats a message.
    continues = any(line.entry.startswith('"previous_response_id":') for line in lines)
    again = iter(repeats(said, [] if continues else earlier))
    return [
        not next(again)
        if line.in_list in _MESSAGE_LISTS
        else bool(line.entry) and (line.in_list, line.entry) not in held
        for line in lines
    ]
