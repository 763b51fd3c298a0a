"""A tool call and its results stay or go together, since providers refuse one without the other."""

from collections.abc import Callable, Sequence

from playground.core.message import Message, ToolCall

NO_RESULT = "its tool call has no result"
NO_CALL = "answers no tool call"
RESULT_OFF = "its tool result is switched off"
CALL_OFF = "its tool call is switched off"
CALL_LEFT_OUT = "its tool call is left out"
MISSING = (NO_RESULT, NO_CALL, CALL_LEFT_OUT)
"""The faults that nobody chose, by switching something off."""


def calls_in(message: Message) -> tuple[ToolCall, ...]:
    """Only the assistant calls tools, whatever is left in a message whose role was changed."""
    return message.tool_calls if message.role == "assistant" else ()


def opens_a_group(message: Message) -> bool:
    return bool(calls_in(message)) or (message.role == "assistant" and bool(message.server_calls[0]))


def goes_on(message: Message) -> bool:
    """Whether it belongs to the group before it: a result, or a reply that goes on from a paused one."""
    return message.role == "tool" or (message.role == "assistant" and bool(message.server_calls[1]))


def faults(group: Sequence[Message], is_on: Callable[[Message], bool]) -> list[str]:
    """For each message, why it cannot be sent for want of its partner; "" if it can.

    A group is a message that calls tools and all that follows it, up to the next message that is
    on and does not go on from it.
    """
    waiting: dict[str, int] = {}
    calls_off, results_off = set[str](), set[str]()
    found = [""] * len(group)
    answers = []
    for at, message in enumerate(group):
        result = message.tool_result
        if not is_on(message):
            calls_off.update(call.id for call in calls_in(message))
            results_off.update([result.call_id] if result else [])
        elif message.role != "tool":
            for call in calls_in(message):
                waiting[call.id] = waiting.get(call.id, 0) + 1
        elif result and waiting.get(result.call_id):
            waiting[result.call_id] -= 1
            answers.append(at)
        else:
            found[at] = CALL_OFF if result and result.call_id in calls_off else NO_CALL

    if unanswered := {call_id for call_id, count in waiting.items() if count}:
        switched_off = bool(unanswered & results_off)
        found[0] = RESULT_OFF if switched_off else NO_RESULT
        for at in answers:
            found[at] = "another result of its call is switched off" if switched_off else CALL_LEFT_OUT
    return found
