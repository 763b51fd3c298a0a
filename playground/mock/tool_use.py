"""Chooses tool calls and fills their arguments, by matching the user's words to the offered definitions."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from playground.core.message import ToolCall
from playground.core.request import Tool
from playground.mock.reading import Sentence
from playground.mock.scene import Scene
from playground.mock.structured import in_shape
from playground.mock.text import asked_about, pattern, stems, told_of
from playground.text.words import HAN

MAX_PARALLEL_CALLS = 8
_TIME = (
    r"\b\d{4}-\d\d-\d\d\b|\b\d\d?(?::\d\d)? ?[ap]m\b|\b\d\d?:\d\d\b|\b(?:right )?now\b"
    r"|\b(?:(?:this|next) \w+|\w+day|tomorrow|tonight)\b|[今明后][天晚]|[这下]?周[末一二三四五六日]|现在"
)
_BY_NAME = {
    pattern(r"currenc"): re.compile(r"\b[A-Z]{3}\b"),
    pattern(r"e-?mail|^to$"): pattern(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    pattern(r"\b(?:date|day|time|when|deadline)\b"): pattern(_TIME),
    pattern(r"\b(?:id|number|code|sku|reference|ticket)\b|号"): pattern(r"\b(?:[a-z]+-?)?\d[\w-]*"),
}
_PLACE = pattern(r"\b(?:city|location|place|town|country|destination|origin|region|airport)\b|城市|地点")
_SUM = pattern(r"\b(?:expression|formula|equation|arithmetic|math|expr)\b")
_FREE = pattern(r"\b(?:query|question|text|message|q|search|keywords?|prompt|input|content|body|note)\b")
_NAME = re.compile(r"(?<= )(?!I\b|Celsius|Fahrenheit)[A-ZÀ-Þ]\w+(?: (?:d[aeo] )?[A-ZÀ-Þ]\w+)*")
_QUOTED = re.compile(r"""(?<!\S)["“'](.+?)["”'](?!\w)""")
_CHINESE_PLACES = re.compile(
    rf"(?:.*(?:查一?下|查|看|问|我|知道)|那么?)?([{HAN}、]{{2,30}}?)(?:会不会|的|天气|气温|下[雨雪]|呢)"
)
_EXPRESSION = pattern(r"(?:sqrt|% of|[\d.,()+*/^% -])+")
_OPERATION = pattern(r"[\d)] ?(?:[+*/^]|\*\*|% of| - ) ?[-\d(s]|sqrt\(")


def expressions(text: str) -> list[str]:
    """The sums that are written in digits and signs, such as "(2 + 3) * 4"."""
    return [piece.strip(" ,.") for piece in _EXPRESSION.findall(text) if _OPERATION.search(piece)]


def words_of(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", name).lower()


def properties(tool: Tool) -> tuple[dict[str, Mapping[str, Any]], list[str]]:
    """Each argument's schema, and the names of those that are required."""
    schema = tool.schema if isinstance(tool.schema, dict) else {}
    found, required = schema.get("properties"), schema.get("required")
    found = {n: s if isinstance(s, dict) else {} for n, s in found.items()} if isinstance(found, dict) else {}
    return found, [name for name in found if isinstance(required, list) and name in required]


def fill(tool: Tool, text: str) -> tuple[list[dict[str, Any]], list[str]]:
    """The arguments for each call that the text asks for, and the required ones that it doesn't give."""
    schemas, required = properties(tool)
    offers = {name: candidates(name, schema, text, name in required) for name, schema in schemas.items()}
    chosen: dict[str, Any] = {}
    for name in sorted(offers, key=lambda name: name not in required):
        if unused := [each for each in offers[name] if isinstance(each, bool) or each not in chosen.values()]:
            chosen[name] = unused[0]
    calls = [chosen]
    if len(main := required or list(chosen)) == 1 and chosen.keys() >= set(main):
        others = [value for value in offers[main[0]] if value not in chosen.values()]
        calls += [chosen | {main[0]: value} for value in others[: MAX_PARALLEL_CALLS - 1]]
    return calls, [name for name in required if name not in chosen]


def candidates(name: str, schema: Mapping[str, Any], text: str, required: bool) -> list[Any]:
    """What in the text could be this argument."""
    words, kind = words_of(name), schema.get("type", "string")
    kind = str(next(iter(kind), "string") if isinstance(kind, list) else kind).lower()
    if isinstance(options := schema.get("enum"), list):
        return [option for option in options if re.search(rf"(?ai)\b{re.escape(str(option))}s?\b", text)]
    if kind == "array":
        items = items if isinstance(items := schema.get("items"), dict) else {}
        listed = candidates(re.sub("ies$", "y", name).removesuffix("s"), items, text, required)
        return [listed] if listed else []
    if kind == "boolean":
        is_named = words in text.lower()
        return [is_named] if is_named or required else []
    if kind in ("number", "integer"):
        digits = re.findall(r"\d{1,15}(?:\.\d+)?", re.sub(f"(?i){_TIME}|,", "", text))
        return [int(n) if n == int(n) or kind == "integer" else n for n in map(float, digits)]
    if kind == "object":
        return [{}] if required else []
    for about in (words, str(schema.get("description", ""))[:200]):
        if _SUM.search(about):
            return expressions(text)
        if _PLACE.search(about):
            return _places(text)
        if value := next((value for sign, value in _BY_NAME.items() if sign.search(about)), None):
            return value.findall(text)
        if _FREE.search(about):
            return _QUOTED.findall(text) or ([text] if required else [])
    if not required:
        return []
    return _QUOTED.findall(text) or _NAME.findall(text) or text.split()[1:][-1:]


def _places(text: str) -> list[str]:
    """The capitalised names or, with no capitals to go by, what follows "in"."""
    text = pattern(_TIME).sub("", text)
    if found := _CHINESE_PLACES.match(text):
        return re.split("[和与跟、]", found[1])
    listed = re.split(r",| and ", text.partition(" in ")[2])
    return _NAME.findall(text) or [place.strip().title() for place in listed if place.strip()]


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
