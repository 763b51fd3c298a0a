"""Sources: the kinds of thing that a request's tokens are spent on, and the one colour of each."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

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
    "user messages",
    "replies",
    "not in the log",
]
"""`tools` stands for the three TOOL_SOURCES together, in published figures and in older Calls."""
LOG_SOURCES: tuple[Source, ...] = ("user messages", "replies", "not in the log")
"""A log's history is told apart by who wrote it, and some of its billed input may not be shown."""

TOOL_SOURCES: tuple[Source, ...] = ("tool definitions", "tool calls", "tool results")
SOURCES: tuple[Source, ...] = tuple(
    source for source in get_args(Source) if source not in ("tools", *LOG_SOURCES)
)


def source_of(message: Message) -> Source:
    """Where its text belongs. Only the assistant calls tools, whatever is left in an edited message."""
    if message.is_instruction:
        return "system"
    if message.role == "tool":
        return "tool results"
    return "tool calls" if message.role == "assistant" and message.tool_calls else "history"


def with_tools_together(by_source: Mapping[Source, int]) -> dict[Source, int]:
    """Every source, with `tools` in place of its three parts."""
    together: dict[Source, int] = {
        each: 0 for each in get_args(Source) if each not in (*TOOL_SOURCES, *LOG_SOURCES)
    }
    for source, tokens in by_source.items():
        together["tools" if source in TOOL_SOURCES else source] += tokens
    return together


SOURCE_COLOURS: dict[Any, str] = {
    "system": "#8a6fd1",
    "tools": "#d55e00",
    "tool definitions": "#9c4a1a",
    "tool calls": "#f2a07b",
    "tool results": "#d55e00",
    "parameters": "#b8a9e8",
    "reasoning": "#6f7d8c",
    "media": "#a3b018",
    "summary": "#cc79a7",
    "facts": "#56b4e9",
    "documents": "#e69f00",
    "history": "#3573b9",
    "new message": "#1aa67d",
    "user messages": "#1aa67d",
    "replies": "#3573b9",
    "not in the log": "#b9bfc8",
}

NEUTRAL = "#8892a0"
ALERT = "#d9453d"
POLICY_COLOURS = ("#1aa67d", "#5b93d6", "#e8772e", "#e6a700", "#cc79a7", "#a08ae0", "#7fd0ee", "#b39572")
