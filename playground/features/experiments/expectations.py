"""An Expectation: one thing that a reply must do, checked by code or judged by a model."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from playground.core.errors import InputError
from playground.features.experiments.variables import Values, fill
from playground.text.patterns import check_schema, matches, schema_problem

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
