"""Turns any list that a user can compose into one that a protocol accepts, noting each change."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from operator import is_

from playground.core.extra import kept_for
from playground.core.media import Media
from playground.core.message import Attachment, Message, Part, ProviderBlock, ProviderState, Text, ToolCall
from playground.core.model import Model
from playground.core.request import Request
from playground.families import family_of
from playground.text.loose_json import Json, json_object
from playground.wire.changes import Adjustment, Adjustments
from playground.wire.extras import spelled
from playground.wire.media import sendable
from playground.wire.pairing import pair, with_calls
from playground.wire.parameters import Key
from playground.wire.reading import BLANK_TURN, OWN_TURN, PREFILL

OPENING = "(start of conversation)"
CLOSING = "(continue)"
RAW_ARGUMENTS = "raw_arguments"
_NOT_IN_A_TOOL_NAME = re.compile(r"[^A-Za-z0-9_-]")


@dataclass(frozen=True, slots=True)
class Rules:
    """What a protocol demands of a list of messages, and where it states each parameter."""

    call_id: re.Pattern[str]
    keys: Callable[[Model], tuple[Key, ...]]
    takes_turns: bool = False
    """Instructions stand apart; the rest is never blank, and opens and ends on the user."""
    has_names: bool = False


def arrange(request: Request, rules: Rules, changes: Adjustments) -> list[Message]:
    offered, family = {tool.name for tool in request.tools}, family_of(request.model)
    carried = (_for_model(message, request.model, changes) for message in request.messages)
    messages = [_tidy(message, rules, offered, changes) for message in carried if message]
    in_place = request.model.protocol == "anthropic" and family.system_mid_conversation
    if rules.takes_turns:
        said = [message for message in messages if _says_something(message)]
        changes.note(Adjustment.BLANK, times=len(messages) - len(said))
        changes.note(Adjustment.DEVELOPER, times=sum(message.role == "developer" for message in said))
        messages = said if in_place else _instructions_first(said, changes)
    answers = _answers_to_stored_calls(request, messages)
    rest = messages[len(answers) :]
    valid_id = re.compile(family.call_id) if family.call_id else rules.call_id
    messages = answers + pair(rest, changes, valid_id=valid_id, in_call_order=rules.takes_turns)
    if rules.takes_turns or not messages:
        _open_and_close(messages, family.prefill, changes)
    return _instructions_after_the_user(messages, changes) if in_place else messages


def _says_something(message: Message) -> bool:
    return message.role == "tool" or message.has_content or spelled(message.extra, BLANK_TURN)


def _for_model(message: Message, model: Model, changes: Adjustments) -> Message | None:
    """Without what only another protocol knows, or this model cannot read. None if nothing is left."""
    first = message.parts[0] if len(message.parts) == 1 else None
    if isinstance(first, Text) and not (first.extra or message.extra):
        return message
    parts: list[Part] = []
    for part in message.parts:
        if isinstance(part, Attachment):
            changes.note(Adjustment.ATTACHMENT)
        elif isinstance(part, Media):
            part = sendable(part, message.role, model, changes)
        if isinstance(part, ProviderBlock) and part.protocol != model.protocol:
            changes.note(Adjustment.BLOCK_DROPPED, part.name)
        elif isinstance(part, Attachment | ProviderBlock | ProviderState):
            parts.append(part)
        elif part.extra and part.extra.protocol != model.protocol:
            changes.note_dropped(part.extra)
            parts.append(replace(part, extra=None))
        else:
            parts.append(part)
    extra = message.extra
    if extra and extra.protocol != model.protocol:
        changes.note_dropped(extra)
        extra = None
    if extra is message.extra and len(parts) == len(message.parts) and all(map(is_, parts, message.parts)):
        return message
    kept = replace(message, parts=tuple(parts), extra=extra)
    return kept if kept.has_content or len(parts) == len(message.parts) or kept.role == "tool" else None


def _tidy(message: Message, rules: Rules, offered: set[str], changes: Adjustments) -> Message:
    if message.name and (not rules.has_names or message.role == "tool"):
        changes.note(Adjustment.NAME_DROPPED)
    if len(message.parts) == 1 and isinstance(message.parts[0], Text):
        return message
    if message.tool_calls and message.role != "assistant":
        changes.note(Adjustment.CALL_AS_TEXT)
        calls = (Text(f"[calls {call.name} with {call.arguments}]") for call in message.tool_calls)
        return replace(message, parts=(*(p for p in message.parts if not isinstance(p, ToolCall)), *calls))
    return with_calls(message, [_with_usable_name(call, offered, changes) for call in message.tool_calls])


def _with_usable_name(call: ToolCall, offered: set[str], changes: Adjustments) -> ToolCall:
    name = _NOT_IN_A_TOOL_NAME.sub("_", call.name)[:64] or "_"
    if name == call.name or call.name in offered:
        return call
    changes.note(Adjustment.NAME_CHANGED)
    return replace(call, name=name)


def _instructions_first(messages: list[Message], changes: Adjustments) -> list[Message]:
    instructions = [message for message in messages if message.is_instruction]
    leading = next((at for at, message in enumerate(messages) if not message.is_instruction), len(messages))
    changes.note(Adjustment.SYSTEM_MOVED, times=len(instructions) - leading)
    return instructions + [message for message in messages if not message.is_instruction]


def _instructions_after_the_user(messages: list[Message], changes: Adjustments) -> list[Message]:
    """In mid-conversation, Claude takes system text only between a user's turn and the reply to it."""
    placed: list[Message] = []
    waiting: list[Message] = []
    begun, passed = False, 0
    for message in messages:
        if message.is_instruction and begun:
            waiting.append(message)
            continue
        if message.role == "assistant" and placed and placed[-1].role != "assistant":
            placed += waiting
            changes.note(Adjustment.SYSTEM_LATER, times=passed)
            waiting = []
        placed.append(message)
        begun, passed = not message.is_instruction, len(waiting)
    changes.note(Adjustment.SYSTEM_LATER, times=passed)
    return placed + waiting


def _answers_to_stored_calls(request: Request, messages: list[Message]) -> list[Message]:
    """Results at the head of a continuation, whose calls are in the provider's copy."""
    answers = []
    imported = kept_for("openai-responses", request.parameters.extra)
    continues = (
        request.previous_response_id or imported.get("previous_response_id") or imported.get("conversation")
    )
    if continues and request.model.protocol == "openai-responses":
        for message in messages:
            if message.role != "tool" or not (message.tool_result and message.tool_result.call_id):
                break
            answers.append(message)
    return answers


def _open_and_close(messages: list[Message], takes_prefill: bool, changes: Adjustments) -> None:
    spoken = [at for at, message in enumerate(messages) if not message.is_instruction]
    first = messages[spoken[0]] if spoken else None
    if first is None or (
        first.role == "assistant" and not (spelled(first.extra, OWN_TURN) or first.is_compaction)
    ):
        changes.note(Adjustment.OPENED, OPENING)
        messages.insert(spoken[0] if spoken else len(messages), Message.of("user", OPENING))
    last = next(message for message in reversed(messages) if not message.is_instruction)
    is_paused = bool(last.server_calls[0]) or (last.is_compaction and not last.text.strip())
    if last.role == "assistant" and not (is_paused or (takes_prefill and spelled(last.extra, PREFILL))):
        changes.note(Adjustment.CLOSED, CLOSING)
        messages.append(Message.of("user", CLOSING))


def turns(
    messages: Iterable[Message], blocks: Callable[[Message], list[Json]], changes: Adjustments
) -> list[tuple[str, list[Json], Message]]:
    """Alternating turns, each as its role, its blocks and its first message."""
    found: list[tuple[str, list[Json], Message]] = []
    merged = results = 0
    for message in messages:
        role = "system" if message.is_instruction else "assistant" if message.role == "assistant" else "user"
        results += message.role == "tool"
        if (
            found
            and found[-1][0] == role
            and (message.role == "tool" or not spelled(message.extra, OWN_TURN))
        ):
            merged += message.role != "tool"
            found[-1][1].extend(blocks(message))
        else:
            found.append((role, blocks(message), message))
    changes.note(Adjustment.RESULT_AS_USER, times=results)
    changes.note(Adjustment.MERGED, times=merged)
    return found


def pieces(message: Message) -> list[Part]:
    """The parts to write, in order. Its text is one piece, unless it stands among media or came in blocks."""
    parts = message.parts
    if any(isinstance(p, Media | ProviderBlock) or (isinstance(p, Text) and p.extra) for p in parts):
        texts = (Text(part.placeholder) if isinstance(part, Attachment) else part for part in parts)
        said: list[Part] = [part for part in texts if not isinstance(part, Text) or part.text.strip()]
        return said or [Text(message.text)]
    others: list[Part] = [part for part in parts if isinstance(part, ToolCall | ProviderState)]
    if message.text.strip() or not message.tool_calls:
        # Unless a provider fixed the order, nothing stands between calls and results.
        fixed = len(others) > len(message.tool_calls)
        first = (at for at, part in enumerate(parts) if not isinstance(part, ToolCall | ProviderState))
        others.insert(next(first, len(others)) if fixed else 0, Text(message.text))
    return others


def arguments_object(call: ToolCall, changes: Adjustments) -> Json:
    """For protocols that carry arguments as an object, and so cannot carry broken ones."""
    arguments = json_object(call.arguments.strip() or "{}")
    if arguments is None:
        changes.note(Adjustment.ARGUMENTS, RAW_ARGUMENTS)
        return {RAW_ARGUMENTS: call.arguments}
    return arguments
