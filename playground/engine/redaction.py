"""With the `pii` guard redacting, policies see a redacted twin of the conversation.

Redacting before assembly keeps budgets and counts true to what is sent, and means that no
summary is ever made from the original text.
"""

from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.setup import Setup
from playground.guards import redact_message


def is_redacting(setup: Setup) -> bool:
    return any(guard.name == "pii" and guard.action == "redact" for guard in setup.guards)


def as_sendable(conversation: Conversation, setup: Setup) -> Conversation:
    if not is_redacting(setup):
        return conversation
    return conversation.derive(_Twin, _Twin).conversation.upto(len(conversation))


class _Twin:
    def __init__(self) -> None:
        self.conversation = Conversation()

    def add(self, message: Message) -> None:
        self.conversation = self.conversation.append(redact_message(message))
