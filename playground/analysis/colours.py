"""One colour for each source of tokens, on every page and in reports. They hold in both themes."""

from typing import Any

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
