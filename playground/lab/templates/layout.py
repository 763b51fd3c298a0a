"""Divides a rendered prompt into messages, markers, and what the template wrote between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from playground.core.message import Message
from playground.core.request import Tool
from playground.lab.templates.prompt import Stretch, StretchKind
from playground.lab.templates.template import Template
from playground.lab.templates.tracing import Place

MARKER_SHAPE = re.compile(
    r"<[|｜][^<>\s]{1,40}>|<[^<>\s]{1,40}\|>|<(?:start|end)_of_turn>|</?s>|<[be]os>|<</?SYS>>|\[/?[A-Z_]{4,24}\]"
)
ROLE_WORD = re.compile(r"\b(?:system|developer|user|human|assistant|model|tool|ipython|observation)\b", re.I)
_CLOSES_A_TURN = re.compile(r"(?<![a-z])(?:end|eo[stm])(?!_header)|^.?/|\|(?:call|return)\||turn\|>", re.I)
_WORD = re.compile(r"[^\W_]+")


def lay_out(
    text: str, places: Sequence[Place], messages: Sequence[Message], tools: Sequence[Tool], template: Template
) -> list[Stretch]:
    places = _with_whitespace(text, places, messages)
    edges = [0, *(edge for place in places for edge in (place.start, place.stop)), len(text)]
    gaps = list(zip(edges[::2], edges[1::2], strict=True))
    marker = _marker_pattern(template, {text[start:stop] for start, stop in gaps})
    stretches: list[Stretch] = []
    for before, (start, stop), after in zip([None, *places], gaps, [*places, None], strict=True):
        stretches += _gap(text, start, stop, marker, before, after, tools)
        if after:
            own = _split(text, after.start, after.stop, marker, "message", "lookalike")
            stretches += (Stretch(*each, after.piece.message) for each in own)
    return stretches


def _with_whitespace(text: str, places: Sequence[Place], messages: Sequence[Message]) -> list[Place]:
    """Gives each message the whitespace at its ends, where the template kept that."""
    widened: list[Place] = []
    for place, ceiling in zip(places, [*(each.start for each in places), len(text)][1:], strict=True):
        said = messages[place.piece.message].text
        if not place.piece.is_call and len(said) != len(place.piece.text):
            lead, _, trail = said.partition(place.piece.text)
            floor = widened[-1].stop if widened else 0
            start = place.start - len(lead) * text.endswith(lead, floor, place.start)
            stop = place.stop + len(trail) * text.startswith(trail, place.stop, ceiling)
            place = replace(place, start=start, stop=stop)
        widened.append(place)
    return widened


def _marker_pattern(template: Template, gaps: set[str]) -> re.Pattern[str]:
    shaped = (found for text in (template.source, *gaps) for found in MARKER_SHAPE.findall(text))
    markers = sorted({*template.markers, *shaped} - {""}, key=len, reverse=True)
    return re.compile("|".join(map(re.escape, markers)) or "(?!)")


def _split(
    text: str, start: int, stop: int, marker: re.Pattern[str], plain: StretchKind, marked: StretchKind
) -> Iterator[tuple[int, int, StretchKind]]:
    for found in marker.finditer(text, start, stop):
        if start < found.start():
            yield start, found.start(), plain
        yield found.start(), found.end(), marked
        start = found.end()
    if start < stop:
        yield start, stop, plain


def _gap(
    text: str,
    start: int,
    stop: int,
    marker: re.Pattern[str],
    before: Place | None,
    after: Place | None,
    tools: Sequence[Tool],
) -> Iterator[Stretch]:
    """Up to the first closing marker a gap ends the earlier turn; from the last it opens the next."""
    parts = list(_split(text, start, stop, marker, "template", "marker"))
    closers = [
        index + 1 + (index + 1 < len(parts) and text[parts[index + 1][0] : parts[index + 1][1]].isspace())
        for index, (left, right, kind) in enumerate(parts)
        if kind == "marker" and _CLOSES_A_TURN.search(text[left:right])
    ]
    in_call = bool(before and before.piece.is_call)
    if closers:
        ends, opens = closers[0] if before else 0, closers[-1]
    else:
        ends = opens = len(parts) if in_call else 0
    for index, (left, right, kind) in enumerate(parts):
        owner = before if index < ends else after if index >= opens else None
        if kind == "template" and owner and owner.piece.is_call and (owner is before or right == stop):
            kind = "message"
        elif kind == "template" and right - left > 12:
            written = text[left:right]
            if tools and all(tool.name in written for tool in tools) and " to=" not in written:
                kind, owner = "tools", None
            elif len(_WORD.findall(ROLE_WORD.sub("", re.sub(r"<[^<>]{1,40}>|\S+[.=]\S+", "", written)))) > 2:
                kind, owner = "added", None
        yield Stretch(left, right, kind, owner.piece.message if owner else None)
