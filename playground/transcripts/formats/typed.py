"""Typed text: a message starts at "User:", "**Assistant:**" or the like, and runs to the next."""

import re

from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.transcripts.decoding import unix_lines
from playground.transcripts.fields import SPEAKERS, find_role, read_times
from playground.transcripts.transcript import Candidate, Found, TextFormat, Transcript
from playground.transcripts.typed_text import Label, fenced_lines, find_speakers, read_preamble

_LABEL = re.compile(
    r"""(?P<indent>[ \t]*+)
    (?:(?P<bullet>[-*+•>])[ ]++|(?P<number>\(?\d{1,6}[.)])[ ]++)?
    (?:(?:[\[(](?P<time>(?=[^\])]{0,30}\d)[^\])]{1,40})[\])]
        |(?P<bare>(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:,?[ ]|T))?\d\d?:\d\d[\d:.,+Z-]*+(?:[ ]?[ap]m\b)?))
        [ \t]*+(?:[-–|][ ]++)?)?
    (?:\#{1,6}[ ]++)?
    (?P<bold>\*\*|__)?
    [\[【]?(?P<name>[^\W\d_][\w./-]{0,40}+(?:[ ][\w./-]{1,20}+){0,3}?)[\]】]?(?:[ ]said)?
    (?:[ ]?[(\[](?P<aside>[^)\]]{1,40})[)\]])?
    (?(bold)(?:(?P=bold)[ ]?[:：]|[ ]?[:：](?P=bold))|[ ]?[:：])(?!//)""",
    re.IGNORECASE | re.VERBOSE,
)
_CLOCK = re.compile(r"\d:\d\d")
_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")
"""As in a chat that was logged from a terminal."""
_SLASH = re.compile(rf" / (?=(?:{'|'.join(SPEAKERS)})[:：])", re.IGNORECASE)


def _read(text: str) -> list[Found] | None:
    text = _COLOUR.sub("", unix_lines(text)).rstrip()
    lines = text.split("\n") if "\n" in text.lstrip() else _SLASH.split(text.lstrip())
    found = _labelled_lines(lines)
    speakers, cautions = find_speakers([_label(number, found, lines) for number in found])
    if not speakers or (len(speakers) == 1 and speakers[0].key not in SPEAKERS):
        return None  # Only a title, such as "Customer: Acme" above a table.
    title, remarks = read_preamble("\n".join(lines[: speakers[0].line]))
    times, untimed = read_times([(f"Line {each.line + 1:,}", _time(found[each.line])) for each in speakers])
    messages = []
    ends = [*(speaker.line for speaker in speakers[1:]), len(lines)]
    for speaker, end, at in zip(speakers, ends, times, strict=True):
        label = found[speaker.line]
        rest = (line.removeprefix(label["indent"]) for line in lines[speaker.line + 1 : end])
        said = "\n".join([lines[speaker.line][label.end() :].lstrip(), *rest]).lstrip("\n").rstrip()
        messages.append(Message.of(speaker.role or "user", said, at=at))
    # A prompt written for a completion ends on a bare "Assistant:", which is a cue and not a message.
    if not messages[-1].text:
        messages.pop()
    transcript = Transcript("", Conversation(messages))
    return [*remarks, *cautions, *untimed, Candidate("text", lambda: transcript, title)]


def _name(label: re.Match[str]) -> str:
    """What stands in brackets is part of the name, unless it is a time or a model."""
    name, aside = label["name"].removesuffix("说"), label["aside"]
    return f"{name} ({aside})" if aside and not _CLOCK.search(aside) and not find_role(aside) else name


def _time(label: re.Match[str]) -> str:
    written = (label[group] or "" for group in ("time", "bare", "aside"))
    return next(
        (each for each in written if _CLOCK.search(each) or (len(each) > 7 and each[0].isdigit())), ""
    )


def _label(number: int, found: dict[int, re.Match[str]], lines: list[str]) -> Label:
    name = _name(found[number])
    introduced = number > 0 and lines[number - 1].rstrip().endswith((":", "："))
    beside_a_field = any(at in found and not find_role(_name(found[at])) for at in (number - 1, number + 1))
    return Label(number, name, find_role(name), introduced or beside_a_field)


def _labelled_lines(lines: list[str]) -> dict[int, re.Match[str]]:
    """Code, indented lines and the items of a list are part of the message above."""
    found = {number: label for number, line in enumerate(lines) if (label := _LABEL.match(line))}
    # A fence may open on a label's line, but cannot close there.
    code = fenced_lines(
        f"{line[found[number].end() :]}." if number in found else line for number, line in enumerate(lines)
    )
    found = {number: label for number, label in found.items() if number not in code}
    known = [label for label in found.values() if find_role(_name(label))]
    if not known:
        return {}
    first = next((label for label in known if _name(label).lower() in SPEAKERS), known[0])
    first = first if _marker(known[0]) and not _marker(first) else known[0]
    known = [label for label in known if _marker(label) == _marker(first)]
    # A selection often starts at the first word, and so loses the first line's indent.
    margin = min(map(_indent, known[1:]), default=0)
    # A stray space or two is forgiven, but not before a lower-case word, which is likelier a YAML key.
    return {
        number: label
        for number, label in found.items()
        if _marker(label) == _marker(first)
        and (
            label is first
            or (_indent(label) <= _indent(first) if label["name"].islower() else _indent(label) < margin + 4)
        )
    }


def _marker(label: re.Match[str]) -> str:
    return label["bullet"] or ("1." if label["number"] else "")


def _indent(label: re.Match[str]) -> int:
    return len(label["indent"].expandtabs(4))


def _recognises(line: str) -> bool:
    label = _LABEL.match(_COLOUR.sub("", line))
    return bool(label and find_role(_name(label)))


FORMAT = TextFormat("text", "Typed text", _recognises, _read)
