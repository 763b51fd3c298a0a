"""A Prompt: the one text that a template makes of a message list, divided by who wrote each stretch.

The text is made twice: once as it is, and once with a numbered tag on both ends of everything
that a message says. Where the tags come out is where the message went. This works for any
template and any protocol, and nothing that a user types can pass for a tag.
"""

import re
import secrets
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from os.path import commonprefix
from typing import Literal

from playground.analysis.numbering import AS_LISTED, Numbering
from playground.analysis.templates.template import Template
from playground.core.message import Message, Part, Text, ToolResult
from playground.core.request import Tool

StretchKind = Literal["message", "marker", "lookalike", "template", "added", "tools"]
"""`lookalike` is a message's own text spelled like a marker. `template` is role names and spacing."""
ChangeKind = Literal[
    "refused", "dropped", "added", "merged", "moved", "renamed", "trimmed", "server", "unknown"
]


@dataclass(frozen=True, slots=True)
class Segment:
    start: int
    stop: int
    kind: StretchKind
    message: int | None = None
    """The position of the message whose turn it is part of."""


@dataclass(frozen=True, slots=True)
class TemplateChange:
    kind: ChangeKind
    text: str
    messages: tuple[int, ...] = ()
    """Positions in the request. `text` names them by their numbers in the conversation."""
    lost: bool = False
    """Something that was sent never reaches the model, other than its own earlier reasoning."""


@dataclass(frozen=True, eq=False)
class Prompt:
    template: Template
    messages: tuple[Message, ...]
    text: str = ""
    stretches: tuple[Segment, ...] = ()
    """In order, covering all of the text."""
    changes: tuple[TemplateChange, ...] = ()
    refusal: str = ""
    """Why there is no text."""
    numbering: Numbering = AS_LISTED

    def name(self, positions: Iterable[int]) -> str:
        return self.numbering.name(positions)

    @cached_property
    def extents(self) -> dict[int, tuple[int, int]]:
        """Where each message's turn starts and stops, markers included. A dropped one has no entry."""
        found: dict[int, tuple[int, int]] = {}
        for stretch in self.stretches:
            if stretch.message is not None:
                found[stretch.message] = (found.get(stretch.message, (stretch.start,))[0], stretch.stop)
        return found

    def stretch_at(self, offset: int) -> Segment:
        return self.stretches[max(0, bisect_right(self.stretches, offset, key=lambda each: each.start) - 1)]

    def find(self, message: int, text: str) -> int | None:
        """Where some of a message's words stand in the prompt."""
        found = self.text.find(text, *self.extents[message]) if message in self.extents else -1
        return None if found < 0 else found


# Digits and nothing else, so that a tag survives JSON, a change of case and a check on tool names.
_NONCE = str(10**11 + secrets.randbelow(9 * 10**11))
_TAG = re.compile(rf"{_NONCE}([01])(\d{{7}})")
_LEAD_IN = 24


@dataclass(frozen=True, slots=True)
class TaggedText:
    """A message's text without its outer whitespace, or the name of a tool that it calls."""

    message: int
    text: str
    is_call: bool = False


@dataclass(frozen=True, slots=True)
class Placement:
    piece: TaggedText
    start: int
    stop: int
    whole: bool = True


def tag(messages: Sequence[Message]) -> tuple[list[Message], list[TaggedText]]:
    pieces: list[TaggedText] = []

    def wrap(position: int, text: str, is_call: bool = False) -> str:
        core = text.strip()
        if not core:
            return text
        pieces.append(TaggedText(position, core, is_call))
        number, lead = len(pieces) - 1, len(text) - len(text.lstrip())
        return f"{text[:lead]}{_NONCE}0{number:07}{core}{_NONCE}1{number:07}{text[lead + len(core) :]}"

    tagged = []
    for position, message in enumerate(messages):
        text, result = wrap(position, message.text), message.tool_result
        parts: list[Part] = [part for part in message.parts if part.kind == "provider_state"]
        if result:
            parts.append(ToolResult(result.call_id, text, result.name, result.is_error))
        elif text:
            parts.append(Text(text))
        parts += [replace(call, name=wrap(position, call.name, True)) for call in message.tool_calls]
        tagged.append(Message(message.role, tuple(parts), message.name, id=message.id))
    return tagged, pieces


def trace(text: str, tagged: str, pieces: Sequence[TaggedText]) -> list[Placement]:
    """Where each piece first stands in `text`, in order. A piece that was dropped has no Placement."""
    bare = _TAG.sub("", tagged)
    places = list(_between_tags(tagged, bare, pieces))
    return places if bare == text else list(_carried_over(places, bare, text))


def _between_tags(tagged: str, bare: str, pieces: Sequence[TaggedText]) -> Iterator[Placement]:
    tags = [
        (int(found[2]), found[1] == "0", found.start() - count * len(found[0]))
        for count, found in enumerate(_TAG.finditer(tagged))
    ]
    seen, floor = set(), 0
    for index, (number, opens, at) in enumerate(tags):
        if number in seen or number >= len(pieces):
            continue
        seen.add(number)
        piece = pieces[number]
        following = tags[index + 1] if index + 1 < len(tags) else (-1, True, len(bare))
        if opens and following[:2] == (number, False):
            # Escaping only ever lengthens a text, so a shorter one has had something cut out.
            place = Placement(piece, at, following[2], following[2] - at >= len(piece.text))
        elif opens:
            kept = len(commonprefix([piece.text, bare[at : following[2]]]))  # noqa: RUF071
            place = Placement(piece, at, at + kept, kept == len(piece.text))
        else:
            kept = len(commonprefix([piece.text[::-1], bare[floor:at][::-1]]))  # noqa: RUF071
            # A template may take a text apart and put it together again, as some do with reasoning.
            missing = piece.text[: len(piece.text) - kept].replace("<think>", "").replace("</think>", "")
            place = Placement(piece, at - kept, at, missing.strip() in bare[floor:at])
        floor = place.stop
        yield place


def _carried_over(places: Sequence[Placement], bare: str, text: str) -> Iterator[Placement]:
    """For when the tags changed more than themselves: each piece is sought with what led up to it."""
    cursor = floor = 0
    for place in places:
        said, lead_in = bare[place.start : place.stop], bare[max(floor, place.start - _LEAD_IN) : place.start]
        # Looking only nearby keeps a missing piece from matching a later one, and the search linear.
        reach = cursor + 2 * (place.stop - floor) + 2000 + max(0, len(text) - len(bare))
        for lead in (lead_in, ""):
            if (found := text.find(lead + said, cursor, reach)) >= 0:
                start = found + len(lead)
                cursor, floor = start + len(said), place.stop
                yield replace(place, start=start, stop=cursor)
                break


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
