"""What a policy may not part: a tool call from its results, or a request from its compaction block."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.message import Message, ProviderBlock, ToolCall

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


REPLACED = "replaced by the provider's compaction"


def after_compaction(conversation: Conversation) -> tuple[Conversation, int]:
    """A twin with the latest block pinned and what it replaces switched off, and where that block stands."""
    found = conversation.derive(_Compactions, _Compactions).found
    if not (number := bisect_left(found, (len(conversation),))):
        return conversation, 0
    at, replaces = found[number - 1]
    twin = conversation.derive((_Compacted, at), lambda: _Compacted(at, replaces))
    return twin.conversation.upto(len(conversation)), at if replaces else 0


def with_replaced(context: Context, conversation: Conversation, upto: int) -> Context:
    """A Context of the twin, as one of the conversation itself."""
    spans = (
        replace(span, fate="dropped", why=REPLACED) if span.fate == "off" and span.stop <= upto else span
        for span in context.stretches
    )
    return replace(context, conversation=conversation, stretches=tuple(spans))


class _Compactions:
    def __init__(self) -> None:
        self.found: list[tuple[int, bool]] = []
        """The position of each, and whether it replaces what is before it."""
        self._length, self._has_replies = 0, False

    def add(self, message: Message) -> None:
        if message.enabled and message.is_compaction:
            # OpenAI's /responses/compact puts the user's messages before its item, and they are still read.
            is_item = any(isinstance(p, ProviderBlock) and p.protocol != "anthropic" for p in message.parts)
            self.found.append((self._length, self._has_replies or not is_item))
        self._length += 1
        self._has_replies = self._has_replies or message.role == "assistant"


class _Compacted:
    def __init__(self, at: int, replaces: bool) -> None:
        self.conversation = Conversation()
        self._at, self._replaces = at, replaces

    def add(self, message: Message) -> None:
        if len(self.conversation) == self._at:
            message = replace(message, pinned=True)
        elif len(self.conversation) < self._at and self._replaces and not message.is_instruction:
            message = replace(message, enabled=False)
        self.conversation = self.conversation.append(message)
