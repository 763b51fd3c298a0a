"""A Responses request. Messages, reasoning, calls and results are all items of `input`."""

import re
from collections.abc import Iterator

from playground.core.message import Message, Part, Role, Text, ToolCall, ToolResult
from playground.core.model import Model
from playground.core.parameters import Parameters
from playground.core.request import Request
from playground.wire.arrange import Rules, pieces
from playground.wire.changes import Change, Changes
from playground.wire.fields import Fields, Json, numbered, present
from playground.wire.openai_chat.messages import read_tools, write_function
from playground.wire.reading import call_of, content_parts, custom_call_of, result_text, role_of

RULES = Rules(call_id=re.compile(r".{1,64}"))
LEAST_LIMIT = 16
_REASONS = re.compile(r"o\d|gpt-(?:[5-9]|[1-9]\d)(?!.*-chat)")


def write(request: Request, messages: list[Message], changes: Changes) -> Json:
    limit = request.parameters.reply_limit
    if limit is not None and limit < LEAST_LIMIT:
        changes.note(Change.LIMIT_RAISED, limit := LEAST_LIMIT)
    if request.previous_response_id:
        changes.note(Change.STORED)
    return present(
        model=request.model.name,
        previous_response_id=request.previous_response_id or None,
        input=[item for message in messages for item in _items(message, changes)],
        # Left unsaid, `strict` is on here and off in Chat Completions.
        tools=[{"type": "function", **write_function(t), "strict": bool(t.strict)} for t in request.tools]
        or None,
        max_output_tokens=limit,
        temperature=request.parameters.temperature,
        include=["reasoning.encrypted_content"] if _REASONS.match(request.model.name) else None,
        store=request.parameters.stored_transcript,
        stream=True,
    )


def _items(message: Message, changes: Changes) -> Iterator[Json]:
    if message.role == "tool" and (result := message.tool_result):
        changes.note(Change.RESULT_AS_ITEM)
        changes.note(Change.ERROR_FLAG, times=result.is_error)
        yield {"type": "function_call_output", "call_id": result.call_id, "output": message.text}
        return
    for states, piece in pieces(message):
        own: Json = {}
        for state in states:
            if state.get("type") == "reasoning":
                yield state
            else:
                own = {name: state[name] for name in ("id", "phase") if name in state}
        if isinstance(piece, ToolCall):
            call = {"call_id": piece.id, "name": piece.name, "arguments": piece.arguments}
            yield {"type": "function_call", **call, **own}
        elif "id" in own:  # With its id, an item must have the shape in which it was returned.
            content = [{"type": "output_text", "text": piece, "annotations": []}]
            yield {"type": "message", "role": "assistant", "content": content, "status": "completed", **own}
        else:
            yield {"type": "message", "role": message.role, "content": piece, **own}


def for_counting(body: Json, model_name: str) -> Json:
    return {name: body[name] for name in ("model", "previous_response_id", "input", "tools") if name in body}


def read(body: Fields, path: str, whole: bool) -> Request:
    said: list[tuple[Role, list[Part]]] = []
    if instructions := body.text("instructions"):
        said.append(("system", [Text(instructions)]))
    if isinstance(body.get("input"), str):
        said.append(("user", [Text(body.text("input"))]))
    else:
        for item in numbered(body.sequence("input", required=True), "Input item"):
            _read_item(item, said)
    return Request(
        Model("openai-responses", body.text("model")),
        tuple(Message(role, tuple(parts) or (Text(""),)) for role, parts in said),
        read_tools(body.sequence("tools")),
        Parameters(
            reply_limit=body.count("max_output_tokens"),
            temperature=body.number("temperature"),
            stored_transcript=body.get("store") is not False,
        ),
        previous_response_id=body.text("previous_response_id"),
    )


def _read_item(item: Fields, said: list[tuple[Role, list[Part]]]) -> None:
    """Reasoning, and the traces of tools that the provider runs itself, are passed over."""
    kind = item.word("type", "message")
    if kind in ("function_call", "custom_tool_call"):
        if not said or said[-1][0] != "assistant":
            said.append(("assistant", []))
        read_call = call_of if kind == "function_call" else custom_call_of
        said[-1][1].append(read_call(item.label("call_id"), item))
    elif kind in ("function_call_output", "custom_tool_call_output"):
        said.append(("tool", [ToolResult(item.label("call_id"), result_text(item, "output"))]))
    elif kind == "message":
        if "content" not in item:
            raise item.wrong("content", "text")
        role = role_of(item)
        said.append((role, [ToolResult("", result_text(item))] if role == "tool" else content_parts(item)))
