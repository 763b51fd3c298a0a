"""Messages and tools in the Chat Completions shape, which is also the one that users read and edit."""

from collections.abc import Iterable

from playground.core.errors import InputError
from playground.core.message import Attachment, Message, Text, ToolCall, ToolResult
from playground.core.request import Tool
from playground.wire.fields import Fields, Json, kind_of, numbered, present
from playground.wire.reading import (
    call_of,
    check_sizes,
    content_parts,
    custom_call_of,
    linked,
    result_text,
    role_of,
    schema_of,
    tool_of,
)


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
        result = ToolResult(message.label("tool_call_id"), result_text(message), message.text("name"))
        return Message(role, (result,))
    parts = content_parts(message)
    if len(message.raw) > 2 or "content" not in message:  # Most messages are only a role and content.
        if refusal := message.text("refusal"):
            parts.append(Text(refusal))
        if isinstance(images := message.get("images"), list):  # Ollama's own API.
            parts += [Attachment() for _ in images]
        calls = [_read_call(call) for call in message.each("tool_calls", "tool call")]
        if message.get("function_call"):
            calls.append(call_of("", message.child("function_call")))
        if calls:
            parts = [*(part for part in parts if part != Text("")), *calls]
        elif not parts and "content" not in message:
            raise message.wrong("content", "text")
    return Message(role, tuple(parts) or (Text(""),), message.text("name"))


def _read_call(call: Fields) -> ToolCall:
    if call.get("custom"):
        return custom_call_of(call.label("id"), call.child("custom"))
    return call_of(call.label("id"), call.child("function") if "function" in call else call)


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


def write_message(message: Message) -> Json:
    if message.role == "tool":
        call_id = result.call_id if (result := message.tool_result) else ""
        return {"role": "tool", "tool_call_id": call_id, "content": message.text}
    written: Json = {"role": message.role, "content": message.text}
    if message.name:
        written["name"] = message.name
    if message.tool_calls:
        written["content"] = message.text or None
        written["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.tool_calls
        ]
    return written


def read_tools(raw: object) -> tuple[Tool, ...]:
    """Reads `tools`, or the older `functions`. Tools that a provider runs itself are left out."""
    if raw is None:
        return ()
    if not isinstance(raw, list):
        raise InputError(f"The tools must be a JSON list, but they are {kind_of(raw)}.")
    return tuple(
        tool_of(tool.child("function") if "function" in tool else tool)
        for tool in numbered(raw, "Tool")
        if tool.word("type", "function") == "function"
    )


def write_tools(tools: Iterable[Tool]) -> list[Json]:
    return [{"type": "function", "function": write_function(tool)} for tool in tools]


def write_function(tool: Tool) -> Json:
    return present(
        name=tool.name, description=tool.description or None, parameters=schema_of(tool), strict=tool.strict
    )
