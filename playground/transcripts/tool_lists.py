"""Tool definitions on their own: in any protocol's shape, or as an MCP server lists them."""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

from playground.core.errors import InputError
from playground.core.request import Tool
from playground.text.decoding import decode_text
from playground.transcripts.decoding import json_values
from playground.wire import decode_request, read_tools

_HOLDERS = ("result", "tools", "functions")
_DECLARATIONS = ("functionDeclarations", "function_declarations")
_MOST_NESTED = 4


class ToolList(NamedTuple):
    tools: tuple[Tool, ...]
    left_out: tuple[str, ...]
    """The types of the tools that a provider defines or runs itself."""


def read_tool_list(data: bytes) -> ToolList:
    """Reads one tool, a list, a request body or a `tools/list` result, or several of those in a row."""
    entries = [entry for _, value in json_values(decode_text(data)) for entry in _entries(value)]
    tools: list[Tool] = []
    left_out = []
    for number, entry in enumerate(entries, 1):
        try:
            found = _functions(entry)
        except InputError as error:
            raise InputError(str(error).replace("Tool 1", f"Tool {number:,}", 1)) from None
        tools += found
        left_out += [] if found else [str(entry.get("type") or next(iter(entry)))[:64]]
    if not tools:
        raise InputError(
            "It defines no function. Give a JSON list of tools, or the result of MCP's tools/list."
        )
    name, times = Counter(tool.name for tool in tools).most_common(1)[0]
    if times > 1:
        raise InputError(f"{times:,} tools are called {name[:64]}. Give each a name of its own.")
    return ToolList(tuple(tools), tuple(left_out))


def _entries(value: Any, depth: int = 0) -> list[Any]:
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or depth > _MOST_NESTED:
        return []
    if holder := next((key for key in _HOLDERS if key in value), None):
        return _entries(value[holder], depth + 1)
    return [value] if value.keys() & {"name", "function", *_DECLARATIONS} else []


def _functions(entry: Any) -> list[Tool]:
    """What only its own protocol or server understands, such as MCP's annotations, is not kept."""
    if isinstance(entry, dict) and entry and not entry.keys() & {"name", "function", "type", "description"}:
        declared = decode_request("gemini", {"contents": [], "tools": [entry]}).tools
        return [replace(tool, extra=None) for tool in declared]
    if isinstance(entry, dict) and entry.get("type") == "custom" and "input_schema" in entry:
        entry = entry | {"type": "function"}
    return list(read_tools([entry]))
