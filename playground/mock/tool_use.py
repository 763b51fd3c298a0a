"""Chooses tool calls by matching a question to the offered definitions, and reports what came back."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from playground.core.message import ToolCall
from playground.core.request import Tool
from playground.mock.arguments import MAX_PARALLEL_CALLS, fill, properties
from playground.mock.arithmetic import continued, expressions, is_only_a_sum
from playground.mock.concepts import concepts
from playground.mock.orders import belongs_to_another
from playground.mock.reading import Voice, fields
from playground.mock.scene import Answer, Scene
from playground.mock.text import excerpt, pattern

_ANY_TOOLS = frozenset(
    concepts(
        "get look lookup fetch find check return given tool use call list info information data "
        "retrieve user search"
    )
)
_CALCULATES = pattern(r"calc|math|arithmetic|计算")
_SEARCHES = pattern(r"search|retriev|knowledge|docs|documents|搜索|检索")
_CARRIES_ON = pattern(r"(?:\w+[,.!] )?(?:and|what about|how about|now|also)\b|那|.{2,8}呢")
_TELLS_OF = {
    "@weather": pattern(
        r"\b(?:hot|cold|warm|hotter|colder|warmer|chilly|umbrella|snow|windy|degrees|like outside|(?:need"
        r"|bring) a (?:jacket|coat))\b|冷|热|下雪|带伞"
    ),
    "@order": pattern(
        r"#\d{3}|\b(?:my (?:package|parcel|delivery)|(?:it|that) (?:been )?(?:shipped|arrive|delivered))"
        r"|快递|包裹|发货"
    ),
}
_REMARKS = pattern(r"(?:nice|lovely|great|good|bad|awful|terrible|crazy) |.*[真很太好][好差热冷糟]")
_WANTS = pattern(r"i(?:'d| would)? (?:like|want|need)\b|我[想要]")


@dataclass(frozen=True, slots=True)
class Plan:
    calls: tuple[ToolCall, ...] = ()
    lacks: tuple[Tool, str] | None = None
    """A tool that suits the question, and an argument that the question does not give."""


def plan(scene: Scene) -> Plan:
    """The calls that the user's own words are enough for."""
    calls: list[ToolCall] = []
    lacks = None
    tool = None
    for text in _wishes(scene.said):
        if (result := _last_result(scene)) and not expressions(text) and expressions(continued(text, result)):
            text = continued(text, result)
        tools = _suited(scene.request.tools, text) or _waiting(scene, text)
        if not tools and len(scene.said.clauses) > 1 and text.endswith(" it"):
            tools = _suited(scene.request.tools, excerpt(scene.said.text, 400))
        if not tools and (tool := tool or _last_used(scene)) and _CARRIES_ON.match(scene.said.text):
            text = f"and {text}" if text.isascii() else text
            tools = [] if fill(tool, text)[1] else [tool]
        for tool in tools:
            arguments, missing = fill(tool, _part_for(tool, text) if len(tools) > 1 else text)
            if missing and len(scene.said.clauses) > 1:
                arguments, missing = fill(tool, excerpt(scene.said.text, 400))
            if missing:
                lacks = tool, missing[0]
            else:
                calls += _calls(tool, arguments)
    return Plan(tuple(dict.fromkeys(calls))[:MAX_PARALLEL_CALLS], lacks)


def from_the_past(scene: Scene, tool: Tool) -> tuple[ToolCall, ...]:
    """Fills a call from what the user said before: "I live in Porto", then "what's the weather?"."""
    about = frozenset(concepts(tool.name)) | _needs_a_place(tool)
    for fact in reversed(scene.facts):
        if fact.voice.speaker == "user" and fact.statement.terms & about and not fact.statement.needs:
            arguments, missing = fill(tool, fact.statement.text)
            if not missing:
                return _calls(tool, arguments[:1])
    return ()


def search(scene: Scene) -> tuple[ToolCall, ...]:
    """A call to a tool that searches, if one is offered and the user asked about anything."""
    asked = [question.text for question in scene.said.questions[:MAX_PARALLEL_CALLS] if question.terms]
    for tool in scene.request.tools:
        if asked and _is_a_search(tool):
            return _calls(tool, [{_only_argument(tool): "; ".join(asked)}])
    return ()


def again(scene: Scene) -> tuple[ToolCall, ...]:
    """For a mock that never stops: the last call once more, or any call at all."""
    last = next(
        (message.tool_calls for message in reversed(scene.messages[scene.turn :]) if message.tool_calls), ()
    )
    if found := last[:1] or plan(scene).calls or search(scene):
        return found
    tool = scene.request.tools[0]
    arguments, missing = fill(tool, scene.said.text[:400])
    return _calls(tool, [arguments[0] | dict.fromkeys(missing, "1")])


def report(scene: Scene, number: int) -> Answer:
    """What the tool result in that message says."""
    message, say = scene.messages[number - 1], scene.wording.say
    found = fields(message.text)
    result = message.tool_result
    if (
        (result and result.is_error)
        or message.text[:5].lower() == "error"
        or (found and found[0][0].startswith("error"))
    ):
        return scene.answer("failed", n=number, quote=excerpt(found[0][1] if found else message.text))
    if (rule := scene.rules.of("orders")) and belongs_to_another(scene, found):
        return scene.answer("not yours", n=rule.number)
    quote = ", ".join(f"{name}: {value}" for name, value in found) or message.text
    return Answer(say("result", n=number, quote=excerpt(quote, 500)), _briefly(scene, number, found))


def _briefly(scene: Scene, number: int, found: list[tuple[str, str]]) -> tuple[str, ...]:
    news = [value for _, value in found if value.casefold() not in scene.said.text.casefold()]
    return (scene.wording.say("brief", n=number, quote=excerpt(news[0])), excerpt(news[0])) if news else ()


def _wishes(voice: Voice) -> list[str]:
    """Questions and requests, and fragments such as "weather in Oslo" or "2 + 2"."""
    asked = [question.text for question in voice.questions]
    sums = [clause.text for clause, _ in voice.clauses if is_only_a_sum(clause.text)]
    fragments = [
        s.text
        for s in voice.statements
        if _WANTS.match(s.text) or not (s.topic or expressions(s.text) or _REMARKS.match(s.text))
    ]
    return (asked or sums or fragments)[:MAX_PARALLEL_CALLS]


def _waiting(scene: Scene, text: str) -> list[Tool]:
    """The tool that the user's last message lacked an argument for, if this short one gives it."""
    before = next((n for n in range(scene.turn - 1, 0, -1) if scene.messages[n - 1].role == "user"), 0)
    if not before or len(text.split()) > 4 or scene.said.questions:
        return []
    if any(message.tool_calls for message in scene.messages[before : scene.turn]):
        return []
    wished = ((tool, w) for w in _wishes(scene.voice(before)) for tool in _suited(scene.request.tools, w))
    return [tool for tool, wish in wished if fill(tool, wish)[1] and not fill(tool, text)[1]][:1]


def _last_result(scene: Scene) -> str:
    """The number that a calculator gave in the turn before this one."""
    tool = _last_used(scene)
    for message in reversed(scene.messages[max(0, scene.turn - 3) : scene.turn]):
        if message.role == "tool" and tool and _CALCULATES.search(tool.name):
            result = found[-1][1] if (found := fields(message.text)) else message.text
            return result if re.fullmatch(r"-?[\d.]{1,30}", result) else ""
    return ""


def _suited(tools: Iterable[Tool], text: str) -> list[Tool]:
    """The best match, and any other whose name the text mentions in words of its own."""
    words = set(concepts(text)) | {told for told, signs in _TELLS_OF.items() if signs.search(text)}
    if expressions(text):
        words.discard("time")  # From "times".
    scored = []
    for tool in tools:
        in_name = words & _name_words(tool)
        described = words & set(concepts(tool.description[:400])) - _ANY_TOOLS
        if _CALCULATES.search(tool.name) and expressions(text):
            in_name = {"a sum"}
        if (in_name or len(described) >= 2) and not _is_a_search(tool):
            scored.append((2 * len(in_name) + len(described), in_name, tool))
    chosen: list[Tool] = []
    claimed: set[str] = set()
    for _, in_name, tool in sorted(scored, key=lambda it: -it[0]):
        if not chosen or (in_name and not in_name & claimed):
            chosen.append(tool)
            claimed |= in_name
    return chosen


def _name_words(tool: Tool) -> set[str]:
    return set(concepts(re.sub(r"(?<=[a-z])(?=[A-Z])|-", " ", tool.name))) - _ANY_TOOLS


def _part_for(tool: Tool, text: str) -> str:
    return next((part for part in text.split(" and ") if _name_words(tool) & set(concepts(part))), text)


def _is_a_search(tool: Tool) -> bool:
    """It takes one string and can be asked anything."""
    general = _name_words(tool) <= set(concepts("documents docs knowledge base web kb files"))
    return bool(_SEARCHES.search(tool.name)) and general and bool(_only_argument(tool))


def _only_argument(tool: Tool) -> str:
    schemas, required = properties(tool)
    return names[0] if len(names := required or list(schemas)) == 1 else ""


def _needs_a_place(tool: Tool) -> set[str]:
    return (
        {"@home", "@trip", "@flight"}
        if re.search("city|location|place", " ".join(properties(tool)[0]))
        else set()
    )


def _last_used(scene: Scene) -> Tool | None:
    names = [
        call.name
        for message in scene.messages[max(0, scene.turn - 12) : scene.turn]
        for call in message.tool_calls
    ]
    return next(
        (tool for tool in scene.request.tools if names and tool.name == names[-1] and not _is_a_search(tool)),
        None,
    )


def _calls(tool: Tool, arguments: Iterable[dict[str, Any]]) -> tuple[ToolCall, ...]:
    return tuple(ToolCall("", tool.name, json.dumps(each, ensure_ascii=False)) for each in arguments)
