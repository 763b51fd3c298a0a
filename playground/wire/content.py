"""Content parts, which OpenAI's two protocols and Anthropic's write almost alike."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from playground.core.errors import InputError
from playground.core.extra import Extra
from playground.core.media import Media
from playground.core.message import Attachment, Message, Part, ProviderBlock, ProviderState, Text, ToolResult
from playground.core.model import ProtocolName
from playground.text.loose_json import Fields, Json, compact
from playground.wire.extras import IMPORTED, as_json, leftover, merged
from playground.wire.media import read_media

BLOCK = "block"
"""Marks text that was written as a list of parts."""
DOCUMENT, REFUSAL = "document", "refusal"
_MEDIA = ("image", "audio", "video", "file", "document")
_REASONING = ("thinking", "redacted_thinking", "reasoning")


def content_part(part: Fields, protocol: ProtocolName) -> Part:
    kind = part.word("type", "text")
    if kind in ("text", "input_text", "output_text"):
        return Text(part.text("text", None), leftover(protocol, part, "type text", BLOCK))
    if kind == REFUSAL:
        return Text(part.text(REFUSAL, None), leftover(protocol, part, "type refusal", REFUSAL))
    if kind in _REASONING:
        return state_of(protocol, part.raw, part.place)
    source = part.get("source") if isinstance(part.get("source"), dict) else {}
    if kind == DOCUMENT and source.get("type") == "text":
        known = "type source.type source.media_type source.data"
        return Text(part.child("source").text("data"), leftover(protocol, part, known, DOCUMENT))
    media = next((media for media in _MEDIA if media in kind.split("_")), None)
    if media and source.get("type") != "content":
        return read_media(part, media, protocol)
    if part.raw.keys() <= {"type", "text"} and "text" in part:  # More likely a typo than a new kind.
        raise part.wrong("type", "text, or a kind of image, audio or file")
    return block_of(protocol, kind, part)


def block_of(protocol: ProtocolName, name: str, block: Fields) -> ProviderBlock:
    return ProviderBlock(protocol, name[:60], as_json(block.raw, block.place))


def state_of(protocol: ProtocolName, data: Json, place: str) -> ProviderState:
    return ProviderState(protocol, as_json(data, place), IMPORTED)


def content_parts(holder: Fields, protocol: ProtocolName, name: str = "content") -> list[Part]:
    """Reads a field that is text, a list of parts, or absent."""
    content = holder.get(name)
    if content is None or isinstance(content, str):
        return [] if content is None else [Text(content)]
    if not isinstance(content, list):
        raise holder.wrong(name, "text or a list of parts")
    return [
        Text(part)
        if isinstance(part, str)
        else content_part(Fields(part, f"{holder.place}, part {n}"), protocol)
        for n, part in enumerate(content, 1)
    ]


def result_parts(result: ToolResult, holder: Fields, protocol: ProtocolName, name: str) -> list[Part]:
    """`result` with a tool's output, which is text, a list of parts or any other JSON; then its media.

    Several texts become one. The result's Extra keeps their lengths and order, under `name`.
    """
    content, parts = holder.get(name), None
    if isinstance(content, list) and all(isinstance(part, dict) and "type" in part for part in content):
        parts = _parts_or_data(holder, protocol, name)
    if not parts:
        return [replace(result, content=holder.json(name))]
    texts = [part for part in parts if isinstance(part, Text | Attachment)]
    layout = [_outline(part) for part in parts]
    extra = result.extra or Extra(protocol)
    extra = replace(extra, data=compact(extra.values | {name: layout}))
    text = "\n".join(part.text if isinstance(part, Text) else part.placeholder for part in texts)
    others = (part for part in parts if not isinstance(part, Text | Attachment))
    return [replace(result, content=text, extra=extra), *others]


def _parts_or_data(holder: Fields, protocol: ProtocolName, name: str) -> list[Part] | None:
    """None if it is the tool's own data, which happens to have a "type"."""
    try:
        parts = content_parts(holder, protocol, name)
    except InputError as error:
        if "the limit is" in str(error):
            raise
        return None
    is_data = protocol != "anthropic" and all(isinstance(part, ProviderBlock) for part in parts)
    return None if is_data or any(isinstance(part, ProviderState) for part in parts) else parts


def _outline(part: Part) -> Json | None:
    if isinstance(part, Text):
        is_block = part.extra and BLOCK in part.extra.spelling
        return (part.extra.values if part.extra and is_block else {}) | {"text": len(part.text)}
    return {"text": len(part.placeholder)} if isinstance(part, Attachment) else None


def result_content(message: Message, name: str, write: Callable[[Part], Json]) -> Any:
    """A tool message's output: its text, or a list of parts if it has media or was written as one."""
    text, result = message.text, message.tool_result
    others = [write(part) for part in message.parts if isinstance(part, Media | ProviderBlock)]
    layout = result.extra.values.get(name) if result and result.extra else None
    if not (layout and _outlines(layout, text, len(others))):
        return [*([write(Text(text))] if text.strip() else ()), *others] if others else text
    blocks, start, rest = [], 0, iter(others)
    for entry in layout:
        if entry is None:
            blocks.append(next(rest))
        else:
            blocks.append(merged(write(Text(text[start : start + entry["text"]])), entry))
            start += entry["text"] + 1
    return blocks


def _outlines(layout: Any, text: str, others: int) -> bool:
    """Whether the result is still what the layout was made from."""
    if not (isinstance(layout, list) and layout.count(None) == others):
        return False
    lengths: list[Any] = [e.get("text") if isinstance(e, dict) else None for e in layout if e is not None]
    return all(type(n) is int for n in lengths) and max(0, sum(lengths) + len(lengths) - 1) == len(text)
