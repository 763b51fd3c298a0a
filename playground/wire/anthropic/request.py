"""An Anthropic Messages request."""

import re
from typing import Any

from playground.core.message import Attachment, Message, Part, ToolCall, ToolResult
from playground.core.model import Model
from playground.core.parameters import Parameters
from playground.core.request import Request, Tool
from playground.wire.arrange import Rules, arguments_object, pieces, turns
from playground.wire.changes import Change, Changes
from playground.wire.fields import Fields, Json, numbered, present
from playground.wire.reading import (
    call_of,
    content_part,
    content_parts,
    messages_of,
    result_text,
    role_of,
    schema_of,
    tool_of,
)

RULES = Rules(call_id=re.compile(r"[A-Za-z0-9_-]{1,64}"), takes_turns=True)
DEFAULT_LIMIT = 1024
BREAKPOINT = {"type": "ephemeral"}


def write(request: Request, messages: list[Message], changes: Changes) -> Json:
    system: list[Json] = [
        {"type": "text", "text": message.text} for message in messages if message.is_instruction
    ]
    changes.note(Change.SYSTEM_FIELD, "system", times=len(system))
    if (
        system and request.parameters.cache_control
    ):  # So that the system text still hits after history is trimmed.
        system[-1]["cache_control"] = BREAKPOINT
    said = turns(messages[len(system) :], lambda message: _blocks(message, changes), changes)
    if request.parameters.temperature is not None:
        changes.note(Change.TEMPERATURE)
    if request.parameters.reply_limit is None:
        changes.note(Change.LIMIT_ADDED, f"{DEFAULT_LIMIT:,}")
    return present(
        model=request.model.name,
        system=_shortest(system) or None,
        messages=[
            {"role": "assistant" if by_model else "user", "content": _shortest(blocks)}
            for by_model, blocks in said
        ],
        tools=[_write_tool(tool) for tool in request.tools] or None,
        max_tokens=request.parameters.reply_limit or DEFAULT_LIMIT,
        # At the top level, the breakpoint moves along with the end of the conversation.
        cache_control=BREAKPOINT if request.parameters.cache_control else None,
        stream=True,
    )


def _shortest(blocks: list[Json]) -> Any:
    return blocks[0]["text"] if len(blocks) == 1 and blocks[0].keys() == {"type", "text"} else blocks


def _blocks(message: Message, changes: Changes) -> list[Json]:
    if message.role == "tool" and (result := message.tool_result):
        fields = present(content=result.content, is_error=result.is_error or None)
        return [{"type": "tool_result", "tool_use_id": result.call_id, **fields}]
    blocks: list[Json] = []
    for thinking, piece in pieces(message):
        blocks += thinking
        if isinstance(piece, ToolCall):
            arguments = arguments_object(piece, changes)
            blocks.append({"type": "tool_use", "id": piece.id, "name": piece.name, "input": arguments})
        else:
            blocks.append({"type": "text", "text": piece})
    return blocks


def _write_tool(tool: Tool) -> Json:
    schema = schema_of(tool)
    schema.setdefault("type", "object")
    return present(
        name=tool.name, description=tool.description or None, input_schema=schema, strict=tool.strict
    )


def for_counting(body: Json, model_name: str) -> Json:
    return {name: body[name] for name in ("model", "system", "messages", "tools") if name in body}


def read(body: Fields, path: str, whole: bool) -> Request:
    messages = messages_of("system", content_parts(body, "system") if body.get("system") else [], whole)
    blocks = [*body.sequence("tools"), *(body.get("system") if isinstance(body.get("system"), list) else ())]
    for turn in numbered(body.sequence("messages", required=True), "Message"):
        content = turn.get("content")
        if content is None:
            raise turn.wrong("content", "text or a list of blocks")
        if isinstance(content, list):
            blocks += content
            parts = [part for block in turn.each("content", "block") if (part := _read_block(block))]
        else:
            parts = content_parts(turn)
        messages += messages_of(role_of(turn), parts, whole)
    return Request(
        Model("anthropic", body.text("model")),
        tuple(messages),
        tuple(
            tool_of(tool, "input_schema")
            for tool in numbered(body.sequence("tools"), "Tool")
            if tool.word("type", "custom") == "custom"
        ),
        Parameters(
            reply_limit=body.count("max_tokens"),
            temperature=body.number("temperature"),
            cache_control=any(isinstance(b, dict) and b.get("cache_control") for b in (body.raw, *blocks)),
        ),
    )


def _read_block(block: Fields) -> Part | None:
    kind = block.word("type", "text")
    if kind == "tool_use":
        return call_of(block.label("id"), block, "input")
    if kind == "tool_result":
        return ToolResult(block.label("tool_use_id"), result_text(block), "", block.get("is_error") is True)
    if kind.endswith(("_tool_use", "_tool_result")):  # A tool that the provider ran itself.
        return None
    if kind in ("search_result", "container_upload"):
        return Attachment("document", block.text("title"))
    return content_part(block)
