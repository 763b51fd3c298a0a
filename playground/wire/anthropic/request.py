"""An Anthropic Messages request."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from playground.core.extra import Extra
from playground.core.media import Media
from playground.core.message import Message, Part, ProviderBlock, ProviderState, Text, ToolCall, ToolResult
from playground.core.model import Model
from playground.core.request import Request, Tool
from playground.families import family_of
from playground.text.loose_json import Fields, Json, first, json_object, label, numbered, objects_in, present
from playground.wire.arrange import Rules, arguments_object, pieces, turns
from playground.wire.changes import Adjustment, Adjustments
from playground.wire.content import DOCUMENT, content_part, content_parts, result_content, result_parts
from playground.wire.extras import leftover, opened, spelled, with_extra
from playground.wire.media import as_base64, is_url
from playground.wire.parameters import (
    EFFORT_ALONE,
    Key,
    at,
    effort,
    number,
    schema_text,
    stop,
    write_parameters,
)
from playground.wire.reading import (
    PREFILL,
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

_MODES = {"auto": "auto", "none": "none", "required": "any"}


def _read_choice(value: Any) -> str | None:
    if at(value, "type") == "tool" and isinstance(name := at(value, "name"), str):
        return name
    return next((ours for ours, theirs in _MODES.items() if theirs == at(value, "type")), None)


def _read_thinking(value: Any) -> Any:
    return (
        0
        if at(value, "type") == "disabled"
        else number("thinking_budget", "", True).read(at(value, "budget_tokens"))
    )


def _keys(model: Model) -> tuple[Key, ...]:
    off = {"type": family_of(model).thinking_off}
    return (
        number("reply_limit", "max_tokens", whole=True),
        number("temperature", "temperature"),
        number("top_p", "top_p"),
        stop("stop_sequences"),
        effort("output_config.effort"),
        Key(
            "thinking_budget",
            "thinking",
            _read_thinking,
            lambda budget: {"type": "enabled", "budget_tokens": budget} if budget else off,
        ),
        *(
            Key(
                "output_schema",
                path,
                lambda value: schema_text(at(value, "schema")),
                lambda schema: {"type": "json_schema", "schema": json.loads(schema)},
            )
            for path in ("output_config.format", "output_format")
        ),
        Key(
            "tool_choice",
            "tool_choice",
            _read_choice,
            lambda choice: {"type": _MODES[choice]} if choice in _MODES else {"type": "tool", "name": choice},
        ),
    )


RULES = Rules(call_id=re.compile(r"[A-Za-z0-9_-]{1,64}"), keys=_keys, takes_turns=True)


def write(request: Request, messages: list[Message], changes: Adjustments) -> Json:
    parameters = request.parameters
    leading = list(takewhile(lambda message: message.is_instruction, messages))
    changes.note(Adjustment.SYSTEM_FIELD, "system", times=len(leading))
    system = [block for message in leading for block in _blocks(message, changes)]
    said = turns(messages[len(leading) :], lambda message: _blocks(message, changes), changes)
    body = present(
        model=request.model.name,
        system=_shortest(system, leading[0]) if system else None,
        messages=[
            with_extra({"role": role, "content": _shortest(blocks, first)}, first.extra)
            for role, blocks, first in said
        ],
        tools=[_write_tool(tool) for tool in request.tools] or None,
    )
    body = write_parameters(body, request, _keys(request.model), changes)
    # An effort alone does not make Claude think, unless it always does.
    is_meant_alone = spelled(parameters.extra, EFFORT_ALONE)
    if parameters.effort and not is_meant_alone and not family_of(request.model).reasons_by_default:
        body.setdefault("thinking", {"type": "adaptive"})
    if family_of(request.model).sampling == "never" and body.pop("top_k", None) is not None:
        changes.note(Adjustment.SAMPLING, "top_k")
    changes.note(Adjustment.THINKING_OFF, times=stop_thinking_if_unopened(body))
    return body | {"stream": True}


def stop_thinking_if_unopened(body: Json) -> bool:
    """With a thinking budget, a turn that is under way must open with thinking. Says whether it did not."""
    if at(body, "thinking.type") != "enabled":
        return False
    opening = None
    for message in body["messages"]:
        kinds = [block.get("type") for block in objects_in(message.get("content"))]
        if message.get("role") == "assistant":
            opening = kinds[:1] if opening is None else opening
        elif message.get("role") == "user" and "tool_result" not in kinds:
            opening = None
    if opening in (None, ["thinking"], ["redacted_thinking"], ["compaction"]):
        return False
    del body["thinking"]
    return True


def _shortest(blocks: list[Json], first: Message) -> Any:
    is_plain = len(blocks) == 1 and blocks[0].keys() == {"type", "text"}
    was_listed = any(isinstance(part, Text) and part.extra for part in first.parts)
    return blocks[0]["text"] if is_plain and not was_listed else blocks


def _blocks(message: Message, changes: Adjustments) -> list[Json]:
    if message.role == "tool" and (result := message.tool_result):
        content = result_content(message, "content", lambda part: _block(part, changes))
        block = present(
            type="tool_result", tool_use_id=result.call_id, content=content, is_error=result.is_error or None
        )
        return [with_extra(block, result.extra)]
    return [_block(part, changes) for part in pieces(message)]


def _block(part: Part, changes: Adjustments) -> Json:
    if isinstance(part, ProviderState | ProviderBlock):
        return opened(part)
    if isinstance(part, ToolCall):
        block = {
            "type": "tool_use",
            "id": part.id,
            "name": part.name,
            "input": arguments_object(part, changes),
        }
    elif isinstance(part, Media):
        block = {"type": "image" if part.form == "image" else "document", "source": _source(part)}
        block |= {"title": part.name} if part.name and part.form != "image" else {}
    else:
        assert isinstance(part, Text)
        block = {"type": "text", "text": part.text}
        if spelled(part.extra, DOCUMENT):
            block = {
                "type": "document",
                "source": {"type": "text", "media_type": "text/plain", "data": part.text},
            }
    return with_extra(block, part.extra)


def _source(media: Media) -> Json:
    if not media.address:
        return {"type": "base64", "media_type": media.mime, "data": as_base64(media)}
    if is_url(media.address):
        return {"type": "url", "url": media.address}
    return {"type": "file", "file_id": media.address}


def _write_tool(tool: Tool) -> Json:
    schema = schema_of(tool)
    schema.setdefault("type", "object")
    written = present(
        name=tool.name, description=tool.description or None, input_schema=schema, strict=tool.strict
    )
    return with_extra(written, tool.extra)


def for_counting(body: Json, model_name: str) -> Json:
    counted = ("model", "system", "messages", "tools", "tool_choice", "thinking", "output_config")
    return {name: body[name] for name in counted if name in body}


def read(body: Fields, whole: bool) -> Contents:
    system = content_parts(body, "anthropic", "system") if body.get("system") else []
    messages, before = messages_of("system", system, whole), "assistant"
    for turn in numbered(body.sequence("messages", required=True), "Message"):
        content = turn.get("content")
        if content is None:
            raise turn.wrong("content", "text or a list of blocks")
        if isinstance(content, list):
            parts: Sequence[Block] = list(map(_read_block, turn.each("content", "block")))
        else:
            parts = content_parts(turn, "anthropic")
        role = role_of(turn)
        extra = turn_extra("anthropic", turn, "role content", whole and role == before)
        add_turn(messages, messages_of(role, parts, whole, extra))
        before = role
    if whole and before == "assistant" and messages and "model" in body and "max_tokens" in body:
        extra = messages[-1].extra or Extra("anthropic")
        messages[-1] = replace(messages[-1], extra=replace(extra, spelling=(*extra.spelling, PREFILL)))
    tools = list(numbered(body.sequence("tools"), "Tool"))
    return Contents(
        messages,
        [tool_of(tool, "anthropic", "input_schema") for tool in tools if _is_function(tool)],
        [tool.raw for tool in tools if not _is_function(tool)],
    )


def _is_function(tool: Fields) -> bool:
    return tool.word("type", "custom") == "custom"


def _read_block(block: Fields) -> Block:
    kind = block.word("type", "text")
    if kind == "tool_use":
        return call_of(block.label("id"), block, "input", leftover("anthropic", block, "type id name input"))
    if kind == "tool_result":
        failed = block.get("is_error") is True
        extra = leftover("anthropic", block, f"type tool_use_id content {'is_error' if failed else ''}")
        result = ToolResult(block.label("tool_use_id"), "", "", failed, extra)
        return tuple(result_parts(result, block, "anthropic", "content"))
    return content_part(block, "anthropic")


_BY_TYPE = {
    "clear_tool_uses_20250919": "context-management-2025-06-27",
    "clear_thinking_20251015": "context-management-2025-06-27",
    "compact_20260112": "compact-2026-01-12",
    "advisor_20260301": "advisor-tool-2026-03-01",
    "computer_20241022": "computer-use-2024-10-22",
    "computer_20250124": "computer-use-2025-01-24",
    "computer_20251124": "computer-use-2025-11-24",
    "mcp_toolset": "mcp-client-2025-11-20",
}
_BY_KEY = {
    "compaction": "compact-2026-09-04",
    "fallbacks": "server-side-fallback-2026-07-01",
    "fallback_credit_token": "fallback-credit-2026-07-01",
    "output_format": "structured-outputs-2025-11-13",
    "output_config/task_budget": "task-budgets-2026-03-13",
    "thinking/block_binding": "thinking-binding-controls-2026-08-01",
    "thread": "message-threads-2026-08-12",
}
_WORDS = (*_BY_TYPE, *(path.rpartition("/")[2] for path in _BY_KEY), "mcp_servers", "speed")
_ANY = re.compile(f'"(?:{"|".join(_WORDS)})"'.encode())


def beta_headers(body: bytes) -> dict[str, str]:
    fields = json_object(body.decode(errors="replace")) if _ANY.search(body) else None
    if not fields:
        return {}
    typed = [*objects_in(first(fields, "context_management/edits")), *objects_in(fields.get("tools"))]
    names = [_BY_TYPE[kind] for each in typed if (kind := label(each, "type")) in _BY_TYPE]
    names += [name for path, name in _BY_KEY.items() if first(fields, path)]
    if fields.get("speed") == "fast":
        names.append("fast-mode-2026-02-01")
    if fields.get("mcp_servers") and _BY_TYPE["mcp_toolset"] not in names:
        names.append("mcp-client-2025-04-04")
    for message in objects_in(fields.get("messages")):
        for block in objects_in(message.get("content")):
            if block.get("type") == "compaction":  # Only one that was asked for is signed.
                names.append(
                    _BY_KEY["compaction"] if block.get("signature") else _BY_TYPE["compact_20260112"]
                )
    return {"anthropic-beta": ",".join(dict.fromkeys(names))} if names else {}
