"""A provider's compaction block always stays, and what it stands for is not sent."""

from bisect import bisect_left
from dataclasses import replace

from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.message import Message, ProviderBlock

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
