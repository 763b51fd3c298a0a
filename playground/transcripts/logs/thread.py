"""A conversation that a log tells in order, each message once. Each reply in it was one call."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from playground.core.billing import Usage
from playground.core.conversation import Conversation
from playground.core.message import Message, Part, ToolCall, ToolResult, new_id
from playground.core.trace import RecordedCall


class Linker:
    """Gives each tool call an id, and each result its call's id and name, one message at a time."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._waiting: dict[str, str] = {}

    def place(self, message: Message, at: float | None) -> Message:
        """The message with an id of its own. Its text is not copied."""
        if message.tool_calls:
            self._waiting.clear()
        return replace(message, parts=tuple(map(self._linked, message.parts)), id=new_id(), at=at, call_id="")

    def _linked(self, part: Part) -> Part:
        if isinstance(part, ToolCall):
            part = part if part.id else replace(part, id=f"call_{len(self._names) + 1}")
            self._names[part.id] = self._waiting[part.id] = part.name
        elif isinstance(part, ToolResult):
            asked = (key for key, name in self._waiting.items() if part.name in ("", name))
            call_id = part.call_id or next(asked, "")
            self._waiting.pop(call_id, None)
            return replace(part, call_id=call_id, name=self._names.get(call_id, part.name))
        return part


@dataclass(frozen=True, slots=True)
class Moment:
    """Where a conversation stood, to go back or to branch from."""

    context: Conversation = field(default_factory=Conversation)
    """What the next call would be sent."""
    messages: Conversation = field(default_factory=Conversation)
    last_call: str = ""


@dataclass(eq=False)
class Thread:
    title: str = ""
    key: str = ""
    """The log's own id for it, which a subagent gives as its `parent`."""
    parent: str = ""
    now: Moment = field(default_factory=Moment)
    calls: list[RecordedCall] = field(default_factory=list)
    stated_usage: Usage | None = None
    stated_cost: Decimal | None = None
    linker: Linker = field(default_factory=Linker)

    def add(self, message: Message, at: float | None = None) -> None:
        self._append(self.linker.place(message, at), self.now.last_call)

    def keep(self, message: Message) -> None:
        """Puts a message that was already said back into the context."""
        self.now = replace(self.now, context=self.now.context.append(message))

    def add_or_keep(self, message: Message, said: dict[str, Message], at: float | None) -> None:
        """For a history that the log writes out again. `said` holds the earlier messages by digest."""
        if message.digest in said:
            self.keep(said.pop(message.digest))
        else:
            self.add(message, at)

    def call(self, reply: Message | None, at: float | None, **facts: Any) -> None:
        """Records that the context so far was sent. `facts` are fields of the RecordedCall."""
        call_id = new_id()
        reply = reply and replace(self.linker.place(reply, at), call_id=call_id)
        now = self.now
        self.calls.append(RecordedCall(now.context, reply, at=at, id=call_id, follows=now.last_call, **facts))
        if reply:
            self._append(reply, call_id)

    def compact(self, kept: list[Message]) -> None:
        """From here on, calls are sent `kept` in place of all that came before."""
        self.now = replace(self.now, context=Conversation(kept))

    def _append(self, message: Message, last_call: str) -> None:
        self.now = Moment(self.now.context.append(message), self.now.messages.append(message), last_call)
