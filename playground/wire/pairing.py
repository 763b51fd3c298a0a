"""The rule that all protocols share: each tool call is followed at once by exactly one result."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from playground.core.media import Media
from playground.core.message import Message, Part, ProviderBlock, Text, ToolCall, ToolResult
from playground.wire.changes import Adjustment, Adjustments

NO_RESULT = "(no result)"


@dataclass(slots=True)
class _Round:
    """An assistant message with calls, and the results found so far, by the position of their call."""

    message: Message
    results: dict[int, Message] = field(default_factory=dict)
    first_open: int = 0

    def next_unanswered(self) -> int | None:
        while self.first_open in self.results:
            self.first_open += 1
        return self.first_open if self.first_open < len(self.message.tool_calls) else None


def pair(
    messages: Iterable[Message], changes: Adjustments, *, valid_id: re.Pattern[str], in_call_order: bool
) -> list[Message]:
    """Keeps every word: a result with no call becomes user text, and a call with no result gets one."""
    paired: list[Message] = []
    taken: set[str] = set()
    for entry in _gather(messages, changes):
        if isinstance(entry, Message):
            paired.append(entry)
            continue
        calls = [_with_usable_id(call, valid_id, taken, changes) for call in entry.message.tool_calls]
        paired.append(with_calls(entry.message, calls))
        order = [*entry.results, *(at for at in range(len(calls)) if at not in entry.results)]
        if in_call_order and order != sorted(order):
            changes.note(Adjustment.RESULT_SORTED)
            order.sort()
        paired.extend(_answer(calls[at], entry.results.get(at), changes) for at in order)
    return paired


def with_calls(message: Message, calls: list[ToolCall]) -> Message:
    """The message with each of its calls swapped for the one in the same position."""
    if tuple(calls) == message.tool_calls:
        return message
    swapped = iter(calls)
    parts: list[Part] = [next(swapped) if isinstance(part, ToolCall) else part for part in message.parts]
    return replace(message, parts=tuple(parts))


def _gather(messages: Iterable[Message], changes: Adjustments) -> list[Message | _Round]:
    entries: list[Message | _Round] = []
    waiting: dict[str, tuple[_Round, deque[int]]] = {}
    for message in messages:
        if message.role == "tool":
            if not _place(message, entries[-1] if entries else None, waiting, changes):
                changes.note(Adjustment.RESULT_ORPHANED)
                entries.append(Message("user", (Text(f"[tool result] {message.text}"), *message.media)))
        elif message.role == "assistant" and message.tool_calls:
            entries.append(round_ := _Round(message))
            for at, call in enumerate(message.tool_calls):
                if call.id not in waiting or waiting[call.id][0] is not round_:
                    waiting[call.id] = (round_, deque())
                waiting[call.id][1].append(at)
        else:
            entries.append(message)
    return entries


def _place(
    message: Message,
    last: Message | _Round | None,
    waiting: dict[str, tuple[_Round, deque[int]]],
    changes: Adjustments,
) -> bool:
    """Files a result under its call, if there is one that it can answer."""
    call_id = result.call_id if (result := message.tool_result) else ""
    if not call_id:
        if not isinstance(last, _Round) or (at := last.next_unanswered()) is None:
            return False
        changes.note(Adjustment.RESULT_MATCHED)
        last.results[at] = message
        return True
    if call_id not in waiting:
        return False
    round_, positions = waiting[call_id]
    while positions and positions[0] in round_.results:
        positions.popleft()
    if not positions:
        return False
    if round_ is not last:
        changes.note(Adjustment.RESULT_MOVED)
    round_.results[positions.popleft()] = message
    return True


def _with_usable_id(
    call: ToolCall, valid: re.Pattern[str], taken: set[str], changes: Adjustments
) -> ToolCall:
    """A new id depends only on the calls before it, so a growing conversation keeps its cached prefix."""
    if call.id in taken or not valid.fullmatch(call.id):
        changes.note(Adjustment.CALL_ID)
        number = len(taken) + 1
        shape = "call_{}" if valid.fullmatch("call_1") else "call{:05}"  # Mistral takes nine, and no "_".
        while shape.format(number) in taken:
            number += 1
        call = replace(call, id=shape.format(number))
    taken.add(call.id)
    return call


def _answer(call: ToolCall, message: Message | None, changes: Adjustments) -> Message:
    if message is None:
        changes.note(Adjustment.RESULT_ADDED, NO_RESULT)
        return Message("tool", (ToolResult(call.id, NO_RESULT, call.name),))
    result = message.tool_result or ToolResult("", "")
    inside = (part for part in message.parts if isinstance(part, Media | ProviderBlock))
    parts = (replace(result, call_id=call.id, content=message.text, name=call.name), *inside)
    return message if parts == message.parts else replace(message, parts=parts)
