"""Divides a rendered prompt into messages, markers, and what the template wrote between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from playground.analysis.templates.prompt import Segment, StretchKind
from playground.analysis.templates.template import Template
from playground.analysis.templates.tracing import Placement
from playground.core.message import Message
from playground.core.request import Tool

MARKER_SHAPE = re.compile(
    r"<[|｜][^<>\s]{1,40}>|<[^<>\s]{1,40}\|>|<(?:start|end)_of_turn>|</?s>|<[be]os>|<</?SYS>>|\[/?[A-Z_]{4,24}\]"
)
ROLE_WORD = re.compile(r"\b(?:system|developer|user|human|assistant|model|tool|ipython|observation)\b", re.I)
_CLOSES_A_TURN = re.compile(r"(?<![a-z])(?:end|eo[stm])(?!_header)|^.?/|\|(?:call|return)\||turn\|>", re.I)
_TAG_OR_ADDRESS = re.compile(r"<[^<>]{1,40}>|\b\w{1,40}[.=][\w.]+")
_WORD = re.compile(r"[^\W_]+")


def lay_out(
    text: str,
    places: Sequence[Placement],
    messages: Sequence[Message],
    tools: Sequence[Tool],
    template: Template,
) -> list[Segment]:
    places = _with_whitespace(text, places, messages)
    edges = [0, *(edge for place in places for edge in (place.start, place.stop)), len(text)]
    gaps = list(zip(edges[::2], edges[1::2], strict=True))
    marker = _marker_pattern(template, {text[start:stop] for start, stop in gaps})
    # A long conversation has the same few gaps over and over.
    divide = cache(partial(_divide, marker=marker, tools=tools))
    stretches: list[Segment] = []
    for before, (start, stop), after in zip([None, *places], gaps, [*places, None], strict=True):
        owners = {
            "before": before.piece.message if before else None,
            "after": after.piece.message if after else None,
            "": None,
        }
        parts = divide(text[start:stop], before and before.piece.is_call, after and after.piece.is_call)
        stretches += (
            Segment(start + left, start + right, kind, owners[side]) for left, right, kind, side in parts
        )
        if after:
            own = _split(text, after.start, after.stop, marker, "message", "lookalike")
            stretches += (Segment(*each, after.piece.message) for each in own)
    return stretches


def _with_whitespace(text: str, places: Sequence[Placement], messages: Sequence[Message]) -> list[Placement]:
    """Gives each message the whitespace at its ends, where the template kept that."""
    widened: list[Placement] = []
    for place, ceiling in zip(places, [*(each.start for each in places), len(text)][1:], strict=True):
        said = messages[place.piece.message].text
        if not place.piece.is_call and len(said) != len(place.piece.text):
            lead, _, trailing = said.partition(place.piece.text)
            floor = widened[-1].stop if widened else 0
            start = place.start - (len(lead) if text.endswith(lead, floor, place.start) else 0)
            stop = place.stop + (len(trailing) if text.startswith(trailing, place.stop, ceiling) else 0)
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


def _divide(
    gap: str,
    after_call: bool | None,
    before_call: bool | None,
    marker: re.Pattern[str],
    tools: Sequence[Tool],
) -> list[tuple[int, int, StretchKind, str]]:
    """The parts of the text between two pieces, each with the side whose turn it belongs to.

    Up to the first closing marker it ends the earlier turn, and from the last it opens the next.
    `after_call` is None at the start of the prompt, and `before_call` at its end.
    """
    parts = list(_split(gap, 0, len(gap), marker, "template", "marker"))
    texts = [gap[left:right] for left, right, _ in parts]
    closers = [
        index + 1 + "".join(texts[index + 1 : index + 2]).isspace()
        for index, (_, _, kind) in enumerate(parts)
        if kind == "marker" and _CLOSES_A_TURN.search(texts[index])
    ]
    ends, opens = (closers[0], closers[-1]) if closers else (len(parts) if after_call else 0,) * 2
    divided = []
    for index, (left, right, kind) in enumerate(parts):
        side = "before" if index < ends and after_call is not None else "after" if index >= opens else ""
        in_call = (after_call and side == "before") or (before_call and side == "after" and right == len(gap))
        if kind == "template" and in_call:
            kind = "message"
        elif kind == "template" and (other := _writing(texts[index], tools)):
            kind, side = other, ""
        divided.append((left, right, kind, side))
    return divided


def _writing(text: str, tools: Sequence[Tool]) -> StretchKind | None:
    """What the template wrote, if it is more than role names, tags and addresses such as `to=functions.f`."""
    words = _WORD.findall(ROLE_WORD.sub("", _TAG_OR_ADDRESS.sub("", text)))
    if len(words) <= 2:
        return None
    return "tools" if tools and all(tool.name in text for tool in tools) else "added"
