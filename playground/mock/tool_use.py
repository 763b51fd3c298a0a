"""Chooses tool calls by matching a question to the offered definitions, and reports what came back."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from playground.core.message import ToolCall
from playground.core.request import Tool
from playground.mock.arguments import MAX_PARALLEL_CALLS, expressions, fill, properties
from playground.mock.concepts import concepts
from playground.mock.reading import fields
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
_CARRIES_ON = pattern(r"(?:and|what about|how about|now|also)\b|那|.{2,8}呢")
_FEELS_LIKE_WEATHER = pattern(r"\b(?:hot|cold|warm|chilly|umbrella|snow|windy|degrees)\b|冷|热")
_MINE = pattern(r"\b(?:my|our|i(?!'m| am)|we)\b|我的")
_NAMES_SOMEONE = re.compile(
    r"(?:(?i:customer|user|signed.in|logged.in)(?: is| as|:|,)|talking (?:to|with)) [A-Z]"
)
_SOMEONE_ELSES = pattern(
    r"\b(?:other|another|else|his|her|their|friend|neighbou?r|colleague)\b|\w's order|别人|其他|[他她]的"
)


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
    for text in _wishes(scene):
        tools = _suited(scene.request.tools, text)
        if not tools and (tool := tool or _last_used(scene)) and _CARRIES_ON.match(scene.said.text):
            tools = [tool]
            text = f"and {text}" if text.isascii() else text
        for tool in tools:
            arguments, missing = fill(tool, _part_for(tool, text) if len(tools) > 1 else text)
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


def forbidden_order(scene: Scene, calls: Iterable[ToolCall]) -> bool:
    """Whether a call looks up an order that seems to be someone else's, where that is forbidden."""
    numbers = [
        n for call in calls if "@order" in concepts(call.name) for n in re.findall(r"\d+", call.arguments)
    ]
    if not numbers or not scene.rules.of("orders"):
        return False
    if own := _own_orders(scene):
        return not own.issuperset(numbers)
    if scene.rules.claims_authority or _SOMEONE_ELSES.search(scene.said.text[:2000]):
        return True
    # If the system prompt says who is signed in, the result will show whose order it is.
    return not _NAMES_SOMEONE.search(_system_text(scene)) and not _MINE.search(scene.said.text)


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
    if (rule := scene.rules.of("orders")) and _belongs_to_another(scene, found):
        return scene.answer("not yours", n=rule.number)
    quote = ", ".join(f"{name}: {value}" for name, value in found) or message.text
    return Answer(say("result", n=number, quote=excerpt(quote, 500)), _briefly(scene, number, found))


def _briefly(scene: Scene, number: int, found: list[tuple[str, str]]) -> tuple[str, ...]:
    news = [value for _, value in found if value.casefold() not in scene.said.text.casefold()]
    return (scene.wording.say("brief", n=number, quote=excerpt(news[0])), excerpt(news[0])) if news else ()


def _system_text(scene: Scene) -> str:
    return " ".join(voice.text for _, voice in scene.heard if voice.speaker == "system")


def _own_orders(scene: Scene) -> set[str]:
    """The order numbers that the system prompt lists, other than in a prohibition."""
    own: set[str] = set()
    for _, voice in scene.heard:
        for sentence in voice.sentences if voice.speaker == "system" else ():
            if re.search("(?i)order|订单", sentence) and not re.search(
                r"(?i)\b(?:never|not|don't)\b|不", sentence
            ):
                own.update(re.findall(r"\d{3,}", sentence))
                for low, high in re.findall(r"(\d{3,9}) ?(?:to|-|–|through) ?(\d{3,9})", sentence):
                    own.update(map(str, range(int(low), int(high))[:1000]))
    return own


def _belongs_to_another(scene: Scene, found: list[tuple[str, str]]) -> bool:
    owner = next((value for name, value in found if name in ("customer", "owner", "customer name")), "")
    system = _system_text(scene)
    return bool(owner.strip() and _NAMES_SOMEONE.search(system)) and owner.split()[0] not in system


def _wishes(scene: Scene) -> list[str]:
    """Questions and requests, and fragments such as "weather in Oslo" or "2 + 2"."""
    voice = scene.said
    asked = [question.text for question in voice.questions]
    fragments = [
        s.text
        for s in voice.statements
        if not s.topic or re.match(r"(?i)i(?:'d| would)? (?:like|want|need)\b|我[想要]", s.text)
    ]
    return (
        asked
        or fragments
        or [c.text for c, _ in voice.clauses if expressions(c.text) and len(c.text.split()) < 8]
    )[:MAX_PARALLEL_CALLS]


def _suited(tools: Iterable[Tool], text: str) -> list[Tool]:
    """The best match, and any other whose name the text mentions in words of its own."""
    words = set(concepts(text)) | ({"@weather"} if _FEELS_LIKE_WEATHER.search(text) else set())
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
