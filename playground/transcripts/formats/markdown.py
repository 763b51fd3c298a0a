"""Markdown with a heading for each speaker. It is the form that we write, so both ways are here.

<!-- conversation -->
# A title

## User

What is the weather in Oslo?

## Assistant

### Tool call: get_weather (call_1)

```
{"city": "Oslo"}
```
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from playground import wire
from playground.core.conversation import Conversation
from playground.core.message import Message, Part, Role, Text, ToolCall, ToolResult
from playground.transcripts.decoding import unix_lines
from playground.transcripts.fields import SPEAKERS, read_role
from playground.transcripts.format import Candidate, Found, TextFormat
from playground.transcripts.preamble import read_preamble
from playground.transcripts.transcript import Transcript

_START = "<!-- conversation -->"
_NAMES = "|".join([*SPEAKERS, "you", "me", "model"])
_SPEAKER = rf"[ ]+(?:\*\*)?({_NAMES})(?:\*\*)?(?: \((.*)\))?[:：]?[ \t]*$"
_ANY_HEADING = re.compile(rf"^(#{{1,6}}){_SPEAKER}", re.IGNORECASE | re.MULTILINE)
_CALL = re.compile(r"^### Tool call: (.*?)(?: \(([^()\n]*)\))?$", re.MULTILINE)
# A message's line that would read as one of ours gains a backslash, which Markdown does not show.
_OURS = rf"(?=\\*+(?:##{_SPEAKER}|### Tool call: |{_START}))"
_TO_ESCAPE = re.compile(rf"^{_OURS}", re.IGNORECASE | re.MULTILINE)
_ESCAPED = re.compile(rf"^\\{_OURS}", re.IGNORECASE | re.MULTILINE)


def write(title: str, messages: Iterable[Message]) -> str:
    blocks = [f"{_START}\n# {_one_line(title)}"]
    for message in messages:
        result = message.tool_result
        blocks.append(f"## {message.role.capitalize()}{_aside(result.call_id if result else message.name)}")
        blocks.append(_fenced(message.text) if result else _escaped(message.text))
        for call in message.tool_calls:
            blocks += [f"### Tool call: {_one_line(call.name)}{_aside(call.id)}", _fenced(call.arguments)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _aside(text: str) -> str:
    return f" ({_one_line(text)})" if text else ""


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(r"\\", unix_lines(text))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{_escaped(text)}\n{fence}"


def _recognises(line: str) -> bool:
    return line.rstrip() == _START or bool(_ANY_HEADING.match(line))


def _read(text: str) -> Iterator[Found]:
    text = unix_lines(text)
    before, *sections = re.split(rf"^{_START}[ \t]*$", text, flags=re.MULTILINE)
    # Only headings of the first one's level are speakers: a reply may have a "### System" of its own.
    first = _ANY_HEADING.search(text)
    level = first[1] if first and not sections else "##"
    heading = re.compile(rf"^{level}{_SPEAKER}", re.IGNORECASE | re.MULTILINE)
    for section in [before, *sections] if heading.search(before) or not sections else sections:
        preamble, *pieces = heading.split(section)
        title, remarks = read_preamble(preamble)
        yield from remarks
        yield Candidate("markdown", partial(_transcript, pieces), title)


def _transcript(pieces: list[str]) -> Transcript:
    messages = (
        _message(read_role(speaker, "A heading"), aside or "", body)
        for speaker, aside, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    )
    return Transcript("", Conversation(wire.linked(list(messages))))


def _message(role: Role, aside: str, body: str) -> Message:
    if role == "tool":
        return Message(role, (ToolResult(aside, _unfenced(body)),))
    text, *calls = _CALL.split(body)
    said = _ESCAPED.sub("", text.strip("\n"))
    parts: list[Part] = [Text(said)] if said or not calls else []
    parts += [
        ToolCall(call_id or "", name, _unfenced(arguments))
        for name, call_id, arguments in zip(calls[::3], calls[1::3], calls[2::3], strict=True)
    ]
    return Message(role, tuple(parts), aside)


def _unfenced(body: str) -> str:
    lines = body.strip("\n").split("\n")
    fenced = len(lines) > 1 and lines[0].startswith("```") and lines[-1].startswith("```")
    return _ESCAPED.sub("", "\n".join(lines[1:-1] if fenced else lines))


FORMAT = TextFormat("markdown", "Markdown", _recognises, _read)
