"""Typed text: a message starts at "User:", "**Assistant:**" or the like, and runs to the next."""

import re
from typing import NamedTuple

from playground.core.conversation import Conversation
from playground.core.message import Message, Role
from playground.transcripts.decoding import unix_lines
from playground.transcripts.fields import LOOSE_SPEAKERS, SPEAKERS, read_role, read_time
from playground.transcripts.format import Candidate, Found, TextFormat
from playground.transcripts.preamble import read_preamble
from playground.transcripts.transcript import Transcript

_NAMES = "|".join([*SPEAKERS, *LOOSE_SPEAKERS])
_LABEL = re.compile(
    rf"""(?P<indent>[ \t]*+)
    (?:\[(?P<time>\d[^\]]{{0,40}})\][ ]*+)?
    (?:\#{{1,6}}[ ]++)?
    (?P<bold>\*\*|__)?
    [\[【]?(?P<name>{_NAMES})[\]】]?(?:[ ]said|说)?
    (?:[ ]?[(\[](?P<later>(?=[^)\]]{{0,30}}\d:\d\d)\d[^)\]]{{0,40}})[)\]])?
    (?(bold)(?:(?P=bold)[ ]?[:：]|[ ]?[:：](?P=bold))|[ ]?[:：])""",
    re.IGNORECASE | re.VERBOSE,
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")
"""As in a chat that was logged from a terminal."""
_SLASH = re.compile(rf" / (?=(?:{'|'.join(SPEAKERS)})[:：])", re.IGNORECASE)


class _Label(NamedTuple):
    line: int
    role: Role
    loose: bool
    found: re.Match[str]


def _read(text: str) -> list[Found] | None:
    text = _COLOUR.sub("", unix_lines(text)).rstrip()
    lines = text.split("\n") if "\n" in text.lstrip() else _SLASH.split(text.lstrip())
    labels = _speakers(lines)
    if not labels or (len(labels) == 1 and labels[0].loose):
        return None  # Only a title, such as "Customer: Acme" above a table.
    title, remarks = read_preamble("\n".join(lines[: labels[0].line]))
    messages = []
    for label, end in zip(labels, [*(label.line for label in labels[1:]), len(lines)], strict=True):
        indent = label.found["indent"]
        rest = (line.removeprefix(indent) for line in lines[label.line + 1 : end])
        said = "\n".join([lines[label.line][label.found.end() :], *rest]).strip()
        at = read_time(label.found["time"] or label.found["later"])
        messages.append(Message.of(label.role, said, at=at))
    # A prompt written for a completion ends on a bare "Assistant:", which is a cue and not a message.
    if messages and not messages[-1].text:
        messages.pop()
    return [*remarks, Candidate("text", lambda: Transcript("", Conversation(messages)), title)]


def _speakers(lines: list[str]) -> list[_Label]:
    """The labels that start a message. Code, and indented lines, are part of the message above."""
    code = _fenced_lines(lines)
    labels = [
        _Label(number, read_role(found["name"], "A line"), found["name"].lower() not in SPEAKERS, found)
        for number, line in enumerate(lines)
        if number not in code and (found := _LABEL.match(line))
    ]
    labels = _at_the_margin(labels)
    # Beside "Assistant:", a line such as "Model: gpt-4o" or "A: the first option" is only text.
    # So is "Answer:" beside "Agent:", if that came first.
    plainly_named = {label.role for label in labels if not label.loose}
    first_name = {label.role: label.found["name"].lower() for label in reversed(labels)}
    return [
        label
        for label in labels
        if not label.loose
        or (
            label.role not in {*plainly_named, "tool"}
            and label.found["name"].lower() == first_name[label.role]
        )
    ]


def _at_the_margin(labels: list[_Label]) -> list[_Label]:
    """A stray space or two is forgiven, but not before a lower-case word, which is likelier a YAML key."""
    indents = [len(label.found["indent"].expandtabs(4)) for label in labels]
    # A selection often starts at the first word, and so loses the first line's indent.
    margin = min(indents[1:], default=0)
    return [
        label
        for label, indent in zip(labels, indents, strict=True)
        if label is labels[0]
        or (indent <= indents[0] if label.found["name"].islower() else indent < margin + 4)
    ]


def _fenced_lines(lines: list[str]) -> set[int]:
    """A fence that is never closed holds nothing, or one stray mark would swallow every later message."""
    inside: set[int] = set()
    opened = None
    for number, line in enumerate(lines):
        if "```" not in line:
            continue
        label = _LABEL.match(line)
        mark = line[label.end() if label else 0 :].strip()
        if opened is not None and not label and not mark.strip("`"):
            inside.update(range(opened + 1, number))
            opened = None
        elif mark.startswith("```") and "`" not in mark.lstrip("`"):
            opened = number
    return inside


FORMAT = TextFormat("text", "Typed text", lambda line: bool(_LABEL.match(_COLOUR.sub("", line))), _read)
