"""What the readers of all four request shapes share: roles, turns, tools and tool calls."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from playground.core.errors import InputError
from playground.core.extra import Extra
from playground.core.message import ROLES, Message, Part, Role, Text, ToolCall, ToolResult
from playground.core.message import check_size as check_text_size
from playground.core.model import ProtocolName
from playground.core.request import Tool
from playground.text.loose_json import Fields, Json, compact, json_object
from playground.wire.extras import LOG_KEYS, leftover, spelled

_ROLES: dict[str, Role] = {role: role for role in ROLES}
_ROLES |= {"function": "tool", "human": "user", "model": "assistant", "ai": "assistant"}
CUSTOM = "custom"
OWN_TURN = "own turn"
"""Marks a turn that we would have merged with the one before, or put an opening in front of."""
PREFILL = "prefill"
"""Marks the start of a reply that a body ended on, for the model to continue."""
BLANK_TURN = "blank turn"
"""Marks an empty reply that a body really held, which is therefore sent again."""


Block = Part | tuple[Part, ...]
"""One block of a turn. A tool result is a tuple, of itself and the parts inside it."""


class Contents(NamedTuple):
    """What a body holds besides its model and parameters."""

    messages: list[Message]
    tools: list[Tool]
    other_tools: list[Json]
    """Those that are not functions, such as a provider's web search."""


_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema")


def role_of(message: Fields, default: str | None = None) -> Role:
    role = message.get("role")
    role = _ROLES.get(role.strip().lower() if isinstance(role, str) else (role is None and default) or "")
    if role is None:
        raise message.wrong("role", f"one of {', '.join(ROLES)}")
    return role


def turn_extra(protocol: ProtocolName, turn: Fields, known: str, stands_apart: bool) -> Extra | None:
    return leftover(protocol, turn, f"{known} {LOG_KEYS}", OWN_TURN if stands_apart else "")


def messages_of(role: Role, parts: Sequence[Block], whole: bool, extra: Extra | None = None) -> list[Message]:
    """The messages in one turn. Each result is its own, and unless `whole` so is each text.

    The first message gets the turn's `extra`.
    """
    groups: list[list[Part]] = []
    spoken = False
    for part in parts:
        whole = whole or isinstance(part, ToolCall)  # What follows a call belongs with it.
        if isinstance(part, tuple):
            groups.append(list(part))
            continue
        if (
            not groups
            or isinstance(groups[-1][0], ToolResult)
            or (isinstance(part, Text) and spoken and not whole)
        ):
            groups.append([])
            spoken = False
        groups[-1].append(part)
        spoken = spoken or isinstance(part, Text)
    speaker: Role = "user" if role == "tool" else role
    return [
        Message(
            "tool" if isinstance(group[0], ToolResult) else speaker, tuple(group), extra=None if at else extra
        )
        for at, group in enumerate(groups)
    ]


def add_turn(messages: list[Message], turn: list[Message]) -> None:
    """A reply that follows tool calls at once joins them, since one turn of results answers both."""
    if messages and turn and messages[-1].tool_calls and messages[-1].role == turn[0].role == "assistant":
        messages[-1] = replace(messages[-1], parts=messages[-1].parts + turn[0].parts)
        turn = turn[1:]
    messages += turn


class Linker:
    """Gives each tool call an id, and each result its call's id and name, one message at a time.

    A result with no id answers the first waiting call of its name, or of any name if it has none.
    """

    def __init__(self, coming: Sequence[Message] = ()) -> None:
        """`coming` are the messages, if they are known ahead. The ids that they use are then left alone."""
        given = {call.id for message in coming for call in message.tool_calls}
        self._fresh = (id for number in count(1) if (id := f"call_{number}") not in given)
        self._claimed = {result.call_id for message in coming if (result := message.tool_result)}
        self._answered: set[str] = set()
        self._names: dict[str, str] = {}
        self._waiting = defaultdict[str, deque[str]](deque)

    def parts_of(self, message: Message) -> tuple[Part, ...]:
        if message.tool_calls:
            self._waiting.clear()
            self._answered.clear()
        return tuple(map(self._linked, message.parts))

    def _linked(self, part: Part) -> Part:
        if isinstance(part, ToolCall):
            part = part if part.id else replace(part, id=next(self._fresh))
            self._names[part.id] = part.name
            if part.id not in self._claimed:
                self._waiting[part.name].append(part.id)
                self._waiting[""].append(part.id)
        elif isinstance(part, ToolResult):
            queue = self._waiting[part.name]
            while queue and queue[0] in self._answered:
                queue.popleft()
            call_id = part.call_id or (queue[0] if queue else "")
            self._answered.add(call_id)
            return replace(part, call_id=call_id, name=self._names.get(call_id, part.name))
        return part


def linked(messages: Iterable[Message]) -> list[Message]:
    linker = Linker(messages := list(messages))
    return [
        replace(each, parts=linker.parts_of(each)) if each.tool_calls or each.tool_result else each
        for each in messages
    ]


def check_sizes(messages: list[Message]) -> list[Message]:
    for number, message in enumerate(messages, 1):
        try:
            check_text_size(message.text + "".join(call.arguments for call in message.tool_calls))
        except InputError as error:
            raise InputError(f'Message {number}: "content" is too long. {error}') from None
    return messages


def call_of(
    call_id: str, function: Fields, arguments: str = "arguments", extra: Extra | None = None
) -> ToolCall:
    return ToolCall(call_id, function.text("name", None), function.json(arguments, "{}"), extra)


def custom_call_of(call_id: str, call: Fields, extra: Extra | None) -> ToolCall:
    """A call to one of OpenAI's `custom` tools, which take free text in place of JSON."""
    return ToolCall(call_id, call.text("name", None), compact({"input": call.text("input")}), extra)


def custom_input(call: ToolCall) -> str | None:
    """The free text of a call that was read as a custom one, in this protocol."""
    text = (json_object(call.arguments) or {}).get("input") if spelled(call.extra, CUSTOM) else None
    return text if isinstance(text, str) else None


def tool_of(definition: Fields, protocol: ProtocolName, schema: str = "parameters", *spelling: str) -> Tool:
    # A list of tools is often pasted from MCP or from another protocol, which name the schema otherwise.
    schema = next((key for key in (schema, *_SCHEMA_KEYS) if key in definition.raw), schema)
    known = f"name description strict {schema} {'type' if protocol != 'anthropic' else ''}"
    extra = leftover(protocol, definition, known, *spelling)
    tool = Tool(definition.text("name", None), definition.text("description"), extra=extra)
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
