"""The parts of a Gemini turn, written and read."""

import mimetypes
from dataclasses import replace
from typing import Any

from playground.core.extra import Extra
from playground.core.media import Media, form_of
from playground.core.message import (
    Attachment,
    Message,
    Part,
    ProviderBlock,
    ProviderState,
    Text,
    ToolCall,
    ToolResult,
)
from playground.text.loose_json import Fields, Json, json_object, numbered, present
from playground.wire.arrange import arguments_object, pieces
from playground.wire.changes import Adjustment, Adjustments
from playground.wire.content import BLOCK, block_of, state_of
from playground.wire.extras import leftover, spelled, with_extra
from playground.wire.media import URL_SAFE, as_base64, from_base64
from playground.wire.reading import Block, call_of
from playground.wire.state import opened

SIGNATURE = "thoughtSignature"
NO_SIGNATURE = "skip_thought_signature_validator"
_NO_ID, _OBJECT, _SNAKE_CASE = "no id", "object", "snake case"


def write_parts(message: Message, signs: bool, changes: Adjustments) -> list[Json]:
    if message.role == "tool" and (result := message.tool_result):
        return [_write_result(message, result, changes)]
    parts: list[Json] = []
    signature = None
    for piece in pieces(message):
        if isinstance(piece, ProviderState) and opened(piece).keys() <= {SIGNATURE}:
            signature = opened(piece).get(SIGNATURE)
            continue
        # Of parallel calls, only the first is signed.
        if signs and not signature and message.tool_calls and piece is message.tool_calls[0]:
            changes.note(Adjustment.UNSIGNED, SIGNATURE)
            signature = NO_SIGNATURE
        parts.append(_write_part(piece, changes) | present(**{SIGNATURE: signature}))
        signature = None
    return parts


def _write_part(part: Part, changes: Adjustments) -> Json:
    if isinstance(part, ProviderState | ProviderBlock):
        return opened(part)
    if isinstance(part, ToolCall):
        call_id = None if spelled(part.extra, _NO_ID) else part.id
        written = {"functionCall": present(id=call_id, name=part.name, args=arguments_object(part, changes))}
        return with_extra(written, part.extra)
    if isinstance(part, Media):
        return with_extra(_write_media(part), part.extra)
    assert isinstance(part, Text)
    return with_extra({"text": part.text}, part.extra)


def _write_media(media: Media) -> Json:
    snake = spelled(media.extra, _SNAKE_CASE)
    mime = media.mime or (None if media.extra else mimetypes.guess_type(media.address)[0])
    about = present(**{"mime_type" if snake else "mimeType": mime})
    if media.address:
        return {
            "file_data" if snake else "fileData": about | {"file_uri" if snake else "fileUri": media.address}
        }
    return {"inline_data" if snake else "inlineData": about | {"data": as_base64(media)}}


def _write_result(message: Message, result: ToolResult, changes: Adjustments) -> Json:
    response = json_object(message.text) if spelled(result.extra, _OBJECT) else None
    written = present(
        id=None if spelled(result.extra, _NO_ID) else result.call_id,
        name=result.name,
        response={"error" if result.is_error else "output": message.text} if response is None else response,
        parts=[_write_part(p, changes) for p in message.parts if isinstance(p, Media | ProviderBlock)]
        or None,
    )
    return with_extra({"functionResponse": written}, result.extra)


def listed(holder: Fields, name: str, required: bool = False) -> list[Any]:
    """Gemini takes a lone object wherever it takes a list."""
    return [holder.get(name)] if isinstance(holder.get(name), dict) else holder.sequence(name, required)


def read_parts(turn: Fields, whole: bool) -> list[Block]:
    # Google's Python library takes bare text for a part, or for the whole list.
    given = [turn.get("parts")] if isinstance(turn.get("parts"), str) else listed(turn, "parts")
    objects = [{"text": part} if isinstance(part, str) else part for part in given]
    parts: list[Block] = []
    for part in numbered(objects, f"{turn.place}, part"):
        read = _read_part(part, BLOCK if len(objects) > 1 else "")
        signature = part.text(SIGNATURE)
        is_kept = signature and (whole or signature != NO_SIGNATURE)
        if is_kept and read and isinstance(read[0], Text | ToolCall | Media):
            parts.append(state_of("gemini", {SIGNATURE: signature}, part.place))
        parts += read
    return parts


def _read_part(part: Fields, mark: str) -> list[Block]:
    if part.get("thought") or (part.get(SIGNATURE) and part.get("text") == ""):
        return [state_of("gemini", part.raw, part.place)]
    if part.get("text") is not None:
        text = part.text("text")
        return [Text(text, leftover("gemini", part, f"text {SIGNATURE}", mark))] if text else []
    if part.get("functionCall"):
        call = part.child("functionCall")
        known = f"functionCall.id functionCall.name functionCall.args {SIGNATURE}"
        extra = leftover("gemini", part, known, "" if call.label("id") else _NO_ID)
        return [call_of(call.label("id"), call, "args", extra)]
    if part.get("functionResponse"):
        return [_read_result(part)]
    if name := next((name for name in ("inlineData", "fileData") if part.get(name)), None):
        return [_read_media(part, name)]
    kind = next((key for key, value in part.raw.items() if isinstance(value, dict)), "")
    if not kind and SIGNATURE not in part and "thought" not in part:
        raise part.wrong("text", "text")
    return [block_of("gemini", kind or SIGNATURE, part)]


def _read_media(part: Fields, name: str) -> Media | Attachment:
    holder = part.child(name)
    mime, data, address = holder.word("mimeType"), holder.text("data"), holder.text("fileUri")
    media = (
        Media(form_of(mime), mime, address=address) if address else from_base64(data, mime, "", part.place)
    )
    if media is None:
        return Attachment(form_of(mime))
    marks = ("" if name in part.raw else _SNAKE_CASE, URL_SAFE if "-" in data or "_" in data else "")
    known = f"{name}.mimeType {name}.data {name}.fileUri {SIGNATURE}"
    return replace(media, extra=leftover("gemini", part, known, *marks) or Extra("gemini"))


def _read_result(part: Fields) -> tuple[Part, ...]:
    result = part.child("functionResponse")
    response = result.get("response")
    only = next(iter(response)) if isinstance(response, dict) and len(response) == 1 else ""
    is_text = only in ("output", "error") and isinstance(response[only], str)
    content = response[only] if is_text else result.json("response")
    known = " ".join(f"functionResponse.{name}" for name in ("id", "name", "response", "parts"))
    extra = leftover("gemini", part, known, "" if is_text else _OBJECT, "" if result.label("id") else _NO_ID)
    inside = [
        each for each in read_parts(result, True) if isinstance(each, Media | Attachment | ProviderBlock)
    ]
    return ToolResult(result.label("id"), content, result.text("name"), only == "error", extra), *inside
