"""All that a command prints goes through here, so that no transcript or reply can drive the terminal."""

import json
import re
import sys
from decimal import Decimal

import typer

FINDINGS = 1
"""The exit status of a command that ran, and found what it was asked to look for."""
ERROR = 2
STOPPED = 130
"""What shells report for Ctrl-C."""

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def _defused(text: str) -> bytes:
    """Spells out control characters as JSON does, so JSON keeps its meaning."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode(errors="replace")


def say(text: str = "") -> None:
    typer.echo(_defused(text))


def warn(text: str, label: str = "Warning") -> None:
    typer.echo(_defused(f"{label}: {text}"), err=True)


def note(text: str) -> None:
    """For what was done to a request, where nothing went wrong."""
    warn(text, label="Note")


def print_json(value: object) -> None:
    """A Decimal is printed as a number."""
    say(json.dumps(value, ensure_ascii=False, indent=2, default=_number))


def print_exact(text: str) -> None:
    """To a file or a pipe, these very bytes with no newline added. To a terminal, as `say` does."""
    if sys.stdout.isatty():
        say(text.removesuffix("\n"))
    else:
        typer.echo(text.encode(errors="replace"), nl=False)


def _number(value: object) -> float:
    if isinstance(value, Decimal):
        return float(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")
