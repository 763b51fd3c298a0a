"""A Responses request. Messages, reasoning, calls and results are all items of `input`."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from playground.core.extra import Extra
from playground.core.media import Media
from playground.core.message import Message, Part, ProviderBlock, ProviderState, Text, ToolCall, ToolResult
from playground.core.request import Request, Tool
from playground.families import family_of
from playground.text.loose_json import Fields, Json, numbered, objects_in, present
from playground.wire.arrange import Rules, pieces
from playground.wire.changes import Adjustment, Adjustments
from playground.wire.content import REFUSAL, block_of, content_parts, result_content, result_parts, state_of
from playground.wire.extras import LOG_KEYS, as_json, leftover, opened, spelled, with_extra
from playground.wire.media import as_url, file_name, is_url
from playground.wire.openai_chat.keys import RESPONSES_KEYS
from playground.wire.openai_chat.messages import UNSAID, split_tools, write_function
from playground.wire.parameters import write_parameters
from playground.wire.reading import CUSTOM, Contents, call_of, custom_call_of, custom_input, role_of

RULES = Rules(call_id=re.compile(r".{1,64}"), keys=lambda model: RESPONSES_KEYS)
_INSTRUCTIONS, _UNTYPED, _ITEM = "instructions", "untyped", " item"
_OPAQUE = "opaque"
"""Marks a call or result that only pairs up a block, such as a shell's. The block is what is sent."""
_LIFTED = "lifted"
"""Marks such a result whose text was taken out of its block, so that a policy can shorten it."""
_ANSWERED_BY_ID = ("local_shell_call_output", "mcp_approval_request")
_LOGPROBS = "message.output_text.logprobs"
_TIED_TO_REASONING = ("id", "phase")
"""An item's id is refused without the reasoning that led to it, so both are kept, or dropped, as state."""


def write(request: Request, messages: list[Message], changes: Adjustments) -> Json:
    apart = messages[0].is_instruction and spelled(messages[0].extra, _INSTRUCTIONS)
    body = present(
        model=request.model.name,
        previous_response_id=request.previous_response_id or None,
        instructions=messages[0].text if apart else None,
        input=[item for message in messages[apart:] for item in _items(message, changes)],
        tools=list(map(_write_tool, request.tools)) or None,
    )
    body = write_parameters(body, request, RESPONSES_KEYS, changes)
    changes.note(Adjustment.STORED, times=bool(body.get("previous_response_id") or body.get("conversation")))
    if family_of(request.model).efforts:
        body.setdefault("include", ["reasoning.encrypted_content"])
    if alternatives := request.parameters.logprobs:
        included = [each for each in body.get("include") or () if each != _LOGPROBS]
        body |= {"top_logprobs": alternatives, "include": [*included, _LOGPROBS]}
    if (body.get("background") or body.get("conversation")) and not body["store"]:
        del body["store"]  # Neither works without the provider's copy.
    return body | {"stream": True}


def _write_tool(tool: Tool) -> Json:
    # Left unsaid, `strict` is on here and off in Chat Completions.
    strict = {} if spelled(tool.extra, UNSAID) else {"strict": bool(tool.strict)}
    return with_extra({"type": "function", **write_function(tool), **strict}, tool.extra)


def _items(message: Message, changes: Adjustments) -> Iterator[Json]:
    if (result := message.tool_result) and spelled(result.extra, _OPAQUE):
        blocks = (opened(part) for part in message.parts if isinstance(part, ProviderBlock))
        yield from (_with_output(b, result.content) if spelled(result.extra, _LIFTED) else b for b in blocks)
        return
    if message.role == "tool" and result:
        changes.note(Adjustment.RESULT_AS_ITEM)
        changes.note(Adjustment.ERROR_FLAG, times=result.is_error)
        kind = "custom_tool_call_output" if spelled(result.extra, CUSTOM) else "function_call_output"
        output = result_content(message, "output", lambda part: _content(part, "input_text"))
        yield with_extra({"type": kind, "call_id": result.call_id, "output": output}, result.extra)
        return
    own: Json = {}
    said: list[Part] = []
    for part in pieces(message):
        if isinstance(part, Text | Media) or (
            isinstance(part, ProviderBlock) and not part.name.endswith(_ITEM)
        ):
            said.append(part)
            continue
        if said:
            yield _message(message, said, own)
            own, said = {}, []
        if isinstance(part, ToolCall):
            if not spelled(part.extra, _OPAQUE):
                yield with_extra(_call(part) | own, part.extra)
            own = {}
        elif isinstance(part, ProviderState) and opened(part).get("type") != "reasoning":
            own = {name: value for name, value in opened(part).items() if name in _TIED_TO_REASONING}
        elif isinstance(part, ProviderState | ProviderBlock):
            yield opened(part)
    if said:
        yield _message(message, said, own)


def _outputs(item: Json, kind: type) -> list[tuple[Json, str]]:
    """Where a shell's or a patch's result holds its text, or the lengths that stand for it."""
    output = item.get("output")
    places = [(each, key) for each in objects_in(output) for key in ("stdout", "stderr")]
    return [(holder, key) for holder, key in places or [(item, "output")] if type(holder.get(key)) is kind]


def _opaque_result(call_id: str, name: str, item: Fields) -> list[Part]:
    raw, texts = json.loads(as_json(item.raw, item.place)), []
    for holder, key in _outputs(raw, str):
        if holder[key]:
            texts.append(holder[key])
            holder[key] = len(holder[key])
    extra = Extra("openai-responses", spelling=(_OPAQUE, _LIFTED) if texts else (_OPAQUE,))
    block = block_of("openai-responses", name, Fields(raw, item.place))
    return [ToolResult(call_id, "\n".join(texts), extra=extra), block]


def _with_output(item: Json, text: str) -> Json:
    """Text that has been changed all goes in the first place."""
    places = _outputs(item, int)
    lengths = [holder[key] for holder, key in places]
    if sum(lengths) + len(lengths) - 1 != len(text):
        lengths = [len(text)] * len(places)
    for (holder, key), length in zip(places, lengths, strict=True):
        holder[key], text = text[:length], text[length + 1 :]
    return item


def _call(call: ToolCall) -> Json:
    if (text := custom_input(call)) is not None:
        return {"type": "custom_tool_call", "call_id": call.id, "name": call.name, "input": text}
    return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}


def _message(message: Message, said: list[Part], own: Json) -> Json:
    item = present(type=None if spelled(message.extra, _UNTYPED) else "message", role=message.role)
    first = said[0]
    if len(said) > 1 or not isinstance(first, Text) or first.extra:
        kind = "output_text" if message.role == "assistant" else "input_text"
        item["content"] = [_content(part, kind) for part in said]
    elif "id" in own and not message.extra:  # With its id, an item must have the shape that it came in.
        item["content"] = [{"type": "output_text", "text": first.text, "annotations": []}]
        item["status"] = "completed"
    else:
        item["content"] = first.text
    return with_extra(item | own, message.extra)


def _content(part: Part, text_type: str) -> Json:
    if isinstance(part, ProviderBlock):
        return opened(part)
    if isinstance(part, Media):
        return with_extra(_media(part), part.extra)
    assert isinstance(part, Text)
    if spelled(part.extra, REFUSAL):
        return {"type": REFUSAL, REFUSAL: part.text}
    return with_extra({"type": text_type, "text": part.text}, part.extra)


def _media(media: Media) -> Json:
    if media.address and not is_url(media.address):
        where = {"file_id": media.address}
    elif media.form == "image":
        where = {"image_url": as_url(media)}
    else:
        where = {"file_url" if media.address else "file_data": as_url(media)}
    if media.form == "image":
        return present(type="input_image", **where, detail=media.detail or (None if media.extra else "auto"))
    name = None if media.address else file_name(media)
    return present(type="input_file", filename=name, **where, detail=media.detail or None)


def for_counting(body: Json, model_name: str) -> Json:
    counted = (
        "model",
        "previous_response_id",
        "instructions",
        "input",
        "tools",
        "tool_choice",
        "text",
        "reasoning",
    )
    return {name: body[name] for name in counted if name in body}


def read(body: Fields, whole: bool) -> Contents:
    said: list[tuple[Message, list[Part]]] = []
    if instructions := body.text("instructions"):
        extra = Extra("openai-responses", spelling=(_INSTRUCTIONS,))
        said.append((Message("system", (), extra=extra), [Text(instructions)]))
    if isinstance(body.get("input"), str):
        said.append((Message("user", ()), [Text(body.text("input"))]))
    else:
        calling = False
        for item in numbered(body.sequence("input", required=True), "Input item"):
            message, parts = _read_item(item)
            if (
                said
                and message.role == said[-1][0].role == "assistant"
                and (calling or item.get("type") != "compaction")
                and (calling or message.extra is None or said[-1][0].extra is None)
            ):
                # One reply is several items. Only a second text, with no call open, starts a new message.
                said[-1][1].extend(parts)
                said[-1] = (said[-1][0] if said[-1][0].extra else message, said[-1][1])
            else:
                said.append((message, parts))
                calling = False
            calling = calling or any(isinstance(part, ToolCall) for part in parts)
    messages = [replace(message, parts=tuple(parts) or (Text(""),)) for message, parts in said]
    return Contents(messages, *split_tools(body.sequence("tools"), "openai-responses"))


def _read_item(item: Fields) -> tuple[Message, list[Part]]:
    """An empty message, which has an Extra only if the item is a message, and the item's parts."""
    kind = item.word("type", "message")
    tied = {name: item.get(name) for name in _TIED_TO_REASONING if item.get(name)}
    state: list[Part] = [state_of("openai-responses", tied, item.place)] if tied else []
    mark = CUSTOM if kind.startswith("custom") else ""
    if kind in ("function_call", "custom_tool_call"):
        extra = leftover("openai-responses", item, "type call_id name arguments input id phase", mark)
        call_id = item.label("call_id")
        call = custom_call_of(call_id, item, extra) if mark else call_of(call_id, item, extra=extra)
        return Message("assistant", ()), [*state, call]
    if kind in ("function_call_output", "custom_tool_call_output"):
        extra = leftover("openai-responses", item, "type call_id output", mark)
        result = ToolResult(item.label("call_id"), "", extra=extra)
        return Message("tool", ()), result_parts(result, item, "openai-responses", "output")
    if kind == "reasoning":
        return Message("assistant", ()), [state_of("openai-responses", item.raw, item.place)]
    if kind != "message":
        name = kind[:50] + _ITEM
        call_id = item.label("call_id") or (item.label("id") if kind in _ANSWERED_BY_ID else "")
        if kind.endswith("_output") and call_id:
            return Message("tool", ()), _opaque_result(call_id, name, item)
        if kind.endswith("_response") and (asked := item.label("approval_request_id")):
            return Message("tool", ()), _opaque_result(asked, name, item)
        block = block_of("openai-responses", name, item)
        if call_id and kind.endswith(("_call", "_request")):
            paired = Extra("openai-responses", spelling=(_OPAQUE,))
            return Message("assistant", ()), [ToolCall(call_id, kind[:60], "{}", paired), block]
        role = role_of(item, "user" if kind.endswith(("_output", "_response")) else "assistant")
        return Message("user" if role == "tool" else role, ()), [block]
    if "content" not in item:
        raise item.wrong("content", "text")
    role = role_of(item)
    if role == "tool":
        return Message(role, ()), result_parts(ToolResult("", ""), item, "openai-responses", "content")
    known = f"type role content phase {LOG_KEYS}"
    extra = leftover("openai-responses", item, known, "" if "type" in item else _UNTYPED)
    parts = [*(state if role == "assistant" else ()), *content_parts(item, "openai-responses")]
    return Message(role, (), extra=extra or Extra("openai-responses")), parts
