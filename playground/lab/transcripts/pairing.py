"""Tool calls as files keep them, put in the shape that a policy needs: each result naming its call."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from playground.core.message import Message, Part, Role, Text, ToolCall, ToolResult


def pair_tool_calls(messages: Iterable[Message]) -> list[Message]:
    """Numbers the calls that have no id. A result with none answers the first call still waiting."""
    paired: list[Message] = []
    waiting: dict[str, str] = {}
    for number, message in enumerate(messages, 1):
        if result := message.tool_result if message.role == "tool" else None:
            call_id = result.call_id or next(iter(waiting), "")
            name = waiting.pop(call_id, "")
            message = replace(message, parts=(replace(result, call_id=call_id, name=result.name or name),))
        else:
            if any(not call.id for call in message.tool_calls):
                parts = (
                    replace(part, id=part.id or f"call_{number}_{at}") if isinstance(part, ToolCall) else part
                    for at, part in enumerate(message.parts, 1)
                )
                message = replace(message, parts=tuple(parts))
            waiting = {call.id: call.name for call in message.tool_calls}
        paired.append(message)
    return paired


def as_tool_name(name: str) -> str:
    """An app's own name for a tool, such as `web.run`, in the letters that the protocols allow."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name[:64])


def split_at_results(role: Role, parts: Iterable[Part], at: float | None) -> list[Message]:
    """Chat apps keep a whole tool loop in one reply. Each result becomes a message; blank text goes."""
    messages: list[Message] = []
    said = (part for part in parts if not isinstance(part, Text) or part.text.strip())
    for are_results, run in groupby(said, lambda part: isinstance(part, ToolResult)):
        if are_results:
            messages += [Message("tool", (result,), at=at) for result in run]
        else:
            messages.append(Message(role, tuple(run), at=at))
    return messages
