"""The parts of a text that a model cannot guess and has to copy: identifiers and whole lines."""

import json
import re
from collections.abc import Iterator

LONG_LINE = 30
"""Characters. A shorter line, such as `return None`, is written afresh as easily as it is copied."""
_WORD = re.compile(r"\w[\w-]{3,}\w", re.ASCII)
_UNGUESSABLE = re.compile(r"\d|_|.[A-Z]")
_LINE_NUMBER = re.compile(r"^ *\d+[→\t:|-]", re.MULTILINE)


def identifiers(text: str) -> list[str]:
    """Each once, in order: words of five characters or more with a digit, underscore or inner capital."""
    return [word for word in dict.fromkeys(_WORD.findall(text)) if _UNGUESSABLE.search(word)]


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
