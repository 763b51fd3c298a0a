"""Messages and tools in the Chat Completions shape, which is also the one that users read and edit."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from playground.core.errors import InputError
from playground.core.media import Media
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
from playground.core.model import ProtocolName
from playground.core.request import Tool
from playground.text.loose_json import Fields, Json, kind_of, numbered, present
from playground.wire.content import REFUSAL, content_parts, result_content, result_parts, state_of
from playground.wire.extras import leftover, opened, spelled, with_extra
from playground.wire.media import as_base64, as_url, file_name, from_base64, is_url
from playground.wire.reading import (
    CUSTOM,
    call_of,
    check_sizes,
    custom_call_of,
    custom_input,
    linked,
    role_of,
    schema_of,
    tool_of,
)

_REASONING = ("reasoning_content", "reasoning", "reasoning_details")
_CALL_STATE = "extra_content"
"""Where Gemini's compatible endpoint signs a call."""
MESSAGE_KEYS = (
    f"role content name tool_call_id tool_calls function_call refusal images {' '.join(_REASONING)}"
)
UNSAID = "strict unsaid"


def read_messages(raw: object) -> list[Message]:
    """Reads parsed JSON: a list of messages, or an object that holds one under "messages"."""
    if isinstance(raw, dict):
        raw = Fields(raw, "The JSON").sequence("messages", required=True)
    if not isinstance(raw, list):
        raise InputError(
            f"The messages must be a JSON list, but they are {kind_of(raw)}. "
            'Write them like [{"role": "user", "content": "Hello"}].'
        )
    return check_sizes(linked([read_message(message) for message in numbered(raw, "Message")]))


def read_message(message: Fields) -> Message:
    role = role_of(message)
    if role == "tool":
        if "content" not in message:
            raise message.wrong("content", "text")
        result = ToolResult(message.label("tool_call_id"), "", message.text("name"))
        return Message(role, tuple(result_parts(result, message, "openai-chat", "content")))
    parts = content_parts(message, "openai-chat")
    if len(message.raw) > 2 or "content" not in message:  # Most messages are only a role and content.
        if refusal := message.text("refusal"):
            parts.append(Text(refusal))
        if isinstance(images := message.get("images"), list):  # Ollama's own API.
            read = (from_base64(str(image), "", "", message.place) for image in images)
            parts += [media if media and media.width else Attachment() for media in read]
        calls = [part for call in message.each("tool_calls", "tool call") for part in _read_call(call)]
        if message.get("function_call"):
            calls.append(call_of("", message.child("function_call")))
        if calls:
            parts = [*(part for part in parts if part != Text("")), *calls]
        elif not parts and "content" not in message:
            raise message.wrong("content", "text")
        reasoning = {name: message.get(name) for name in _REASONING if message.get(name)}
        if reasoning and role == "assistant":
            parts.insert(0, state_of("openai-chat", reasoning, message.place))
    return Message(role, tuple(parts) or (Text(""),), message.text("name"))


def _read_call(call: Fields) -> list[Part]:
    known = f"id type index name arguments function.name function.arguments custom {_CALL_STATE}"
    signed = call.get(_CALL_STATE)
    state: list[Part] = [state_of("openai-chat", {_CALL_STATE: signed}, call.place)] if signed else []
    if call.get("custom"):
        extra = leftover("openai-chat", call, known, CUSTOM)
        return [*state, custom_call_of(call.label("id"), call.child("custom"), extra)]
    if "function" not in call:  # Another program's shape, whose other keys no server knows.
        return [call_of(call.label("id"), call)]
    extra = leftover("openai-chat", call, known)
    return [*state, call_of(call.label("id"), call.child("function"), extra=extra)]


def write_messages(messages: Iterable[Message]) -> list[Json]:
    """The messages as they stand, with nothing repaired. Opaque provider state is left out."""
    written = []
    names: dict[str, str] = {}
    for message in messages:
        written.append(write_message(message))
        names.update((call.id, call.name) for call in message.tool_calls)
        if (result := message.tool_result) and result.name and result.call_id not in names:
            written[-1]["name"] = result.name
    return written


def write_message(message: Message, as_sent: bool = False) -> Json:
    """With `as_sent`, for an arranged message: its provider state and unknown keys are written too."""
    if not as_sent:
        message = _portable(message)
    if message.role == "tool":
        call_id = result.call_id if (result := message.tool_result) else ""
        content = result_content(message, "content", _write_part)
        return with_extra({"role": "tool", "tool_call_id": call_id, "content": content}, message.extra)
    written: Json = {"role": message.role, "content": message.text}
    if message.name:
        written["name"] = message.name
    if message.tool_calls:
        written["content"] = message.text or None
    listed: list[Part] = []
    signed: Json = {}
    for part in message.parts:
        if isinstance(part, ToolCall):
            written.setdefault("tool_calls", []).append(with_extra(_write_call(part) | signed, part.extra))
            signed = {}
        elif isinstance(part, ProviderState) and "type" not in (state := opened(part)):
            written |= {name: state[name] for name in _REASONING if name in state}
            signed = {_CALL_STATE: state[_CALL_STATE]} if _CALL_STATE in state else signed
        else:
            listed.append(part)
    if any(
        not isinstance(part, Attachment) and (not isinstance(part, Text) or part.extra) for part in listed
    ):
        written["content"] = [_write_part(part) for part in listed if part != Text("")] or written["content"]
    if message.extra and written["content"] is None:
        written["content"] = message.extra.values.get("content")
    return with_extra(written, message.extra)


def _portable(message: Message) -> Message:
    if (
        len(message.parts) == 1
        and isinstance(part := message.parts[0], Text)
        and not (part.extra or message.extra)
    ):
        return message
    parts = (
        part if isinstance(part, Attachment) else replace(part, extra=None)
        for part in message.parts
        if not isinstance(part, ProviderState | ProviderBlock)
    )
    return replace(message, parts=tuple(parts), extra=None)


def _write_call(call: ToolCall) -> Json:
    if (text := custom_input(call)) is not None:
        return {"id": call.id, "type": "custom", "custom": {"name": call.name, "input": text}}
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}


def _write_part(part: Part) -> Json:
    if isinstance(part, ProviderState | ProviderBlock):
        return opened(part)
    if isinstance(part, Media):
        kind, inner = _write_media(part)
        return with_extra({"type": kind, kind: inner}, part.extra)
    if isinstance(part, Text):
        kind = REFUSAL if spelled(part.extra, REFUSAL) else "text"
        return with_extra({"type": kind, kind: part.text}, part.extra)
    return {"type": "text", "text": Message("user", (part,)).text}


def _write_media(media: Media) -> tuple[str, Json]:
    if media.address and not is_url(media.address):
        return "file", present(file_id=media.address, filename=media.name or None)
    if media.form in ("image", "video"):
        return f"{media.form}_url", present(url=as_url(media), detail=media.detail or None)
    if media.form == "audio" and not media.address:
        kind = media.mime.partition("/")[2].removeprefix("x-").replace("mpeg", "mp3")
        return "input_audio", {"data": as_base64(media), "format": kind}
    return "file", {"filename": file_name(media), "file_data": as_url(media)}


def read_tools(raw: object) -> tuple[Tool, ...]:
    """Reads `tools`, or the older `functions`. Tools that a provider runs itself are left out."""
    if raw is None:
        return ()
    if not isinstance(raw, list):
        raise InputError(f"The tools must be a JSON list, but they are {kind_of(raw)}.")
    return tuple(replace(tool, extra=None) for tool in split_tools(raw, "openai-chat")[0])


def split_tools(raw: list[Any], protocol: ProtocolName) -> tuple[list[Tool], list[Json]]:
    """The functions, and the other tools as they were written."""
    functions, others = [], []
    for entry in numbered(raw, "Tool"):
        if entry.word("type", "function") != "function":
            others.append(entry.raw)
        elif "function" in entry:
            known = "type function.name function.description function.parameters function.strict"
            extra = leftover(protocol, entry, known) if protocol == "openai-chat" else None
            functions.append(replace(tool_of(entry.child("function"), protocol), extra=extra))
        elif protocol == "openai-chat":
            functions.append(replace(tool_of(entry, protocol), extra=None))
        else:
            functions.append(
                tool_of(entry, protocol, "parameters", UNSAID if entry.get("strict") is None else "")
            )
    return functions, others


def write_tools(tools: Iterable[Tool], as_sent: bool = False) -> list[Json]:
    return [
        with_extra({"type": "function", "function": write_function(tool)}, tool.extra if as_sent else None)
        for tool in tools
    ]


def write_function(tool: Tool) -> Json:
    return present(
        name=tool.name, description=tool.description or None, parameters=schema_of(tool), strict=tool.strict
    )
