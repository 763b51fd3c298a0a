"""What is new in a request: the one diff of two, and a body laid out in lines with the new ones marked."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import Literal

from playground.analysis.numbering import AS_LISTED, Numbering
from playground.core.call import Call, HeldRequest
from playground.core.errors import InputError
from playground.core.message import Message
from playground.core.request import PARAMETER_NAMES, Parameters, Request, Tool
from playground.engine import repeats
from playground.text.matching import cut_out
from playground.wire import decode_request

Excerpt = tuple[str, str, str]
"""The text ahead of what differs, what differs, and the text behind it."""

_AROUND = 80
"""Characters of unchanged text that are shown on each side of a change."""


@dataclass(frozen=True, slots=True)
class Change:
    about: Literal["message", "tool", "parameter"]
    place: str
    """Such as "message 3 (user)". A dropped message has the number that it had before."""
    old: Message | None
    new: Message | None
    """A tool's definition, or a parameter's value, stands here as a system message."""

    @property
    def kind(self) -> Literal["added", "dropped", "rewritten"]:
        return "rewritten" if self.old and self.new else "added" if self.new else "dropped"

    @property
    def texts(self) -> list[Excerpt]:
        """Before and after, or the one that there is. Secrets are masked."""
        if self.old and self.new:
            return _around_difference(shown(self.old), shown(self.new))
        return [("", shown(message), "") for message in (self.old, self.new) if message]


def diff(
    before: Request | HeldRequest | None,
    after: Request | HeldRequest,
    shared: int = 0,
    numberings: tuple[Numbering, Numbering] = (AS_LISTED, AS_LISTED),
) -> list[Change]:
    """In the order of the request. The first `shared` messages are known to be alike."""
    earlier = before.messages if before else ()
    if isinstance(after, Request) and after.previous_response_id:  # The provider holds all that came before.
        earlier = ()
    models = [Message.of("system", each.model.name) for each in (before, after) if isinstance(each, Request)]
    is_other_model = len({each.text for each in models}) > 1
    return [
        *([Change("parameter", "model", *models)] if is_other_model else []),
        *_tool_changes(before.tools if before else (), after.tools),
        *message_changes(earlier, after.messages, shared, numberings, is_next=True),
        *_parameter_changes(before.parameters if before else after.parameters, after.parameters),
    ]


def message_changes(
    before: Sequence[Message],
    after: Sequence[Message],
    shared: int = 0,
    numberings: tuple[Numbering, Numbering] = (AS_LISTED, AS_LISTED),
    is_next: bool = False,
) -> Iterator[Change]:
    """A message that moves is dropped in one place and added in another.

    If `after` is the next request, a question asked again is new, even if its first asking was dropped.
    """
    old, new = before[shared:], after[shared:]

    def change(at: int, gone: Message | None, come: Message | None) -> Change:
        role = come.role if come else gone and gone.role
        return Change("message", f"{numberings[bool(come)].name([shared + at])} ({role})", gone, come)

    def are_apart(gone: int, come: int) -> bool:
        places = {numberings[0].listed(shared + gone), numberings[1].listed(shared + come)}
        return is_placed and len(places - {None}) == 2

    was, now = ([f"{each.digest} {each.enabled}" for each in side] for side in (old, new))
    # Where it is known which message of the list each one is, that tells two that read alike apart.
    is_placed = is_next and all(each.positions is not None for each in numberings)
    if is_placed:
        was, now = (
            [f"{key} {numbering.listed(at)}" for at, key in enumerate(keys, shared)]
            for keys, numbering in zip((was, now), numberings, strict=True)
        )
    elif is_next:
        now = [key if again else "" for key, again in zip(now, repeats(now, was), strict=True)]
    for kind, start, stop, first, last in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        for at in range(start, stop):
            if first < last and not are_apart(at, first) and _is_rewrite(old[at], new[first]):
                yield change(first, old[at], new[first])
                first += 1
            else:
                yield change(at, old[at], None)
        yield from (change(at, None, new[at]) for at in range(first, last))


def _is_rewrite(old: Message, new: Message) -> bool:
    """Whether one is a version of the other, and not just another message in the same place."""
    if old.id == new.id:
        return True
    if old.role != new.role:
        return False
    if old.tool_result and new.tool_result:
        return old.tool_result.call_id == new.tool_result.call_id
    if old.tool_calls or new.tool_calls:
        return [each.id for each in old.tool_calls] == [each.id for each in new.tool_calls]
    if old.is_instruction or old.text == new.text:
        return True
    ahead = commonprefix([old.text, new.text])  # noqa: RUF071
    behind = commonprefix([old.text[::-1], new.text[::-1]])  # noqa: RUF071
    return len(ahead) + len(behind) >= max(40, min(len(old.text), len(new.text)) // 2)


def _tool_changes(before: tuple[Tool, ...], after: tuple[Tool, ...]) -> Iterator[Change]:
    old, new = ({tool.name: tool for tool in tools} for tools in (before, after))
    for name in old | new:
        if old.get(name) != new.get(name):
            yield Change(
                "tool", f"the definition of {name}", _definition(old.get(name)), _definition(new.get(name))
            )
    was, now = [name for name in old if name in new], [name for name in new if name in old]
    if was != now:
        orders = [Message.of("system", ", ".join(names)) for names in (was, now)]
        yield Change("tool", "the order of the tools", orders[0], orders[1])


def _definition(tool: Tool | None) -> Message | None:
    return None if tool is None else Message.of("system", f"{tool.description} {tool.parameters}".strip())


def _parameter_changes(before: Parameters, after: Parameters) -> Iterator[Change]:
    def value(parameters: Parameters, name: str) -> Message | None:
        own = getattr(parameters, name)
        return (
            None
            if own == getattr(Parameters(), name)
            else Message.of("system", str(getattr(own, "data", own)))
        )

    for name in PARAMETER_NAMES:
        if getattr(before, name) != getattr(after, name):
            yield Change("parameter", name.replace("_", " "), value(before, name), value(after, name))


def shown(message: Message) -> str:
    """Its text and tool calls, with secrets masked."""
    from playground.analysis.checks.subject import reading_of  # Chat's first screen does not wait for it.

    reading = reading_of(message)
    text = cut_out(reading.text, ((start, stop, "••••••") for start, stop, _ in reading.secrets))
    return text if message.enabled else f"(switched off) {text}"


def _around_difference(one: str, other: str) -> list[Excerpt]:
    """Each text as what stands ahead of the difference, the difference, and what stands behind it."""
    ahead = commonprefix([one, other])  # noqa: RUF071
    if ahead not in (one, other) and " " in ahead:
        ahead = ahead[: ahead.rindex(" ") + 1]
    rests = one[len(ahead) :], other[len(ahead) :]
    behind = commonprefix([rest[::-1] for rest in rests])[::-1]  # noqa: RUF071
    head = ("…" if len(ahead) > _AROUND else "") + ahead[-_AROUND:]
    tail = behind[:_AROUND] + ("…" if len(behind) > _AROUND else "")
    return [(head, rest[: len(rest) - len(behind)], tail) for rest in rests]


def stored_request(call: Call, body: bytes) -> Request:
    """Reads back the bytes that a Call sent."""
    try:
        return decode_request(call.model.protocol, json.loads(body), call.url)
    except (ValueError, RecursionError):
        raise InputError("This request cannot be read as messages. Its bytes are under Payload.") from None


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
