"""Finds where each message lands in a text that was made from messages, without knowing how.

The text is made twice: once as it is, and once with a numbered tag on both ends of everything
that a message says. Where the tags come out is where the message went. This works for any
template and any protocol, and nothing that a user types can pass for a tag.
"""

import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from os.path import commonprefix

from playground.core.message import Message, Part, Text, ToolResult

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
