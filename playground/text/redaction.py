"""Taking personal data out of text, JSON and whole messages."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from playground.core.extra import Extra
from playground.core.media import Media
from playground.core.message import Attachment, Message, Part, Text, ToolCall, ToolResult
from playground.text.decoding import is_json
from playground.text.matching import cut_out
from playground.text.personal_data import find_personal_data

_JSON_VALUE = re.compile(r'("(?:[^"\\]++|\\.)*+"|-?\d[\d.eE+-]*+)(\s*+:)?')
Holder = TypeVar("Holder", Message, Text, ToolCall, ToolResult, Media)
_PASSES = 4
_SHORTEST = len("a@b.co")


def redact(text: str) -> str:
    """Puts a stand-in such as [EMAIL] for each piece of personal data. JSON stays valid JSON."""
    return _redact_json(text) if is_json(text) else _redact_text(text)


def redact_message(message: Message) -> Message:
    """The same object if it holds no personal data."""
    # Kept on the message, as its cached properties are, so that the memo lives exactly as long.
    memo = vars(message)
    if "_redacted" not in memo:
        parts = tuple(_redact_parts(message))
        clean = _without_personal_keys(replace(message, parts=parts, name=redact(message.name)))
        memo["_redacted"] = None if clean == message and _extras(clean) == _extras(message) else clean
    return memo["_redacted"] or message


def _extras(message: Message) -> list[Extra | None]:
    """Equality leaves these out."""
    return [getattr(each, "extra", None) for each in (message, *message.parts)]


def _without_personal_keys(holder: Holder) -> Holder:
    """A protocol's other keys are sent too, and some quote text, as a citation does."""
    if holder.extra is None or redact(holder.extra.data) == holder.extra.data:
        return holder
    return replace(holder, extra=replace(holder.extra, data="{}"))


def _redact_parts(message: Message) -> Iterator[Part]:
    for part in message.parts:
        if isinstance(part, Text):
            yield _without_personal_keys(replace(part, text=redact(part.text)))
        elif isinstance(part, ToolCall):
            yield _without_personal_keys(replace(part, arguments=redact(part.arguments)))
        elif isinstance(part, ToolResult):
            yield _without_personal_keys(replace(part, content=redact(part.content)))
        elif isinstance(part, Media):
            yield _without_personal_keys(replace(part, name=redact(part.name)))
        elif isinstance(part, Attachment):
            yield replace(part, name=redact(part.name))
        elif redact(part.data) == part.data:  # Signed provider state cannot be edited, only left out.
            yield part


def _redact_text(text: str, cue: str = "") -> str:
    """`cue` is read as if it stood before the text, as a JSON key stands before its value."""
    if len(text) < _SHORTEST:
        return text
    # Taking one piece out can lay bare the edge of the next.
    for _ in range(_PASSES):
        found = find_personal_data(cue + text)
        cuts = [(max(a - len(cue), 0), b - len(cue), stand_in) for a, b, stand_in in found if b > len(cue)]
        if not cuts:
            break
        text = cut_out(text, cuts)
    return text


def _redact_json(text: str) -> str:
    """Value by value, so that escapes hide nothing, the layout is kept, and a number becomes a string."""
    key = ""

    def clean(found: re.Match[str]) -> str:
        nonlocal key
        written, colon = found[1], found[2] or ""
        value = json.loads(written) if written.startswith('"') else written
        redacted = _redact_text(value, "" if colon else key)
        if colon:
            key = value[-30:].replace("_", " ") + ': "'
        return found[0] if redacted == value else json.dumps(redacted, ensure_ascii=False) + colon

    return _JSON_VALUE.sub(clean, text)
