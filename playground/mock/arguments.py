"""Fills a tool's arguments from a question, going by each one's name, type and description."""

import re
from collections.abc import Mapping
from itertools import count
from typing import Any

from playground.core.request import Tool
from playground.mock.arithmetic import expressions
from playground.mock.concepts import concepts
from playground.mock.spelling import leaning_to_a_capital
from playground.mock.text import HAN, pattern
from playground.mock.values import FAMILY, TIME, values

MAX_PARALLEL_CALLS = 8

_PLACE = pattern(r"\b(?:city|location|place|town|country|destination|origin|region|airport)\b|城市|地点")
_SUM = pattern(r"\b(?:expression|formula|equation|arithmetic|math|expr)\b")
_CODE = pattern(r"\b(?:id|number|code|sku|reference|ticket|no)\b|号")
_FREE = pattern(
    r"\b(?:query|question|text|message|q|search|keywords?|prompt|input|content|body|note|description)\b"
)
_TIME = pattern(r"\b(?:date|day|time|when|deadline)\b")
_AFTER_PREPOSITION = pattern(r"\b(?:in|for|at|about|of|to|from|and) (?=(.+))")
_NOT_OF_A_PLACE = pattern(
    r"\b(?:right now|now|today|tomorrow|tonight|please|this \w+|next \w+|at the moment|like"
    r"|currently|in|on|for|then|too|instead)\b.*"
)
_NO_PART_OF_A_PLACE = pattern(
    r"\b(?:weather|forecast|temp\w*|current|check|show|get|the|what's|how's|is|it's|it|outside|hot|cold|warm"
    r"|chilly|windy|snow\w*|rain\w*|sunny|nice|good|bad|great|lovely|awful)\b"
)
_WITH_ITS_COUNTRY = pattern(r"^([^,]*\b(?:in|for) [^,]+), (?!.*(?:,|\band\b|\bor\b))[\w ]+$")
_CHINESE_WHEN = pattern(f"{TIME}|今[天日晚]|现在|最近|这几天|会不会|[的会]")
_CHINESE_PLACES = re.compile(
    rf"(?:.*(?:查一?下|查询|查|看一?下|看|问|我|知道)|那么?)?([{HAN}、]{{2,30}}?)(?:天气|气温|温度|多少度"
    rf"|下[雨雪]|呢|冷|热)"
)


def places(text: str) -> list[str]:
    if found := _CHINESE_PLACES.match(_CHINESE_WHEN.sub("", text)):
        return [
            place for place in re.split("[和与跟、]|还有", found[1]) if place not in ("那里", "那边", "这里")
        ]
    text = _WITH_ITS_COUNTRY.sub(r"\1", text)
    if named := _names(text):
        return named
    # With no capitals to go by: what follows a preposition, or else all that is left of a short text.
    rests = [found[1] for found in _AFTER_PREPOSITION.finditer(text)]
    for rest in [*rests, _NO_PART_OF_A_PLACE.sub("", text)] if len(text.split()) <= 4 else rests:
        listed = re.split(r",? (?:and|or|vs) |, ", _NOT_OF_A_PLACE.sub("", rest))
        kept = [
            p.strip().title()
            for p in listed
            if concepts(p) and not values(p) and not re.match(r" ?(?:my|the|our|a|what|how|and)\b", p)
        ]
        if kept and "@" not in "".join(concepts(" ".join(kept))):
            return kept
    return [word.title() for word in re.findall(r"\b[a-z]{3,20}$", text) if leaning_to_a_capital(word) > 0]


def _names(text: str) -> list[str]:
    first, _, rest = text.partition(" ")
    opens_with_one = re.match(r"(?:'s)? ?(?:weather|forecast|and [A-Z]|$)", rest) and concepts(first)
    text = re.sub(r"(?<=\w) (de|do|da|del|am|upon) (?=[A-Z])", r" X_\1_ ", text if opens_with_one else rest)
    named = (
        re.sub(r"X_(\w+)_", r"\1", value.text).removesuffix("'s")
        for value in values(text)
        if value.kind == "proper"
    )
    return [
        name
        for name in named
        if name not in ("Celsius", "Fahrenheit", "C", "F") and concepts(name)[:1] != ("@weather",)
    ]


def properties(tool: Tool) -> tuple[dict[str, Mapping[str, Any]], list[str]]:
    """Each argument's schema, and the names of those that are required."""
    schema = tool.schema if isinstance(tool.schema, dict) else {}
    found, required = schema.get("properties"), schema.get("required")
    found = (
        {name: s if isinstance(s, dict) else {} for name, s in found.items()}
        if isinstance(found, dict)
        else {}
    )
    return found, [name for name in found if isinstance(required, list) and name in required]


def candidates(
    name: str, schema: Mapping[str, Any], text: str, required: bool, known: frozenset[str]
) -> list[Any]:
    """What in the text could be this argument. `known` are the tool's own words, which are not values."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()
    kind = schema.get("type", "string")
    kind = str(next(iter(kind), "string") if isinstance(kind, list) else kind).lower()
    found = values(text)
    if isinstance(options := schema.get("enum"), list):
        spots = ((re.search(rf"(?ai)\b{re.escape(str(option))}s?\b", text), option) for option in options)
        return [option for _, option in sorted(((s.start(), o) for s, o in spots if s), key=lambda it: it[0])]
    if kind == "array":
        items = schema.get("items")
        listed = candidates(
            name.removesuffix("s").replace("citie", "city"),
            items if isinstance(items, dict) else {},
            text,
            required,
            known,
        )
        return [listed] if listed else []
    if kind == "boolean":
        return [True] if words in text.lower() else [False] * required
    if kind in ("number", "integer"):
        digits = (
            re.search(r"\d[\d,]*(?:\.\d+)?", value.text) for value in found if FAMILY[value.kind] == "amount"
        )
        numbers = [float(number[0].replace(",", "")[:18]) for number in digits if number]
        spelled = [
            n
            for n, word in zip(
                count(2), ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
            )
            if (("number", word) in found)
        ]
        return [int(n) if n == int(n) or kind == "integer" else n for n in (*numbers, *spelled)]
    if kind == "object":
        return [{}] * required
    for about in (words, str(schema.get("description", ""))[:200]):
        if _SUM.search(about):
            return expressions(text)
        if "currenc" in about.lower():
            return re.findall(r"\b[A-Z]{3}\b", text) or _quoted(text)
        if _PLACE.search(about):
            return places(text)
        if "email" in about or (about == "to" and "@" in text):
            return [value.text for value in found if value.kind == "email"]
        if _TIME.search(about):
            return [value.text for value in found if FAMILY[value.kind] == "time"]
        if _CODE.search(about):
            return re.findall(r"(?a)\b(?:[A-Za-z]+-?)?\d[\w-]*", text)
        if _FREE.search(about):
            return _quoted(text) or [re.split(r"(?i) (?:saying|that says) |: ", text)[-1]] * required
    if not required:
        return []
    leftover = " ".join(word for word in text.split()[1:] if set(concepts(word)) - known)
    return _quoted(text) or _names(text) or [leftover] * bool(leftover)


def _quoted(text: str) -> list[str]:
    return re.findall(r"""(?:^|(?<=\s))["“'](.+?)["”'](?!\w)""", text)


def fill(tool: Tool, text: str) -> tuple[list[dict[str, Any]], list[str]]:
    """The arguments for each call that the text asks for, and the required ones that it doesn't give."""
    schemas, required = properties(tool)
    known = frozenset(concepts(f"{tool.name} {tool.description[:400]}"))
    offers = {
        name: candidates(name, schema, text, name in required, known) for name, schema in schemas.items()
    }
    chosen: dict[str, Any] = {}
    for name in sorted(offers, key=lambda name: name not in required):
        if unused := [
            value for value in offers[name] if isinstance(value, bool) or value not in chosen.values()
        ]:
            chosen[name] = unused[0]
    calls = [chosen]
    if len(main := required or list(chosen)) == 1 and chosen.keys() >= set(main):
        others = [value for value in offers[main[0]] if value not in chosen.values()]
        calls += [chosen | {main[0]: value} for value in others[: MAX_PARALLEL_CALLS - 1]]
    return calls, [name for name in required if name not in chosen]
