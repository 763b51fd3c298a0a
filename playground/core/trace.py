"""A Trace: the calls that another program made, as its log recorded them, grouped into conversations."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from playground.core.billing import Usage
from playground.core.conversation import Conversation
from playground.core.message import Message, new_id
from playground.core.model import Model, ProtocolName
from playground.core.parameters import Parameters
from playground.core.request import Tool


@dataclass(frozen=True, slots=True, eq=False)
class RecordedCall:
    """One call. What the log does not say is None or empty, and is never our own estimate."""

    messages: Conversation
    """What it was sent, as far as the log shows. A message that is resent is the very same object."""
    reply: Message | None = None
    tools: tuple[Tool, ...] = ()
    parameters: Parameters = field(default_factory=Parameters)
    model_name: str = ""
    """As the reply gave it, or else as it was asked for."""
    model: Model | None = None
    """The model that the name means, if we can place it."""
    protocol: ProtocolName | None = None
    """Known only where the log holds the request's body."""
    body: dict[str, Any] | None = None
    """The request's JSON, where the log holds it whole. Its values are shared with other calls: only read it.

    Without it, the messages were pieced together, and the system prompt and tools may be missing.
    """
    usage: Usage | None = None
    cost: Decimal | None = None
    """Dollars."""
    simulated: bool = False
    """Our mock answered, so the usage is simulated and nothing was spent."""
    at: float | None = None
    """In Unix seconds."""
    seconds: float | None = None
    error: str = ""
    place: str = ""
    """Where the log has it, such as "run.jsonl, line 7"."""
    id: str = field(default_factory=new_id)
    """The `call_id` of its reply."""
    follows: str = ""
    """The id of the call that it goes on from. That is not the one before after a retry or a side call."""


@dataclass(frozen=True, slots=True, eq=False)
class RecordedConversation:
    title: str
    calls: tuple[RecordedCall, ...]
    """In order, and never empty."""
    messages: Conversation
    """All that was said, once, even if it was later trimmed or compacted away.

    Abandoned branches and side calls, such as a title's or a judge's, are only in `calls`.
    """
    parent: int | None = None
    """For a subagent, the position in the Trace of the conversation that started it."""
    stated_usage: Usage | None = None
    """This and `stated_cost` are totals, from a log that has none for each call."""
    stated_cost: Decimal | None = None

    @property
    def usage(self) -> Usage | None:
        """The sum of what was recorded, or None if nothing was."""
        return self.stated_usage or _sum_usage(call.usage for call in self.calls)

    @property
    def cost(self) -> Decimal | None:
        """The sum of what was recorded, or None if nothing was."""
        return self.stated_cost or _sum_costs(call.cost for call in self.calls)


@dataclass(frozen=True, slots=True, eq=False)
class Trace:
    format: str
    """The first file's."""
    conversations: tuple[RecordedConversation, ...]
    """Never empty. Subagents come right after their parent."""
    skipped: tuple[str, ...] = ()
    """A sentence for each thing that was left out."""

    @property
    def calls(self) -> tuple[RecordedCall, ...]:
        """Every call, one conversation after another."""
        return tuple(call for conversation in self.conversations for call in conversation.calls)

    @property
    def usage(self) -> Usage | None:
        return _sum_usage(conversation.usage for conversation in self.conversations)

    @property
    def cost(self) -> Decimal | None:
        return _sum_costs(conversation.cost for conversation in self.conversations)


def _sum_usage(usages: Iterable[Usage | None]) -> Usage | None:
    known = [usage for usage in usages if usage is not None]
    return sum(known, Usage()) if known else None


def _sum_costs(costs: Iterable[Decimal | None]) -> Decimal | None:
    known = [cost for cost in costs if cost is not None]
    return sum(known, Decimal(0)) if known else None
