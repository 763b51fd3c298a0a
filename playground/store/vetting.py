"""The checks that an export file must pass, as it may come from anyone."""

import base64
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from decimal import Decimal
from typing import Any

from pydantic import ValidationError

from playground.core.call import Call, Turn
from playground.core.errors import InputError
from playground.core.message import Message, check_size, well_formed
from playground.core.model import Model
from playground.core.note import Note
from playground.core.settings import Settings
from playground.core.setup import Setup
from playground.store import chunks, codec
from playground.store.schema import MAX_KEY_CHARACTERS

MAX_FILE_BYTES = 100_000_000
MAX_VALUES = 2_000_000
MAX_NESTING = 40
MAX_INNER_ITEMS = 10_000
"""In a list inside one message, Call, Turn or setup."""
MAX_BODY_BYTES = 64_000_000
MAX_CHUNK_DEPTH = 24
_LARGEST_NUMBER = 10**11
_MOST_TOKENS = 100_000_000


def refusal(place: str, problem: str) -> InputError:
    return InputError(f"In this export, {place} {problem}. Correct it there, or export the file again.")


def parse(data: bytes) -> Any:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"This file is {len(data):,} bytes and the limit is {MAX_FILE_BYTES:,}. "
            "Export fewer conversations at a time."
        )
    # Parsed, a value takes many times the bytes that spell it, so they are counted first.
    if data.count(b",") + data.count(b"[") + data.count(b"{") > MAX_VALUES:
        raise InputError(f"This file holds over {MAX_VALUES:,} values. Export fewer conversations at a time.")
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


def validate(parsed: dict[str, Any], shape: Any) -> Any:
    try:
        return codec.adapter(shape).validate_python(_tidy(parsed, ()))
    except ValidationError as error:
        found = error.errors(include_url=False, include_input=False)[0]
        # A part that fits none of its kinds is reported against the first; that name is no place.
        path = [step for step in found["loc"] if isinstance(step, int) or step[:1].islower()]
        raise refusal(_place(path), f"is wrong ({found['msg']})") from None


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
        # A model's own reply may be longer than anyone is allowed to type.
        if not message.call_id:
            with _at(f"{place}[{at}]"):
                check_size(message.text)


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
    ranges: list[tuple[str, float | None, float, float]] = [
        ("window", setup.window, 1, _MOST_TOKENS),
        ("reply_limit", setup.reply_limit, 1, _MOST_TOKENS),
        ("temperature", setup.temperature, 0, 2),
        ("tools.max_rounds", setup.tools.max_rounds, 0, 100),
        ("documents.chunk_tokens", setup.documents.chunk_tokens, 1, _MOST_TOKENS),
        ("documents.chunks", setup.documents.chunks, 0, 1000),
        ("documents.budget", setup.documents.budget, 0, _MOST_TOKENS),
        ("mock.words_per_second", setup.mock.words_per_second or None, 1, 1_000_000),
        *((f"guards[{at}].retries", guard.retries, 0, 10) for at, guard in enumerate(setup.guards)),
    ]
    for name, value, low, high in ranges:
        _check_number(value, f"{place}.{name}", low, high)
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
    _check_number(settings.timeout_seconds, "settings.timeout_seconds", 0.001, 86_400)
    for name, override in settings.overrides.items():
        place = f"settings.overrides.{name[:60]}"
        _check_number(override.window, f"{place}.window", 1)
        _check_number(override.cache.block if override.cache else None, f"{place}.cache.block", 1)
    if settings.routing:
        check_model(settings.routing.model, "settings.routing.model")


def read_chunks(written: Sequence[Any], place: str) -> tuple[list[bytes], dict[bytes, chunks.Chunk]]:
    """Each chunk's digest, and the chunks. Sizes are added up here; no body is ever put together."""
    tree: dict[bytes, chunks.Chunk] = {}
    digests: list[bytes] = []
    sizes: list[int] = []
    depths: list[int] = []
    for at, item in enumerate(written):
        chunk: chunks.Chunk
        if isinstance(item, list) and all(type(child) is int and 0 <= child < at for child in item):
            chunk = tuple(digests[child] for child in item)
            sizes.append(sum(sizes[child] for child in item))
            depths.append(1 + max((depths[child] for child in item), default=0))
        else:
            try:
                chunk = (
                    item.encode()
                    if isinstance(item, str)
                    else base64.b64decode(item["base64"], validate=True)
                )
            except (TypeError, KeyError, ValueError):
                raise refusal(
                    f"{place}[{at}]", "should be text, base64, or a list of earlier chunks"
                ) from None
            sizes.append(len(chunk))
            depths.append(0)
        if sizes[-1] > MAX_BODY_BYTES:
            raise refusal(f"{place}[{at}]", f"makes a request of over {MAX_BODY_BYTES:,} bytes")
        if depths[-1] > MAX_CHUNK_DEPTH:
            raise refusal(f"{place}[{at}]", f"joins chunks more than {MAX_CHUNK_DEPTH} deep")
        digests.append(chunks.add(tree, chunk))
    return digests, tree


def _tidy(value: Any, path: tuple[str | int, ...]) -> Any:
    """A copy of parsed JSON whose text can all be stored, if it is not nested too deeply."""
    if isinstance(value, str):
        return well_formed(value)
    if not isinstance(value, dict | list):
        return value
    if len(path) >= MAX_NESTING:
        raise refusal(_place(path[:6]), f"is nested more than {MAX_NESTING} deep")
    if isinstance(value, list):
        if len(value) > MAX_INNER_ITEMS and len(path) > 3 and path[0] == "conversations":
            raise refusal(_place(path), f"has over {MAX_INNER_ITEMS:,} items")
        return [_tidy(item, (*path, at)) for at, item in enumerate(value)]
    if path[-2:-1] == ("parts",) and path[0] == "conversations" and "kind" not in value:
        raise refusal(_place(path), "has no kind")  # It would pass for an attachment.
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
        for field in fields(value):
            _check_numbers(getattr(value, field.name), f"{place}.{field.name}")


def _check_number(
    value: float | Decimal | None, place: str, low: float = 0, high: float = _LARGEST_NUMBER
) -> None:
    if value is not None and not low <= value <= high:
        raise refusal(place, f"should be from {low:,} to {high:,}")
    if isinstance(value, Decimal) and abs(int(value.as_tuple().exponent)) > 200:
        raise refusal(place, "has too many digits")


def _place(path: Sequence[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in path).lstrip(".")


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In this export, {place} cannot be used. {error}") from None
