"""Tool use as chat apps keep it, put in the shape that the protocols need."""

from collections.abc import Iterable
from itertools import groupby

from playground.core.message import Message, Part, Role, Text, ToolResult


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
