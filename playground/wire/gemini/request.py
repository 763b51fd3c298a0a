"""A Gemini request."""

import copy
import json
import re
from dataclasses import replace
from typing import Any

from playground.core.extra import Extra
from playground.core.message import Message, Text
from playground.core.request import Request, Tool
from playground.families import family_of
from playground.text.loose_json import Fields, Json, compact, numbered, plain_key, present
from playground.wire.arrange import Rules, turns
from playground.wire.changes import Adjustment, Adjustments
from playground.wire.extras import leftover, merged, spelled, with_extra
from playground.wire.gemini.parts import SIGNATURE as SIGNATURE
from playground.wire.gemini.parts import listed, read_parts, write_parts
from playground.wire.parameters import Key, at, effort, number, schema_text, stop, write_parameters
from playground.wire.reading import (
    BLANK_TURN,
    Contents,
    add_turn,
    messages_of,
    role_of,
    schema_of,
    tool_of,
    turn_extra,
)
from playground.wire.schemas import from_gemini, in_capitals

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
