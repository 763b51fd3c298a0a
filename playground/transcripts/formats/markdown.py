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
from itertools import pairwise

from markdown_it import MarkdownIt

from playground import wire
from playground.core.conversation import Conversation
from playground.core.errors import Notice
from playground.core.message import Message, Part, Role, Text, ToolCall, ToolResult
from playground.transcripts.decoding import unix_lines
from playground.transcripts.fields import MODEL_NAME, SPEAKERS, read_role
from playground.transcripts.transcript import Candidate, Found, TextFormat, Transcript
from playground.transcripts.typed_text import fenced_lines, read_preamble

_START = "<!-- conversation -->"
_NAMES = "|".join([*SPEAKERS, "you", "me", "model"])
_OTHER_NAMES = f"customer|client|agent|{MODEL_NAME}"
"""Speakers in other people's files. In ours, such a heading is part of a message."""
_SPEAKER = rf"[ ]+(?:\*\*)?({_NAMES})(?:\*\*)?(?: \((.*)\))?[:：]?[ \t]*$"
_ANY_SPEAKER = _SPEAKER.replace(_NAMES, f"{_NAMES}|{_OTHER_NAMES}")
_ANY_HEADING = re.compile(rf"(#{{1,6}}){_ANY_SPEAKER}", re.IGNORECASE)
_CALL = re.compile(r"^### Tool call: (.*?)(?: \(([^()\n]*)\))?$", re.MULTILINE)
# A message's line that would read as one of ours gains a backslash, which Markdown does not show.
_OURS = rf"(?=\\*+(?:##{_SPEAKER}|### Tool call: |{_START}))"
_TO_ESCAPE = re.compile(rf"^{_OURS}", re.IGNORECASE | re.MULTILINE)
_ESCAPED = re.compile(rf"^\\{_OURS}", re.IGNORECASE | re.MULTILINE)
_VERBATIM = "verbatim"
"""Marks the fence around a message that would not stay text, or not end, if it stood bare."""
_WHOLLY_VERBATIM = re.compile(rf"(`{{3,}}){_VERBATIM}\n(.*)\n\1", re.DOTALL)
_MARKDOWN = MarkdownIt()


def write(title: str, messages: Iterable[Message]) -> str:
    blocks = [f"{_START}\n# {_one_line(title)}"]
    for message in messages:
        result = message.tool_result
        blocks.append(f"## {message.role.capitalize()}{_aside(result.call_id if result else message.name)}")
        blocks.append(_fenced(message.text) if result else _contained(message.text))
        for call in message.tool_calls:
            blocks += [f"### Tool call: {_one_line(call.name)}{_aside(call.id)}", _fenced(call.arguments)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _one_line(text: str) -> str:
    return re.sub(r"[\\<\[]", r"\\\g<0>", " ".join(text.split()))


def _unescaped(line: str) -> str:
    return re.sub(r"\\([\\<\[])", r"\1", line)


def _contained(text: str) -> str:
    """HTML and images would be live, a link's definition unseen, and an open fence would run on."""
    bare = _escaped(text)
    if not re.search(r"<|!\[|\]:|```|~~~", bare):
        return bare
    defined: dict[str, object] = {}
    blocks = _MARKDOWN.parse(f"{bare}\n\n# end", defined)
    kinds = {token.type for block in blocks for token in (block, *(block.children or ()))}
    live = defined or kinds & {"html_block", "html_inline", "image"} or blocks[-1].type != "heading_close"
    return _fenced(text, _VERBATIM) if live or _WHOLLY_VERBATIM.fullmatch(bare.strip("\n")) else bare


def _aside(text: str) -> str:
    return f" ({_one_line(text)})" if text else ""


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(r"\\", unix_lines(text))


def _fenced(text: str, info: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{info}\n{_escaped(text)}\n{fence}"


def _recognises(line: str) -> bool:
    return line.rstrip() == _START or bool(_ANY_HEADING.match(line))


def _read(text: str) -> Iterator[Found]:
    text = unix_lines(text)
    before, *sections = re.split(rf"^{_START}[ \t]*$", text, flags=re.MULTILINE)
    if not sections or any(map(_ANY_HEADING.match, before.split("\n"))):
        yield from _section(before, ours=False)
    for section in sections:
        yield from _section(section, ours=True)


def _section(text: str, ours: bool) -> Iterator[Found]:
    lines = text.split("\n")
    code = set() if ours else fenced_lines(lines)  # We escape a message's headings, in code or not.
    marked = {at: line for at, line in enumerate(lines) if line.startswith("#") and at not in code}
    named = [found for line in marked.values() if (found := _ANY_HEADING.match(line))]
    # Only headings of the first one's level are speakers: a reply may have a "### System" of its own.
    level = "##" if ours or not named else named[0][1]
    plainly = {SPEAKERS.get(found[2].lower()) for found in named if found[1] == level}
    speaker = _SPEAKER if ours or plainly >= {"user", "assistant"} else _ANY_SPEAKER
    heading = re.compile(f"{level}{speaker}", re.IGNORECASE)
    starts = {at: found for at, line in marked.items() if (found := heading.match(line))}
    title, remarks = read_preamble("\n".join(lines[: min(starts, default=len(lines))]))
    yield from remarks
    messages = []
    for at, end in pairwise([*starts, len(lines)]):
        role = read_role(starts[at][1], "A heading")
        messages.append(_message(role, _unescaped(starts[at][2] or ""), "\n".join(lines[at + 1 : end])))
        unanswered = not ours and role == "user" and (end not in starts or starts[end][1] == starts[at][1])
        others = (n for n in range(at + 1, end) if marked.get(n, "").startswith(f"{level} "))
        if unanswered and (other := next(others, None)):
            yield Notice(
                f"Line {other + 1:,}: {lines[other][:40]!r} was kept as text. "
                f'If it is the assistant, write "{level} Assistant".'
            )
    yield Candidate("markdown", partial(_transcript, messages), _unescaped(title))


def _transcript(messages: list[Message]) -> Transcript:
    return Transcript("", Conversation(wire.linked(messages)))


def _message(role: Role, aside: str, body: str) -> Message:
    if role == "tool":
        return Message(role, (ToolResult(aside, _unfenced(body)),))
    text, *calls = _CALL.split(body)
    verbatim = _WHOLLY_VERBATIM.fullmatch(text := text.strip("\n"))
    said = _ESCAPED.sub("", verbatim[2] if verbatim else text)
    parts: list[Part] = [Text(said)] if said or not calls else []
    parts += [
        ToolCall(_unescaped(call_id or ""), _unescaped(name), _unfenced(arguments))
        for name, call_id, arguments in zip(calls[::3], calls[1::3], calls[2::3], strict=True)
    ]
    return Message(role, tuple(parts), aside)


def _unfenced(body: str) -> str:
    lines = body.strip("\n").split("\n")
    fenced = len(lines) > 1 and lines[0].startswith("```") and lines[-1].startswith("```")
    return _ESCAPED.sub("", "\n".join(lines[1:-1] if fenced else lines))


FORMAT = TextFormat("markdown", "Markdown", _recognises, _read)
