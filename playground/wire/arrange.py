"""Turns any list that a user can compose into one that a protocol accepts, noting each change."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from playground.core.message import Attachment, Message, ProviderState, Text, ToolCall
from playground.core.request import Request
from playground.wire.changes import Change, Changes
from playground.wire.fields import Json, json_object
from playground.wire.pairing import pair, with_calls
from playground.wire.state import opened

OPENING = "(start of conversation)"
CLOSING = "(continue)"
RAW_ARGUMENTS = "raw_arguments"
_NOT_IN_A_TOOL_NAME = re.compile(r"[^A-Za-z0-9_-]")


@dataclass(frozen=True, slots=True)
class Rules:
    """What a protocol demands of a list of messages."""

    call_id: re.Pattern[str]
    takes_turns: bool = False
    """Instructions stand apart; the rest is never blank, and opens and ends on the user."""
    has_names: bool = False


def arrange(request: Request, rules: Rules, changes: Changes) -> list[Message]:
    offered = {tool.name for tool in request.tools}
    messages = [_tidy(message, rules, offered, changes) for message in request.messages]
    if rules.takes_turns:
        said = [m for m in messages if m.role == "tool" or m.tool_calls or m.text.strip()]
        changes.note(Change.BLANK, times=len(messages) - len(said))
        messages = _instructions_first(said, changes)
    answers = _answers_to_stored_calls(request, messages)
    rest = messages[len(answers) :]
    messages = answers + pair(rest, changes, valid_id=rules.call_id, in_call_order=rules.takes_turns)
    if rules.takes_turns or not messages:
        _open_and_close(messages, changes)
    return messages


def _tidy(message: Message, rules: Rules, offered: set[str], changes: Changes) -> Message:
    if message.name and (not rules.has_names or message.role == "tool"):
        changes.note(Change.NAME_DROPPED)
    if len(message.parts) == 1 and isinstance(message.parts[0], Text):
        return message
    if any(isinstance(part, Attachment) for part in message.parts):
        changes.note(Change.ATTACHMENT)
    if message.tool_calls and message.role != "assistant":
        changes.note(Change.CALL_AS_TEXT)
        calls = (Text(f"[calls {call.name} with {call.arguments}]") for call in message.tool_calls)
        return replace(message, parts=(*(p for p in message.parts if not isinstance(p, ToolCall)), *calls))
    return with_calls(message, [_with_usable_name(call, offered, changes) for call in message.tool_calls])


def _with_usable_name(call: ToolCall, offered: set[str], changes: Changes) -> ToolCall:
    name = _NOT_IN_A_TOOL_NAME.sub("_", call.name)[:64] or "_"
    if name == call.name or call.name in offered:
        return call
    changes.note(Change.NAME_CHANGED)
    return replace(call, name=name)


def _instructions_first(messages: list[Message], changes: Changes) -> list[Message]:
    instructions = [message for message in messages if message.is_instruction]
    leading = next((at for at, message in enumerate(messages) if not message.is_instruction), len(messages))
    changes.note(Change.DEVELOPER, times=sum(message.role == "developer" for message in instructions))
    changes.note(Change.SYSTEM_MOVED, times=len(instructions) - leading)
    return instructions + [message for message in messages if not message.is_instruction]


def _answers_to_stored_calls(request: Request, messages: list[Message]) -> list[Message]:
    """Results at the head of a continuation, whose calls are in the provider's copy."""
    answers = []
    if request.previous_response_id and request.model.protocol == "openai-responses":
        for message in messages:
            if message.role != "tool" or not (message.tool_result and message.tool_result.call_id):
                break
            answers.append(message)
    return answers


def _open_and_close(messages: list[Message], changes: Changes) -> None:
    first = sum(message.is_instruction for message in messages)
    if first == len(messages) or messages[first].role == "assistant":
        changes.note(Change.OPENED, OPENING)
        messages.insert(first, Message.of("user", OPENING))
    if messages[-1].role == "assistant":
        changes.note(Change.CLOSED, CLOSING)
        messages.append(Message.of("user", CLOSING))


def turns(
    messages: Iterable[Message], blocks: Callable[[Message], list[Json]], changes: Changes
) -> list[tuple[bool, list[Json]]]:
    """Alternating turns, each as whether it is the model's, and its blocks."""
    found: list[tuple[bool, list[Json]]] = []
    merged = results = 0
    for message in messages:
        by_model = message.role == "assistant"
        results += message.role == "tool"
        if found and found[-1][0] == by_model:
            merged += message.role != "tool"
            found[-1][1].extend(blocks(message))
        else:
            found.append((by_model, blocks(message)))
    changes.note(Change.RESULT_AS_USER, times=results)
    changes.note(Change.MERGED, times=merged)
    return found


def pieces(message: Message) -> Iterator[tuple[list[Json], str | ToolCall]]:
    """A message's text, whole, and its calls, each with the provider state that came just before it."""
    state: list[Json] = []
    text = message.text if message.text.strip() or not message.tool_calls else None
    if text is not None and not any(isinstance(part, ProviderState) for part in message.parts):
        yield [], text  # Unless a provider fixed the order, nothing stands between calls and results.
        text = None
    for part in message.parts:
        if isinstance(part, ProviderState):
            state.append(opened(part))
        elif isinstance(part, ToolCall):
            yield state, part
            state = []
        elif text is not None:
            yield state, text
            state, text = [], None
    if text is not None:
        yield [], text


def arguments_object(call: ToolCall, changes: Changes) -> Json:
    """For protocols that carry arguments as an object, and so cannot carry broken ones."""
    arguments = json_object(call.arguments.strip() or "{}")
    if arguments is None:
        changes.note(Change.ARGUMENTS, RAW_ARGUMENTS)
        return {RAW_ARGUMENTS: call.arguments}
    return arguments
