"""A Note: text that cost a call to make, kept with the messages that it covers."""

from dataclasses import dataclass, field
from typing import Literal

from playground.core.conversation import Conversation
from playground.core.message import new_id

NoteKind = Literal["summary", "facts"]


@dataclass(frozen=True, slots=True)
class Note:
    kind: NoteKind
    text: str
    """For facts, one to a line."""
    upto: int = 0
    """It covers the conversation's first `upto` messages; none if it was typed or carried in."""
    covers: str = ""
    """The digest of those messages."""
    recipe: str = ""
    """Tells apart Notes made from the same messages in different ways, such as with a role off."""
    by_mock: bool = False
    edited: bool = False
    call_id: str = ""
    id: str = field(default_factory=new_id)

    def is_stale(self, conversation: Conversation) -> bool:
        return self.upto > len(conversation) or conversation.digest(self.upto) != self.covers
