"""With the `pii` guard redacting, policies see a redacted twin of the conversation.

Redacting before assembly keeps budgets and counts true to what is sent, and means that no
summary is ever made from the original text.
"""

from collections.abc import Iterable
from dataclasses import replace

from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.note import Note
from playground.core.setup import Setup
from playground.guards import redact, redact_message


def is_redacting(setup: Setup) -> bool:
    return any(guard.name == "pii" and guard.action == "redact" for guard in setup.guards)


def as_sendable(conversation: Conversation, setup: Setup) -> Conversation:
    if not is_redacting(setup):
        return conversation
    return conversation.derive(_Twin, _Twin).conversation.upto(len(conversation))


def sendable_notes(notes: Iterable[Note], setup: Setup) -> tuple[Note, ...]:
    """A Note may have been typed, or made before the guard was switched on."""
    if not is_redacting(setup):
        return tuple(notes)
    return tuple(replace(note, text=redact(note.text)) for note in notes)


class _Twin:
    def __init__(self) -> None:
        self.conversation = Conversation()

    def add(self, message: Message) -> None:
        self.conversation = self.conversation.append(redact_message(message))
