"""An Expectation: one thing that a reply must do. It and the prompts may hold `{{variables}}`."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from playground.core.errors import InputError
from playground.core.message import Message, Part, Text, ToolResult
from playground.text.patterns import check_schema, matches, schema_problem
from playground.text.tables import loosely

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


RUBRIC = "rubric"
_WORD = re.compile(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]+")
_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"")


def _folded(text: str) -> str:
    """Letter case, spacing and the shape of quotation marks are no difference."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).casefold().split())


def _words(text: str) -> int:
    """A Chinese character is a word, and a bullet or a dash is none."""
    return sum(any(map(str.isalnum, word)) for word in _WORD.findall(text))


def _some_text(value: str) -> None:
    if not value.strip():
        raise InputError("This expectation needs some text to look for.")


def _a_pattern(value: str) -> None:
    _some_text(value)
    matches(value, "")


def _a_number(value: str) -> None:
    if not re.fullmatch(r"[0-9]{1,7}", value):
        raise InputError(f"A length is a whole number in digits, such as 40, and {value[:20]!r} is not.")


def _no_value(value: str) -> None:
    if value:
        raise InputError(f"It takes yes or no, and {value[:20]!r} is neither.")


def _unless(holds: bool, miss: str) -> str:
    return "" if holds else miss


@dataclass(frozen=True, slots=True)
class ExpectationKind:
    label: str
    example: str
    """Of a value; empty if it takes none."""
    check_value: Callable[[str], None]
    miss: Callable[[str, str], str] | None = None
    """From the value and a reply: why the reply fails, or nothing. None where a model decides."""


KINDS = {
    "contains": ExpectationKind(
        "Contains",
        "refund",
        _some_text,
        lambda text, reply: _unless(_folded(text) in _folded(reply), f"It lacks “{text}”."),
    ),
    "not_contains": ExpectationKind(
        "Does not contain",
        "sorry",
        _some_text,
        lambda text, reply: _unless(_folded(text) not in _folded(reply), f"It contains “{text}”."),
    ),
    "pattern": ExpectationKind(
        "Matches the pattern",
        r"\d+ days",
        _a_pattern,
        lambda pattern, reply: _unless(matches(pattern, reply), f"It does not match {pattern}"),
    ),
    "json": ExpectationKind("Is valid JSON", "", _no_value, lambda _, reply: schema_problem("{}", reply)),
    "schema": ExpectationKind(
        "Fits the JSON Schema", '{"required": ["answer"]}', check_schema, schema_problem
    ),
    "max_words": ExpectationKind(
        "Words, at most",
        "40",
        _a_number,
        lambda most, reply: _unless(_words(reply) <= int(most), f"Words: {_words(reply):,}, over {most}."),
    ),
    "min_words": ExpectationKind(
        "Words, at least",
        "5",
        _a_number,
        lambda least, reply: _unless(
            _words(reply) >= int(least), f"Words: {_words(reply):,}, under {least}."
        ),
    ),
    "max_characters": ExpectationKind(
        "Characters, at most",
        "280",
        _a_number,
        lambda most, reply: _unless(len(reply) <= int(most), f"Characters: {len(reply):,}, over {most}."),
    ),
    RUBRIC: ExpectationKind("Meets the rubric", "It apologises, and promises no refund.", _some_text),
}


@dataclass(frozen=True, slots=True)
class Expectation:
    kind: str
    value: str = ""

    def checked(self) -> "Expectation":
        """Itself, or InputError now for what would fail after the calls were paid for."""
        if self.kind not in KINDS:
            raise InputError(f"There is no expectation {self.kind[:40]!r}. Choose from {', '.join(KINDS)}.")
        KINDS[self.kind].check_value(self.value)
        return self

    def miss(self, reply: str) -> str:
        """Why the reply fails it; empty if it passes, or if only a judge can say."""
        miss = KINDS[self.kind].miss
        return miss(self.value, reply) if miss else ""

    @property
    def template(self) -> str:
        """The part of it in which variables are filled."""
        return "" if self.kind == "schema" else self.value

    def filled(self, values: Values) -> "Expectation | None":
        """None if that leaves it empty, as an empty cell of a CSV does."""
        if not self.template:
            return self
        value = fill(self.value, values, re.escape if self.kind == "pattern" else str)
        return Expectation(self.kind, value) if value.strip() else None
