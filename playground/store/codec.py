"""Frozen dataclasses to and from the JSON that rows hold."""

import json
from functools import cache
from typing import TYPE_CHECKING, Any

from playground.core.errors import StoreError
from playground.core.message import well_formed

if TYPE_CHECKING:
    from pydantic import TypeAdapter


@cache
def adapter(shape: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(shape)


def dump(value: object, shape: Any = None) -> str:
    writer = adapter(shape or type(value))
    try:
        return writer.dump_json(value).decode()
    except ValueError:
        # A server can send half a surrogate pair in any field, and its reply must still be kept.
        return well_formed(json.dumps(writer.dump_python(value), ensure_ascii=False, default=str))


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
