"""What happens during one call, in the same terms for every protocol. A failure is raised instead."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from playground.core.billing import Usage
from playground.core.message import Message

StopReason = Literal["end", "length", "tool_calls", "filtered"]


@dataclass(frozen=True, slots=True)
class TextDelta:
    text: str


@dataclass(frozen=True, slots=True)
class ReasoningDelta:
    text: str


@dataclass(frozen=True, slots=True)
class UsageSeen:
    """The usage so far. It replaces any seen earlier, and is never added to it."""

    usage: Usage
    cost: Decimal | None = None
    """Dollars, where the provider itself says what the call cost."""


@dataclass(frozen=True, slots=True)
class Retrying:
    why: str
    seconds: float


@dataclass(frozen=True, slots=True)
class Queued:
    """The local model is answering someone else."""

    ahead: int


@dataclass(frozen=True, slots=True)
class ReplyToken:
    text: str
    probability: float
    alternatives: tuple[tuple[str, float], ...] = ()
    """The likeliest tokens in its place, which may include itself."""


@dataclass(frozen=True, slots=True)
class Finished:
    """The last event of a stream that ended as it should."""

    message: Message
    usage: Usage | None
    stop_reason: StopReason = "end"
    response_id: str = ""
    cost: Decimal | None = None
    tokens: tuple[ReplyToken, ...] = ()


StreamEvent = TextDelta | ReasoningDelta | UsageSeen | Retrying | Finished
