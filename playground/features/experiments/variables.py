"""Variables: `{{name}}` in an experiment's text, filled from an input's values."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from playground.core.message import Message, Part, Text, ToolResult
from playground.text.spreadsheet import loosely

Values = tuple[tuple[str, str], ...]
"""Each variable's name and text."""

_PLACE = re.compile(r"\{\{ {0,8}(\w(?:[\w .-]{0,58}\w)?) {0,8}\}\}")


def names_in(texts: Iterable[str]) -> list[str]:
    """One for each place to fill, so a name may recur."""
    return [name for text in texts for name in _PLACE.findall(text)]


def value_of(name: str, values: Values) -> str | None:
    alike = (text for each, text in values if loosely(each) == loosely(name))
    return next((text for each, text in values if each == name), next(alike, None))


def fill(text: str, values: Values, quote: Callable[[str], str] = str) -> str:
    """In one pass, so that braces inside a value stay text. A name with no value is left as it is."""

    def filled(place: re.Match[str]) -> str:
        value = value_of(place[1], values)
        return place[0] if value is None else quote(value)

    return _PLACE.sub(filled, text) if values else text


def fill_message(message: Message, values: Values) -> Message:
    def filled(part: Part) -> Part:
        if isinstance(part, ToolResult):
            return replace(part, content=fill(part.content, values))
        return replace(part, text=fill(part.text, values)) if isinstance(part, Text) else part

    if not (values and _PLACE.search(message.text)):
        return message
    return replace(message, parts=tuple(map(filled, message.parts)))


def braced(names: Iterable[str]) -> str:
    """The first few, as they are written in a prompt."""
    distinct = list(dict.fromkeys(names))
    return ", ".join(f"{{{{{name}}}}}" for name in distinct[:5]) + (", …" if len(distinct) > 5 else "")
