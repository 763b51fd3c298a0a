"""The checks that an export file must pass, as it may come from anyone."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from decimal import Decimal
from typing import Any

from pydantic import ValidationError

from playground.core.call import Call, Turn
from playground.core.errors import InputError
from playground.core.message import Message, well_formed
from playground.core.model import Model
from playground.core.note import Note
from playground.core.ranges import range_faults
from playground.core.settings import Settings
from playground.core.setup import Setup
from playground.core.validation import faults_in, place_of
from playground.store import codec
from playground.store.schema import MAX_KEY_CHARACTERS

MAX_FILE_BYTES = 1_000_000_000
FREE_VALUES, BYTES_PER_VALUE = 2_000_000, 6
"""Past so many values, a file may have one for every so many bytes. Ours have far fewer."""
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
MAX_NESTING = 40
MAX_INNER_ITEMS = 10_000
"""In a list inside one message, Call, Turn or setup."""
_LARGEST_NUMBER = 10**11
_Path = tuple[str | int, ...]


def refusal(place: str, problem: str) -> InputError:
    return InputError(f"In this export, {place} {problem}. Correct it there, or export the file again.")


def parse(data: bytes) -> Any:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"This file is {len(data):,} bytes and the limit is {MAX_FILE_BYTES:,}. "
            "Export fewer conversations at a time."
        )
    # Parsed, a value takes many times the bytes that spell it, so they are counted first.
    most = max(FREE_VALUES, len(data) // BYTES_PER_VALUE)
    if _count_values(data) > most and _count_values(_STRING.sub(b"", data)) > most:
        raise InputError(f"This file holds over {most:,} values, which no export of its size does.")
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise refusal(f"line {error.lineno}, column {error.colno}", f"is not JSON ({error.msg})") from None
    except RecursionError:
        raise refusal("the JSON", f"is nested more than {MAX_NESTING} deep") from None
    except UnicodeDecodeError:
        raise InputError("This file is not UTF-8 text. Choose a file made with Export.") from None
    except ValueError:
        raise refusal("a number", "has too many digits") from None


def tidy(parsed: dict[str, Any]) -> dict[str, Any]:
    """A copy whose text can all be stored, if it is not nested too deeply."""
    return {well_formed(key): _tidy(item, (key,)) for key, item in parsed.items()}


def validate(parsed: dict[str, Any], shape: Any) -> Any:
    try:
        return codec.adapter(shape).validate_python(parsed)
    except ValidationError as error:
        place, fault = faults_in(error, first=0)[0]
        raise InputError(
            f"In this export, {place}: {fault} Correct it there, or export the file again."
        ) from None


def check_name(name: str, place: str) -> None:
    if len(name) > MAX_KEY_CHARACTERS:
        raise refusal(place, f"is over {MAX_KEY_CHARACTERS} characters")


def check_model(name: str, place: str) -> None:
    check_name(name, place)
    with _at(place):
        Model.parse(name)


def check_messages(messages: Sequence[Message], place: str) -> None:
    for at, message in enumerate(messages):
        _check_number(message.at, f"{place}[{at}].at", low=-_LARGEST_NUMBER // 2)


def check_entries(entries: Sequence[Note | Turn | Call], place: str) -> None:
    seen = set()
    for at, entry in enumerate(entries):
        if entry.id in seen:
            raise refusal(f"{place}[{at}].id", "is used twice")
        seen.add(entry.id)
        _check_numbers(entry, f"{place}[{at}]")


def check_setup(setup: Setup, place: str) -> None:
    check_model(setup.model, f"{place}.model")
    if setup.summary_model:
        check_model(setup.summary_model, f"{place}.summary_model")
    for path, fault in range_faults(setup, place):
        raise refusal(path, fault)
    with _at(place):
        setup.check()
    for at, guard in enumerate(setup.guards):
        if guard.judge:
            check_model(guard.judge, f"{place}.guards[{at}].judge")
    for at, custom in enumerate(setup.tools.custom):
        try:
            is_object = isinstance(custom.tool.schema, dict)
        except (ValueError, RecursionError):
            is_object = False
        if not is_object:
            raise refusal(f"{place}.tools.custom[{at}].tool.parameters", "is not a JSON object")


def check_settings(settings: Settings) -> None:
    _check_numbers(settings, "settings")
    for path, fault in range_faults(settings, "settings"):
        raise refusal(path, fault)
    if settings.routing:
        check_model(settings.routing.model, "settings.routing.model")


def _count_values(data: bytes) -> int:
    return data.count(b",") + data.count(b"[") + data.count(b"{")


def _tidy(value: Any, path: _Path) -> Any:
    if isinstance(value, str):
        return well_formed(value)
    if not isinstance(value, dict | list):
        return value
    if len(path) >= MAX_NESTING:
        raise refusal(place_of(path[:6]), f"is nested more than {MAX_NESTING} deep")
    if isinstance(value, list):
        if len(value) > MAX_INNER_ITEMS and len(path) > 3 and path[0] == "conversations":
            raise refusal(place_of(path), f"has over {MAX_INNER_ITEMS:,} items")
        return [_tidy(item, (*path, at)) for at, item in enumerate(value)]
    if path[-2:-1] == ("parts",) and path[0] == "conversations" and "kind" not in value:
        raise refusal(place_of(path), "has no kind")  # It would pass for an attachment.
    return {well_formed(key): _tidy(item, (*path, key)) for key, item in value.items()}


def _check_numbers(value: object, place: str) -> None:
    """Counts, times and amounts are all small enough to add up and show, and none but a score is negative."""
    if isinstance(value, int | float | Decimal):
        _check_number(value, place, -_LARGEST_NUMBER if place.endswith(".score") else 0)
    elif isinstance(value, tuple):
        for at, item in enumerate(value):
            _check_numbers(item, f"{place}[{at}]")
    elif isinstance(value, dict):
        for key, item in value.items():
            _check_numbers(item, f"{place}.{key[:60]}")
    elif is_dataclass(value):
        for field in (each for each in fields(value) if not each.metadata.get("exclude")):
            _check_numbers(getattr(value, field.name), f"{place}.{field.name}")


def _check_number(value: float | Decimal | None, place: str, low: float) -> None:
    if value is not None and not low <= value <= _LARGEST_NUMBER:
        raise refusal(place, f"should be from {low:,} to {_LARGEST_NUMBER:,}")
    if isinstance(value, Decimal) and abs(int(value.as_tuple().exponent)) > 200:
        raise refusal(place, "has too many digits")


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In this export, {place} cannot be used. {error}") from None
