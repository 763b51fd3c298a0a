"""Requests that a provider would turn down, and the mock with it."""

from collections.abc import Sequence

from playground.core.errors import Fault
from playground.core.message import Message


class Refusal(Exception):
    """Becomes the protocol's own error body."""

    def __init__(
        self,
        fault: Fault,
        message: str,
        tokens: int | None = None,
        window: int | None = None,
        reserve: int = 0,
    ) -> None:
        super().__init__(message)
        self.fault, self.tokens, self.window, self.reserve = fault, tokens, window, reserve


def check_fit(tokens: int, reserve: int, window: int | None) -> None:
    if window is not None and tokens + reserve > window:
        raise Refusal("overflow", "The request does not fit the window.", tokens, window, reserve)


def check_messages(messages: Sequence[Message]) -> None:
    """There must be a message, and each tool call must be followed at once by its result."""
    if not messages:
        raise Refusal("request", "The request has no messages. Add at least one.")
    waiting: list[str] = []
    caller = 0
    for number, message in enumerate(messages, 1):
        if message.role == "tool":
            result = message.tool_result
            if result is None or result.call_id not in waiting:
                raise Refusal(
                    "request",
                    f"Message {number} is a tool result that answers no tool call. "
                    "Put it right after the assistant message that made the call, or remove it.",
                )
            waiting.remove(result.call_id)
        elif waiting:
            break
        elif message.tool_calls:
            waiting, caller = [call.id for call in message.tool_calls], number
    if waiting:
        raise Refusal(
            "request",
            f"Message {caller} makes a tool call that has no result. "
            "Put the result right after it, or remove the call.",
        )
