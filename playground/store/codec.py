"""Frozen dataclasses to and from the JSON that rows hold."""

import json
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from playground.core.errors import InputError, StoreError
from playground.core.message import well_formed
from playground.core.validation import faults_in


@cache
def adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def dump(value: object, shape: Any = None) -> str:
    shape = shape or type(value)
    writer = adapter(shape)
    try:
        return writer.dump_json(value).decode()
    except ValueError:
        # A server can send half a surrogate pair in any field, and its reply must still be kept.
        return well_formed(json.dumps(writer.dump_python(value), ensure_ascii=False, default=str))


def dump_checked(value: object, shape: Any = None) -> str:
    """For a row. One value that could not be read back would put its whole conversation out of reach."""
    shape = shape or type(value)
    text = dump(value, shape)
    try:
        adapter(shape).validate_json(text)
    except ValidationError as error:
        place, fault = faults_in(error)[0]
        raise InputError(f"This cannot be saved. {place}: {fault}") from None
    return text


def load(text: str, shape: Any) -> Any:
    try:
        return adapter(shape).validate_json(text)
    except ValueError:
        raise damaged() from None


def damaged() -> StoreError:
    return StoreError(
        "Some stored data is damaged and cannot be read. "
        "Delete the conversation that holds it, or restore the database from a backup."
    )
