"""A Call: one request and its reply, made here, recorded elsewhere or replayed. And a Turn, of Calls."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from playground.core.billing import Prices, Standing, Usage
from playground.core.context import Source
from playground.core.conversation import Conversation
from playground.core.document import Passage
from playground.core.errors import Fault, Notice
from playground.core.events import ReplyToken, StopReason
from playground.core.message import Message, new_id
from playground.core.model import Model, ProtocolName
from playground.core.request import Parameters, Tool

Purpose = Literal["reply", "summary", "facts", "judge", "probe", "embedding", "completion"]
Outcome = Literal["running", "complete", "stopped", "failed", "interrupted"]
"""`interrupted`: the process that was making it died."""


@dataclass(frozen=True, slots=True, eq=False)
class HeldRequest:
    """The request of a recorded or replayed Call. What a log does not say is empty, and never our guess."""

    messages: Conversation = field(default_factory=Conversation)
    """As far as the log shows them. A message that is resent is the very same object."""
    tools: tuple[Tool, ...] = ()
    parameters: Parameters = field(default_factory=Parameters)
    model_name: str = ""
    """As the reply gave it, or else as it was asked for."""
    protocol: ProtocolName | None = None
    body: dict[str, Any] | None = None
    """Its JSON, where the log holds it whole. The values are shared with other calls, so only read them.

    Without it, the messages were pieced together, and the system prompt and tools may be missing.
    """
    place: str = ""
    """Where the log has it, such as "run.jsonl, line 7"."""
    session: str = ""
    """The log's own name for its user or session."""
    follows: str = ""
    """The id of the Call that it goes on from. That is not the one before after a retry or a side call."""

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> Any:
        """It is never written down, so no row or export can supply one."""
        return {"type": "is-instance", "cls": cls}


RUN_ENDS = 8
"""How many ids a Call keeps from each end of a run of messages."""


def ids_at_ends(messages: Sequence[Message], run: range) -> tuple[str, ...]:
    """Enough ids to find the run again after some of it has been moved or deleted."""
    return tuple(messages[at].id for at in sorted({*run[:RUN_ENDS], *run[-RUN_ENDS:]}))


@dataclass(frozen=True, slots=True)
class Call:
    """One that is made here is stored for good, with its bytes apart, since most repeat the call before."""

    conversation_id: str
    turn_id: str
    purpose: Purpose
    model: Model
    live: bool
    """False if the mock answered, and so no money was spent."""
    url: str
    by_source: dict[Source, int]
    """Our own count of the input. For a recorded Call, that is fitted to what was billed."""
    exact: bool
    correction: float = 1
    """The factor, learned from earlier usage, that is already in `by_source`."""
    lower_bound: bool = False
    """The request held something that `by_source` could not count. Its remarks say what."""
    policy: str = ""
    held: tuple[tuple[str, ...], ...] = ()
    """The ids of each run of messages that it was sent; of a long run, only those near its ends."""
    window: int | None = None
    reply_reserve: int = 0
    resent: int = 0
    """Input tokens that the call before had already sent."""
    full_history: int = 0
    """The input tokens that the policy `full` would have sent. 0 if that was the policy, or is unknown."""
    prefix_break: str = ""
    """Names the first thing that differs from the call before; empty if this one only adds to it."""
    remarks: tuple[Notice, ...] = ()
    """What the protocol merged or moved, and why the call was routed or retried."""
    outcome: Outcome = "running"
    reply: Message | None = None
    """As much as arrived."""
    reasoning: str = ""
    tokens: tuple[ReplyToken, ...] = ()
    """Of the reply, if their probabilities were asked for and given."""
    stop_reason: StopReason | None = None
    error: str = ""
    fault: Fault | None = None
    warning: str = ""
    reused: bool = False
    """Answered from the response cache, at no cost."""
    usage: Usage = field(default_factory=Usage)
    standing: Standing = "estimated"
    """Of `usage`."""
    prices: Prices | None = None
    cost: Decimal | None = None
    """None where the price is unknown."""
    cost_reported: bool = False
    """The provider itself gave `cost`, so it need not follow from `prices`."""
    first_token_seconds: float | None = None
    seconds: float | None = None
    at: float = field(default_factory=time.time)
    """In Unix seconds; 0 where a log has no time."""
    id: str = field(default_factory=new_id)
    request: HeldRequest = field(default=HeldRequest(), compare=False, repr=False, metadata={"exclude": True})
    """Empty for a Call whose bytes are in the database."""

    @property
    def estimate(self) -> int:
        return sum(self.by_source.values())


@dataclass(frozen=True, slots=True)
class Step:
    """One entry in a turn's timeline."""

    kind: Literal["guard", "retrieval", "call", "tool"]
    label: str
    detail: str = ""
    alert: bool = False
    """A guard fired, or a tool or call failed."""
    seconds: float = 0
    call_id: str = ""


TurnOutcome = Outcome | Literal["blocked", "waiting"]
"""`waiting`: the model called a tool whose result someone has to supply."""


@dataclass(frozen=True, slots=True)
class Turn:
    message_id: str
    """The message that it answers."""
    outcome: TurnOutcome = "running"
    reply: str = ""
    """The text shown in the end, after any output guard."""
    error: str = ""
    steps: tuple[Step, ...] = ()
    passages: tuple[Passage, ...] = ()
    """All that were retrieved."""
    sources: tuple[str, ...] = ()
    """Labels that the reply cites and that were sent."""
    unsent_sources: tuple[str, ...] = ()
    """Labels that the reply cites and that were not."""
    foreseen: bool = False
    """It failed as its preview said it would, so the present preview says whether it still would."""
    tried: bool = False
    """It is one of several versions of a turn, and counts only while its reply is in the conversation."""
    at: float = field(default_factory=time.time)
    id: str = field(default_factory=new_id)


@dataclass(frozen=True, slots=True)
class RequestFingerprint:
    """What a conversation's latest reply was made from, for the next call to be held against."""

    model: str
    live: bool
    tools: str
    """A digest of the definitions."""
    messages: tuple[str, ...]
    """The digests of the messages sent, then of the reply."""
    response_id: str = ""
    """Set if the provider stored the transcript."""
