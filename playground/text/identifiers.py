"""The parts of a text that a model cannot guess and has to copy: identifiers, numbers, paths and lines."""

import json
import re
from collections.abc import Iterator

LONG_LINE = 30
"""Characters. A shorter line, such as `return None`, is written afresh as easily as it is copied."""
_WORD = re.compile(r"\w[\w-]{3,}\w", re.ASCII)
_UNGUESSABLE = re.compile(r"\d|_|.[A-Z]")
_NUMBER = re.compile(r"(?<![\w.,-])\d{1,30}(?:,\d{3}){0,9}(?:\.\d{1,30})?(?![\w-]|\.\d)", re.ASCII)
_TITLED = re.compile(r"[A-Za-z][a-z]*(?:-[A-Za-z][a-z]*)+")
"""Such as "One-Way", whose inner capital is only a heading's."""
_ADDRESS = re.compile(r"[\w~./@+-]{5,}", re.ASCII)
_PATH = re.compile(r"/[\w.-]+/\w|/[\w-]+\.\w|@[\w-]+\.\w")
_LINE_NUMBER = re.compile(r"^ *\d+[→\t:|-]", re.MULTILINE)


def identifiers(text: str) -> list[str]:
    """Each once, in order: words of five characters or more with a digit, underscore or inner capital."""
    return [word for word in dict.fromkeys(_WORD.findall(text)) if _UNGUESSABLE.search(word)]


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def copied_values(text: str) -> list[str]:
    """Each once: the identifiers, the paths and addresses, and the numbers that are not short or round."""
    paths = (word.removeprefix("//").rstrip("./") for word in _ADDRESS.findall(text) if _PATH.search(word))
    names = (word for word in identifiers(text) if not _TITLED.fullmatch(word))
    numbers = (found[0] for found in _NUMBER.finditer(text) if _is_exact(found))
    return list(dict.fromkeys((*names, *paths, *numbers)))


def _is_exact(number: re.Match[str]) -> bool:
    """True of 523, 12.75, 4,500 and $250, but not of 42, 250 or 1,000."""
    digits = re.sub(r"\D", "", re.sub(r"\.0*$", "", number[0])).lstrip("0")
    is_money = number.string.endswith(tuple("$€£¥"), 0, number.start())
    return len(digits) + len(digits if is_money else digits.rstrip("0")) >= 6


def unnumbered_lines(text: str) -> list[str]:
    """The lines that are not blank, without the numbers that `cat -n` or `grep -n` put before them."""
    return [line for line in _LINE_NUMBER.sub("", text).splitlines() if line.strip()]


def long_lines(text: str) -> list[str]:
    """Each once, in order, without line numbers or indentation."""
    lines = map(str.strip, unnumbered_lines(text))
    return list(dict.fromkeys(line for line in lines if len(line) >= LONG_LINE))


def argument_values(arguments: str) -> str:
    """The values in a tool call's JSON, unescaped, each starting a line. Broken JSON is returned as it is."""
    try:
        return "\n".join(_values(json.loads(arguments)))
    except (ValueError, RecursionError):
        return arguments


def _values(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _values(each)
    else:
        yield value if isinstance(value, str) else json.dumps(value)
