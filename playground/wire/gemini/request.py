"""A Gemini request."""

import copy
import json
import mimetypes
import re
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
from playground.core.request import Request, Tool
from playground.families import family_of
from playground.text.loose_json import Fields, Json, compact, json_object, numbered, plain_key, present
from playground.wire.arrange import Rules, arguments_object, pieces, turns
from playground.wire.changes import Adjustment, Adjustments
from playground.wire.content import BLOCK, block_of, state_of
from playground.wire.extras import leftover, merged, opened, spelled, with_extra
from playground.wire.fitting import from_gemini, in_capitals
from playground.wire.media import URL_SAFE, as_base64, from_base64
from playground.wire.parameters import Key, at, effort, number, schema_text, stop, write_parameters
from playground.wire.reading import (
    BLANK_TURN,
    Block,
    Contents,
    add_turn,
    call_of,
    messages_of,
    role_of,
    schema_of,
    tool_of,
    turn_extra,
)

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


_MODES = {"auto": "AUTO", "none": "NONE", "required": "ANY"}
_SCHEMA_KEYS = ("parametersJsonSchema", "parameters_json_schema", "parameters")
_CAPITALS = "capitals"


def _read_choice(value: Any) -> str | None:
    mode, names = str(at(value, "mode")).upper(), at(value, "allowedFunctionNames")
    if names:
        is_one = mode == "ANY" and isinstance(names, list) and len(names) == 1 and isinstance(names[0], str)
        return names[0] if is_one else None
    return next((ours for ours, theirs in _MODES.items() if theirs == mode), None)


def _write_choice(choice: str) -> Json:
    return {"mode": _MODES[choice]} if choice in _MODES else {"mode": "ANY", "allowedFunctionNames": [choice]}


_KEYS = (
    number("reply_limit", "generationConfig.maxOutputTokens", whole=True),
    number("temperature", "generationConfig.temperature"),
    number("top_p", "generationConfig.topP"),
    stop("generationConfig.stopSequences"),
    number("seed", "generationConfig.seed", whole=True),
    replace(effort("generationConfig.thinkingConfig.thinkingLevel"), write=str.upper),
    number("thinking_budget", "generationConfig.thinkingConfig.thinkingBudget", whole=True),
    Key("output_schema", "generationConfig.responseJsonSchema", schema_text, json.loads),
    Key(
        "output_schema",
        "generationConfig.responseSchema",
        lambda schema: schema_text(from_gemini(copy.deepcopy(schema))),
    ),
    Key("tool_choice", "toolConfig.functionCallingConfig", _read_choice, _write_choice),
)
RULES = Rules(call_id=re.compile(r".{1,64}"), keys=lambda model: _KEYS, takes_turns=True)


def write(request: Request, messages: list[Message], changes: Adjustments) -> Json:
    signs = family_of(request.model).signs_calls
    leading = [message for message in messages if message.is_instruction]
    system = [part for message in leading for part in write_parts(message, signs, changes)]
    changes.note(Adjustment.SYSTEM_FIELD, "systemInstruction", times=len(leading))
    said = turns(messages[len(leading) :], lambda message: write_parts(message, signs, changes), changes)
    changes.note(Adjustment.MODEL_ROLE, times=len(said) > 1)
    changes.note(Adjustment.STRICT, times=any(tool.strict for tool in request.tools))
    body = present(
        systemInstruction=with_extra({"parts": system}, leading[0].extra) if system else None,
        contents=[
            with_extra({"role": "model" if role == "assistant" else role, "parts": parts}, first.extra)
            for role, parts, first in said
        ],
        tools=[{"functionDeclarations": list(map(_write_tool, request.tools))}] if request.tools else None,
    )
    if alternatives := request.parameters.logprobs:
        body["generationConfig"] = {"responseLogprobs": True, "logprobs": alternatives}
    body = write_parameters(body, request, _KEYS, changes)
    if request.parameters.output_schema:
        body = merged(body, {"generationConfig": {"responseMimeType": "application/json"}})
    return body


def _write_tool(tool: Tool) -> Json:
    key = next((key for key in _SCHEMA_KEYS if spelled(tool.extra, key)), _SCHEMA_KEYS[0])
    schema = in_capitals(schema_of(tool)) if spelled(tool.extra, _CAPITALS) else schema_of(tool)
    return with_extra(
        present(name=tool.name, description=tool.description or None, **{key: schema}), tool.extra
    )


def for_counting(body: Json, model_name: str) -> Json:
    return {"generateContentRequest": {"model": f"models/{model_name.removeprefix('models/')}", **body}}


def read(body: Fields, whole: bool) -> Contents:
    if isinstance(body.get("systemInstruction"), str):
        messages = [Message.of("system", body.text("systemInstruction"))]
    else:
        system = body.child("systemInstruction")
        messages = messages_of(
            "system", read_parts(system, whole), whole, leftover("gemini", system, "parts")
        )
    before = ""
    for turn in numbered(listed(body, "contents", required=True), "Message"):
        if "parts" not in turn:
            raise turn.wrong("parts", "a list")
        role = role_of(turn, "user")
        extra = turn_extra("gemini", turn, "role parts", whole and role == before)
        parts = read_parts(turn, whole)
        if whole and role == "assistant" and not parts and listed(turn, "parts"):
            parts, extra = [Text("")], Extra("gemini", spelling=(BLANK_TURN,))
        add_turn(messages, messages_of(role, parts, whole, extra))
        before = role
    groups = list(numbered(listed(body, "tools"), "Tool"))
    others = (
        {k: v for k, v in group.raw.items() if plain_key(k) != "functiondeclarations"} for group in groups
    )
    return Contents(
        messages,
        [_read_tool(each) for group in groups for each in group.each("functionDeclarations", "function")],
        list(filter(None, others)),
    )


def _read_tool(declaration: Fields) -> Tool:
    if declaration.get("parameters") is None:
        snake_case = _SCHEMA_KEYS[1] if _SCHEMA_KEYS[1] in declaration.raw else ""
        return tool_of(declaration, "gemini", _SCHEMA_KEYS[0], snake_case)
    capitals = _CAPITALS if str(at(declaration.get("parameters"), "type")).isupper() else ""
    tool = tool_of(declaration, "gemini", "parameters", "parameters", capitals)
    return replace(tool, parameters=compact(from_gemini(tool.schema)))
