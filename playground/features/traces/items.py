"""A CostItem: one thing that was sent or written, with what it came to over all calls."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from playground.core.message import Message, ToolCall
from playground.features.traces.pieces import Kind, Piece
from playground.text.secrets import mask_secrets
from playground.text.wording import opening

_FIRST_VALUE = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*"((?:[^"\\]|\\.)+)')
MISSING = Piece("missing", "not in the log", 0)
UNSEEN_REASONING = Piece("unseen reasoning", "reasoning", 0)
UNSEEN_REPLIES = Piece("unseen replies", "replies", 0)
_FIXED_LABELS = {
    MISSING.key: "Not in the log",
    UNSEEN_REASONING.key: "Reasoning that the log does not show",
    UNSEEN_REPLIES.key: "Replies that the log does not show",
    "parameters": "The output schema and other parameters",
}


@dataclass(frozen=True, slots=True)
class CostItem:
    piece: Piece
    answers: ToolCall | None
    """For a tool's result, the call that asked for it."""
    tokens: int
    """Over all calls, in and out."""
    cost: Decimal | None
    sent: int
    """How many times."""
    first_call: int

    @property
    def source(self) -> Kind:
        return self.piece.kind

    @property
    def tool(self) -> str:
        piece, call = self.piece, self.piece.call or self.answers
        result = piece.message and piece.message.tool_result
        return call.name if call else (result.name if result else piece.name)

    @property
    def label(self) -> str:
        piece, message = self.piece, self.piece.message
        if message is None:
            return _FIXED_LABELS.get(piece.key) or f"Definition of {piece.name}"
        if piece.call:
            return f"Call to {_spelled(piece.call)}"
        if piece.kind == "media":
            return excerpt(", ".join(media.label for media in message.media).capitalize() or "Media")
        if piece.kind == "tool results" and self.answers:
            return f"Result of {_spelled(self.answers)}"
        if piece.kind == "reasoning":
            return f"Reasoning: {excerpt(message.reasoning) or 'sealed'}"
        who = {"system": "System text", "user messages": "User", "replies": "Reply"}
        return f"{who.get(piece.kind, 'Tool result')}: {excerpt(message.text)}"


@dataclass(frozen=True, slots=True)
class Subtotal:
    tokens: int
    cost: Decimal | None


def subtotal(items: Iterable[CostItem]) -> Subtotal:
    some = list(items)
    costs = [item.cost for item in some if item.cost is not None]
    return Subtotal(sum(item.tokens for item in some), sum(costs, Decimal(0)) if costs else None)


def excerpt(text: str, length: int = 70) -> str:
    """The start of a text on one line, with any secret masked."""
    return opening(mask_secrets(text[:2000]), length)


def gist(message: Message, length: int = 70) -> str:
    return excerpt(message.text, length) or ", ".join(map(_spelled, message.tool_calls))


def _spelled(call: ToolCall) -> str:
    """Such as `read_file(…/src/app.py)`. It is the end of a path that tells it from others."""
    arguments = mask_secrets(call.arguments[:2000])
    if first := _FIRST_VALUE.match(arguments):
        arguments = first[1].replace("\\n", " ").replace('\\"', '"')
    if len(arguments) > 50 and "/" in arguments and " " not in arguments:
        arguments = f"…{arguments[-49:]}"
    return f"{opening(call.name, 40)}({opening(arguments, 50)})"
