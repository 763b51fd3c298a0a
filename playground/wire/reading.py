"""What the readers of all four request shapes share: roles, content parts, tools and tool results."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace

from playground.core.errors import InputError
from playground.core.message import ROLES, Attachment, Message, Part, Role, Text, ToolCall, ToolResult
from playground.core.message import check_size as check_text_size
from playground.core.request import Tool
from playground.wire.fields import Fields, Json, compact, json_object
from playground.wire.pairing import with_calls

_ROLES: dict[str, Role] = {role: role for role in ROLES}
_ROLES |= {"function": "tool", "human": "user", "model": "assistant", "ai": "assistant"}
_MEDIA = ("image", "audio", "video", "file", "document")
_REASONING = ("thinking", "redacted_thinking", "reasoning")


def role_of(message: Fields, default: str | None = None) -> Role:
    role = message.get("role")
    role = _ROLES.get(role.strip().lower() if isinstance(role, str) else (role is None and default) or "")
    if role is None:
        raise message.wrong("role", f"one of {', '.join(ROLES)}")
    return role


def content_part(part: Fields) -> Part | None:
    """Text or an attachment. Reasoning gives None: it cannot be replayed from a copy."""
    kind = part.word("type", "text")
    if kind in ("text", "input_text", "output_text", "refusal"):
        return Text(part.text("refusal" if kind == "refusal" else "text", None))
    if kind in _REASONING:
        return None
    if kind == "document" and isinstance(source := part.get("source"), dict) and source.get("type") == "text":
        return Text(part.child("source").text("data"))  # Anthropic's plain-text document is read whole.
    if media := next((media for media in _MEDIA if media in kind), None):
        about = part.child("file") if isinstance(part.get("file"), dict) else part
        return Attachment(media, about.text("filename") or about.text("title"))
    raise part.wrong("type", "text, or a kind of image, audio or file")


def content_parts(holder: Fields, name: str = "content") -> list[Part]:
    """Reads a field that is text, a list of parts, or absent."""
    content = holder.get(name)
    if content is None or isinstance(content, str):
        return [] if content is None else [Text(content)]
    if not isinstance(content, list):
        raise holder.wrong(name, "text or a list of parts")
    parts = (
        Text(part) if isinstance(part, str) else content_part(Fields(part, f"{holder.place}, part {number}"))
        for number, part in enumerate(content, 1)
    )
    return [part for part in parts if part]


def result_text(holder: Fields, name: str = "content") -> str:
    """A tool's output: text, a list of parts, or any other JSON."""
    content = holder.get(name)
    if isinstance(content, list) and all(isinstance(part, dict) and "type" in part for part in content):
        try:
            return Message("tool", tuple(content_parts(holder, name))).text
        except InputError:
            pass  # It is the tool's own data, which happens to have a "type".
    return holder.json(name)


def messages_of(role: Role, parts: list[Part], whole: bool) -> list[Message]:
    """The messages in one turn. Each result is its own, and unless `whole` so is each text."""
    groups: list[list[Part]] = []
    for part in parts:
        whole = whole or isinstance(part, ToolCall)  # What follows a call belongs with it.
        apart = isinstance(part, ToolResult) or (isinstance(part, Text) and not whole)
        if apart or not groups or isinstance(groups[-1][0], ToolResult):
            groups.append([])
        groups[-1].append(part)
    spoken: Role = "user" if role == "tool" else role
    return [Message("tool" if isinstance(g[0], ToolResult) else spoken, tuple(g)) for g in groups]


def linked(messages: Iterable[Message]) -> list[Message]:
    """Gives each call an id, and each result its call's name. Results with no id match calls with none."""
    messages = list(messages)
    names: dict[str, str] = {}
    given = {call.id for message in messages if message.role == "assistant" for call in message.tool_calls}
    unnamed: dict[str, deque[str]] = defaultdict(deque)
    answered: set[str] = set()
    number = 0
    for at, message in enumerate(messages):
        if message.role == "assistant" and message.tool_calls:
            unnamed.clear()
            calls = []
            for call in message.tool_calls:
                if not call.id:
                    while f"call_{(number := number + 1)}" in given:
                        pass
                    call = replace(call, id=f"call_{number}")
                    unnamed[call.name].append(call.id)
                    unnamed[""].append(call.id)
                names[call.id] = call.name
                calls.append(call)
            messages[at] = with_calls(message, calls)
        elif message.role == "tool" and (result := message.tool_result):
            queue = unnamed[result.name]
            while queue and queue[0] in answered:
                queue.popleft()
            call_id = result.call_id or (queue[0] if queue else "")
            answered.add(call_id)
            part = ToolResult(call_id, result.content, names.get(call_id, result.name), result.is_error)
            messages[at] = replace(message, parts=(part,))
    return messages


def check_sizes(messages: list[Message]) -> list[Message]:
    for number, message in enumerate(messages, 1):
        try:
            check_text_size(message.text + "".join(call.arguments for call in message.tool_calls))
        except InputError as error:
            raise InputError(f'Message {number}: "content" is too long. {error}') from None
    return messages


def call_of(call_id: str, function: Fields, arguments: str = "arguments") -> ToolCall:
    return ToolCall(call_id, function.text("name", None), function.json(arguments, "{}"))


def custom_call_of(call_id: str, call: Fields) -> ToolCall:
    """A call to one of OpenAI's `custom` tools, which take free text in place of JSON."""
    return ToolCall(call_id, call.text("name", None), compact({"input": call.text("input")}))


def tool_of(definition: Fields, schema: str = "parameters") -> Tool:
    tool = Tool(definition.text("name", None), definition.text("description"))
    if parameters := definition.json(schema):
        if json_object(parameters) is None:
            raise definition.wrong(schema, "a JSON Schema object")
        tool = replace(tool, parameters=parameters)
    strict = definition.get("strict")
    return replace(tool, strict=strict) if isinstance(strict, bool) else tool


def schema_of(tool: Tool) -> Json:
    schema = json_object(tool.parameters)
    if schema is None:
        raise InputError(f"The parameters of the tool {tool.name!r} are not a JSON object. Fix its schema.")
    return schema
