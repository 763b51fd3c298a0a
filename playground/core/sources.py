"""Sources: the kinds of thing that a request's tokens are spent on."""

from collections.abc import Mapping
from typing import Literal, get_args

from playground.core.message import Message

Source = Literal[
    "system",
    "tools",
    "tool definitions",
    "parameters",
    "summary",
    "facts",
    "documents",
    "history",
    "tool calls",
    "tool results",
    "reasoning",
    "media",
    "new message",
]
"""`tools` stands for the three TOOL_SOURCES together, in published figures and in older Calls."""
TOOL_SOURCES: tuple[Source, ...] = ("tool definitions", "tool calls", "tool results")
SOURCES: tuple[Source, ...] = tuple(source for source in get_args(Source) if source != "tools")


def source_of(message: Message) -> Source:
    """Where its text belongs. Only the assistant calls tools, whatever is left in an edited message."""
    if message.is_instruction:
        return "system"
    if message.role == "tool":
        return "tool results"
    return "tool calls" if message.role == "assistant" and message.tool_calls else "history"


def with_tools_together(by_source: Mapping[Source, int]) -> dict[Source, int]:
    """Every source, with `tools` in place of its three parts."""
    together: dict[Source, int] = {source: 0 for source in get_args(Source) if source not in TOOL_SOURCES}
    for source, tokens in by_source.items():
        together["tools" if source in TOOL_SOURCES else source] += tokens
    return together
