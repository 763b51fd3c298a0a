"""Messages in any framework's shape. Each is put in the nearest protocol's shape, and read as that."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from playground import wire
from playground.core.errors import InputError
from playground.core.message import Message, Text, ToolResult
from playground.core.model import ProtocolName
from playground.core.request import Tool
from playground.text.loose_json import Json, as_list, as_object, as_text, first, label, objects_in, unquoted
from playground.transcripts.fields import find_role
from playground.transcripts.logs.langchain import as_chat_message, langchain_fields

_OTHER_ROLES = {"tool-call": "assistant", "tool-response": "user", "toolresult": "tool"}
_CALL_PARTS = ("tool_call", "tool-call", "toolCall")
_RESULT_PARTS = ("tool_call_response", "tool-result", "tool-return")
_MEDIA_PARTS = ("blob", "uri", "binary", "image-url")
_CHAT_KEYS = ("name", "function_call", "refusal", "images", "reasoning_content", "reasoning_details")
_SCHEMAS = ("parameters", "input_schema", "parameters_json_schema")


def is_message(raw: object) -> bool:
    return isinstance(raw, dict) and ("role" in raw or _is_item(raw) or langchain_fields(raw) is not None)


def has_typed_parts(raw: Json) -> bool:
    """OpenTelemetry's parts say their type. Gemini's are told by their keys."""
    return any("type" in part for part in objects_in(raw.get("parts")))


def is_output_item(raw: object) -> bool:
    """One of the Responses items that together make one reply."""
    if not isinstance(raw, dict) or not isinstance(kind := raw.get("type"), str):
        return False
    is_said = kind == "message" and raw.get("role") == "assistant"
    return is_said or (_is_item(raw) and not kind.endswith("_output"))


def _is_item(raw: Json) -> bool:
    kind = raw.get("type")
    return (
        "role" not in raw
        and isinstance(kind, str)
        and kind.endswith(("_call", "_output", "reasoning", "compaction"))
    )


def from_langchain(messages: Iterable[Any]) -> list[Message]:
    """One message for each of LangChain's, which may be objects, any of their JSON forms, or pairs."""
    read = []
    for number, raw in enumerate(messages, 1):
        try:
            read += read_turn([raw])
        except InputError as error:
            raise InputError(renumbered(error, number)) from None
    return wire.linked(read)


def renumbered(error: InputError, number: int) -> str:
    """A turn is read alone, so its errors call it the first."""
    return re.sub(r"^(Message|Input item|Content) 1\b", rf"\1 {number:,}", str(error))


def turns(entries: Iterable[Any]) -> Iterator[list[Any]]:
    """The entries that are read together: each alone, but for the Responses items of one reply."""
    reply: list[Any] = []
    for entry in entries:
        if is_output_item(entry):
            reply.append(entry)
            continue
        if reply:
            yield reply
            reply = []
        yield [entry]
    if reply:
        yield reply


def read_turn(entries: list[Any], protocol: ProtocolName | None = None) -> list[Message]:
    """The messages in one of `turns`. Tool calls and results are not yet linked."""
    raw = entries[0]
    if isinstance(raw, str):
        return [Message.of("user", raw)]
    if isinstance(raw, list | tuple) and len(raw) == 2:
        raw = {"role": raw[0], "content": raw[1]}
    if fields := langchain_fields(raw):
        raw, protocol = as_chat_message(fields), None
    if not isinstance(raw, dict):
        raise InputError("Message 1 should be an object with a role and content.")
    shape = wire.protocol_of([raw])
    if "openai-responses" in (protocol, shape) or len(entries) > 1:
        return _as_one_reply(wire.read_turns("openai-responses", entries))
    if "parts" in raw and "content" not in raw and not has_typed_parts(raw):
        return wire.read_turns("gemini", [raw])
    if (shape or protocol) == "anthropic" and raw.get("content"):
        return wire.read_turns("anthropic", [{"role": raw.get("role"), "content": raw["content"]}])
    return _read_chat(raw)


def _as_one_reply(messages: list[Message]) -> list[Message]:
    if len(messages) < 2 or any(message.role != "assistant" for message in messages):
        return messages
    return [replace(messages[0], parts=tuple(part for message in messages for part in message.parts))]


def _read_chat(raw: Json) -> list[Message]:
    said = label(raw, "role")
    # LangChain's tracers give a tool's name, or a named speaker's, as the role.
    known = find_role(said.rpartition(".")[2]) or _OTHER_ROLES.get(said.lower())
    role = known or ("tool" if "additional_kwargs" in raw or "tool_call_id" in raw else said)
    content = raw["content"] if raw.get("content") is not None else first(raw, "parts", "contents", "text")
    calls, results = objects_in(raw.get("tool_calls")), []
    if isinstance(content, list):
        parts = [
            part if isinstance(part, dict) else {"type": "text", "text": as_text(part)} for part in content
        ]
        calls += [part for part in parts if part.get("type") in _CALL_PARTS]
        results = [_read_result(part) for part in parts if part.get("type") in _RESULT_PARTS]
        if role != "tool" or results:
            content = [_chat_part(p) for p in parts if p.get("type") not in (*_CALL_PARTS, *_RESULT_PARTS)]
        if results and not content and not calls:
            return results
    chat = {key: raw[key] for key in _CHAT_KEYS if raw.get(key)} | {
        "role": "user" if results and role == "tool" else role or None,
        "content": content if isinstance(content, list) and content else as_text(content or None),
        "tool_calls": [_chat_call(call) for call in calls],
    }
    if chat["role"] == "tool":
        chat["tool_call_id"] = label(raw, "tool_call_id") or next(iter(as_list(raw.get("tool_call_ids"))), "")
        chat |= {} if known else {"name": said}
    (message,) = wire.read_turns("openai-chat", [chat])
    if raw.get("is_error") is True and (result := message.tool_result):
        message = replace(message, parts=(replace(result, is_error=True), *message.parts[1:]))
    return [*results, message]


def _chat_part(part: Json) -> Json:
    kind = label(part, "type") or "text"
    if kind == "text" and "text" not in part:
        return {"type": "text", "text": as_text(part.get("content", part))}
    if kind in ("reasoning", "thinking") and "content" in part:
        return {"type": "reasoning", "text": as_text(part["content"])}
    data, mime = label(part, "base64", "data", "content"), label(part, "mime_type", "media_type")
    if kind in (*_MEDIA_PARTS, "image", "file", "audio") and kind not in part:
        whole = first(part, "base64", "data", "content")
        address = f"data:{mime};base64,{whole}" if data and mime else first(part, "url", "uri")
        if address and (not mime or mime.startswith("image")):
            return {"type": "image_url", "image_url": {"url": address}}
        if data and mime:
            return {"type": "file", "file": {"file_data": address, "filename": label(part, "filename")}}
        return {"type": "text", "text": f"[{mime.partition('/')[0] or 'file'} not included]"}
    return part


def _chat_call(call: Json) -> Json:
    if "custom" in call or "extra_content" in call:
        return call
    arguments = first(call, "function/arguments", "arguments", "args", "input")
    function: Json = {"name": label(call, "function/name", "name", "tool_name", "function_name") or "tool"}
    function["arguments"] = arguments or "{}"
    return {"id": label(call, "tool_call_id", "id"), "type": "function", "function": function}


def _read_result(part: Json) -> Message:
    output = first(part, "response", "result", "output/value", "output", "content")
    result = ToolResult(label(part, "tool_call_id", "id"), as_text(output), label(part, "name", "tool_name"))
    return Message("tool", (result,))


def read_instructions(value: object) -> list[Message]:
    """A system prompt that stands apart from the messages: text, or a list of parts."""
    parts = objects_in(first(value, "parts") if isinstance(value, dict) else value)
    texts = [as_text(first(part, "text", "content")) for part in parts]
    texts = texts if any(texts) else [value] if isinstance(value, str) else as_list(value)
    said = tuple(Text(text) for text in texts if isinstance(text, str) and text)
    return [Message("system", said)] if said else []


def read_tools(value: object) -> tuple[Tool, ...]:
    """Definitions in any protocol's shape. One without a name is a provider's own, and is left out."""
    entries = [as_object(entry) for entry in as_list(value)]
    entries = [one for e in entries for one in objects_in(first(e, "function_declarations")) or [e]]
    definitions = [as_object(entry.get("function")) or entry for entry in entries]
    return wire.read_tools(
        [
            {
                "name": name,
                "description": as_text(definition.get("description")),
                "parameters": as_object(unquoted(first(definition, *_SCHEMAS))) or None,
                "strict": definition.get("strict"),
            }
            for definition in definitions
            if (name := label(definition, "name"))
        ]
    )
