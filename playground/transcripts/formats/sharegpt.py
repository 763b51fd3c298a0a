"""ShareGPT: `conversations` of `from` and `value`, with tool calls as JSON in the value."""

from typing import Any

from playground import wire
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message, ToolCall
from playground.text.loose_json import a_list, as_text, lower_keys, objects
from playground.transcripts.decoding import json_value
from playground.transcripts.fields import read_role
from playground.transcripts.limits import check_depth
from playground.transcripts.transcript import JsonFormat, Transcript


def _turns(record: dict[str, Any]) -> object:
    return record.get("conversations", record.get("conversation", record.get("items")))


def _recognises(record: dict[str, Any]) -> bool:
    """Some exports use the same key for a list of whole conversations."""
    turns = _turns(record)
    if not isinstance(turns, list) or not turns:
        return "conversations" in record
    return any(
        isinstance(turn, dict) and lower_keys(turn).keys() & {"from", "role", "value"} for turn in turns
    )


def _read(record: dict[str, Any]) -> Transcript:
    system = as_text(record.get("system"))
    messages = [Message.of("system", system)] if system.strip() else []
    for number, turn in enumerate(objects(_turns(record), '"conversations"'), 1):
        messages += _messages(lower_keys(turn), f"Message {number}", messages[-1] if messages else None)
    tools = wire.read_tools(a_list(_embedded(record.get("tools") or None, '"tools"'), '"tools"'))
    return Transcript("", Conversation(wire.linked(messages)), tools)


def _messages(turn: dict[str, Any], place: str, before: Message | None) -> list[Message]:
    speaker = turn.get("from", turn.get("role"))
    if "value" not in turn and "content" not in turn:
        raise InputError(f'{place} has no "value".')
    value = turn.get("value", turn.get("content"))
    if as_text(speaker).strip().lower() in ("function_call", "tool_call"):
        return [Message("assistant", _calls(value, place))]
    role = read_role(speaker, place)
    if role == "tool" and before and len(before.tool_calls) > 1:
        return [Message.of(role, text) for text in _results(value, len(before.tool_calls))]
    return [Message.of(role, as_text(value))]


def _calls(value: object, place: str) -> tuple[ToolCall, ...]:
    written = _embedded(value, place)
    calls = objects(written if isinstance(written, list) else [written], place)
    if not calls or not all(call.get("name") for call in calls):
        raise InputError(f'{place} is a function call with no "name".')
    return tuple(ToolCall("", as_text(call["name"]), as_text(call.get("arguments") or {})) for call in calls)


def _results(value: object, calls: int) -> list[str]:
    """Parallel calls share one observation: a list with an entry for each."""
    try:
        results = _embedded(value, "")
    except InputError:
        results = None
    return list(map(as_text, results if isinstance(results, list) and len(results) == calls else [value]))


def _embedded(value: object, place: str) -> Any:
    try:
        parsed = json_value(value) if isinstance(value, str) else value
        check_depth(parsed)
    except InputError as error:
        raise InputError(f"{place} should hold JSON. {error}") from None
    return parsed


FORMAT = JsonFormat("sharegpt", "ShareGPT", _recognises, _read)
