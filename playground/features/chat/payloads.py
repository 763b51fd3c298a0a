"""Lays a request body out in lines without changing a byte, and compares two bodies."""

import collections
import json
from dataclasses import dataclass

_decoder = json.JSONDecoder()


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    """Joined, a body's lines are the body."""
    entry: str = ""
    """The JSON of the message, tool or field on this line, without the punctuation around it."""
    in_list: str = ""
    """The name of the list that the entry belongs to, if any."""


@dataclass(frozen=True, slots=True)
class Difference:
    added: tuple[str, ...]
    removed: tuple[str, ...]
    kept: int
    """Messages and tools that both bodies hold."""
    reordered: bool


def lines_of(body: bytes) -> list[Line]:
    """One line for each top-level field, and for each entry of a list. `body` is our own compact JSON."""
    text, lines, start, at = body.decode(), [], 0, 1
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
    return lines or [Line(text)]


def newness(lines: list[Line], before: list[Line]) -> list[bool]:
    """For each line, whether the body before did not hold it."""
    seen = collections.Counter(line.entry for line in before)
    # A stored transcript is never sent again, so what follows it is new even if it repeats a message.
    continues = any(line.entry.startswith('"previous_response_id":') for line in lines)
    flags = []
    for line in lines:
        is_addition = continues and line.in_list == "input"
        flags.append(is_addition or (bool(line.entry) and seen[line.entry] <= 0))
        seen[line.entry] -= 1
    return flags


def difference(before: list[Line], after: list[Line]) -> Difference:
    def sort(lines: list[Line], other: list[Line]) -> tuple[tuple[str, ...], list[str]]:
        marked = list(zip(lines, newness(lines, other), strict=True))
        only_here = tuple(line.entry for line, new in marked if new)
        return only_here, [line.entry for line, new in marked if line.in_list and not new]

    (added, kept), (removed, was) = sort(after, before), sort(before, after)
    return Difference(added, removed, len(kept), reordered=not (added or removed) and kept != was)
