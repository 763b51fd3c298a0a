"""Chooses tool calls by matching the user's words to the offered definitions."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from playground.core.message import ToolCall
from playground.core.request import Tool
from playground.mock.arguments import MAX_PARALLEL_CALLS, expressions, fill, properties, words_of
from playground.mock.reading import Sentence
from playground.mock.scene import Scene
from playground.mock.structured import in_shape
from playground.mock.text import pattern
from playground.mock.topics import asked_about, stems, told_of

_ANY_TOOL = stems(
    "get look lookup fetch find check return given tool list information data retrieve user search"
)
_CALCULATES = pattern(r"calc|math|arithmetic|计算")
_SEARCHES = pattern(r"^(?:(?:search|retrieve|knowledge|base|docs|documents|web|kb|files) ?)+$|搜索|检索")
_STATES = pattern(r"^(?!i(?:'d| would)? (?:like|want|need) (?!to order)).*\b(?:is|are|was|i|we)\b|[真很太]")
_NEXT = re.compile(r'"next": ?"([\w-]+)"')
Calls = tuple[ToolCall, ...]


def plan(scene: Scene) -> tuple[Calls, tuple[Tool, str] | None]:
    """The calls that the user's words are enough for, and a tool that suits them but lacks an argument."""
    calls: list[ToolCall] = []
    lacks = None
    for text in _requests(scene.said):
        tools = _suited(scene.request.tools, text)
        for tool in tools:
            own = (part for part in text.split(" and ") if len(tools) > 1 and _suited([tool], part))
            arguments, missing = fill(tool, next(own, text))
            if missing:
                arguments, missing = fill(tool, scene.text[-400:])
            lacks = (tool, missing[0]) if missing else lacks
            calls += () if missing else _calls(tool, arguments)
    return tuple(dict.fromkeys(calls))[:MAX_PARALLEL_CALLS], lacks


def search(scene: Scene, questions: Sequence[str]) -> Calls:
    """A call to a tool that searches, if one is offered and the user asked about anything."""
    asked = " ".join(question for question in questions if asked_about(question) - {"@name"})
    for tool in scene.request.tools:
        schemas, required = properties(tool)
        if asked and _SEARCHES.search(words_of(tool.name)) and len(names := required or list(schemas)) == 1:
            return _calls(tool, [{names[0]: asked}])
    return ()


def next_page(scene: Scene) -> Calls:
    """The same tool again, if it takes one argument and its result names a `next` page."""
    result = scene.messages[-1].tool_result
    found = _NEXT.search(result.content[-200:]) if result else None
    for tool in scene.request.tools:
        if result and found and tool.name == result.name and len(names := properties(tool)[1]) == 1:
            calls = _calls(tool, [{names[0]: found[1]}])
            made = {call.arguments for message in scene.messages[scene.turn :] for call in message.tool_calls}
            return () if calls[0].arguments in made else calls
    return ()


def again(scene: Scene) -> Calls:
    """For a mock that never stops: the last call once more, or any call at all."""
    made = [call for message in scene.messages[scene.turn :] for call in message.tool_calls]
    return tuple(made[-1:]) or plan(scene)[0] or forced(scene, "1")


def forced(scene: Scene, text: str) -> Calls:
    """A call that the user's words are not enough for. Its arguments fit the schema, and hold `text`."""
    tool = scene.request.tools[0]
    return _calls(tool, [in_shape({"type": "object"} | tool.schema, text)])


def _requests(said: Sequence[Sentence]) -> list[str]:
    """Questions and requests, or else fragments such as "weather in Oslo" and "2 + 2"."""
    questions = [each.text for each in said[-20:] if each.question]
    fragments = [each.text for each in said[-20:] if not _STATES.search(each.text)]
    return [text.rstrip("?？.。!") for text in questions or fragments]


def _suited(tools: Iterable[Tool], text: str) -> list[Tool]:
    """The best match, and any other whose name the text mentions in words of its own."""
    sums = expressions(text)
    words = told_of(text)
    scored = []
    for tool in tools:
        in_name = {"a sum"} if sums and _CALCULATES.search(tool.name) else set(words & _named(tool))
        described = words & stems(tool.description[:400]) - _ANY_TOOL
        if (in_name or len(described) >= 2) and not _SEARCHES.search(words_of(tool.name)):
            scored.append((2 * len(in_name) + len(described), in_name, tool))
    chosen: list[Tool] = []
    claimed: set[str] = set()
    for _, in_name, tool in sorted(scored, key=lambda it: -it[0]):
        if not chosen or (in_name and not in_name & claimed):
            chosen.append(tool)
            claimed |= in_name
    return chosen


def _named(tool: Tool) -> frozenset[str]:
    return asked_about(words_of(tool.name)) - _ANY_TOOL


def _calls(tool: Tool, arguments: Iterable[dict[str, Any]]) -> Calls:
    return tuple(ToolCall("", tool.name, json.dumps(each, ensure_ascii=False)) for each in arguments)
