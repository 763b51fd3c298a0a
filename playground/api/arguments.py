"""Checks on what a program passes, made at once, since a fault might otherwise show only much later."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any

from playground.core.errors import InputError
from playground.core.parameters import CACHE_LIFETIMES, Parameters


def listed(values: Iterable[Any] | None, name: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable | None):
        raise InputError(f"{name} must be a list, not {type(values).__name__}.")
    return [] if values is None else list(values)


def check_function(name: str, function: object, instead: str = "") -> None:
    """With `instead`, which says what to do, an async function is refused."""
    if function is not None and not callable(function):
        raise InputError(f"{name} must be a function, not {type(function).__name__}.")
    if instead and inspect.iscoroutinefunction(function):
        raise InputError(f"{name} must be a plain function, not an async one. {instead}")


def check_summary_options(prompt: object, window: object) -> None:
    if not isinstance(prompt, str | None):
        raise InputError(f"summary_prompt must be text, not {type(prompt).__name__}.")
    if window is not None and (not isinstance(window, int) or window < 1):
        raise InputError("summary_window must be a whole number of tokens, such as 8192.")


def indexes(pinned: Iterable[Any], length: int) -> set[int]:
    chosen = listed(pinned, "pinned")
    for at in chosen:
        if isinstance(at, bool) or not isinstance(at, int) or not -length <= at < length:
            raise InputError(f"pinned holds {at!r}, which is not an index into the {length:,} messages.")
    return {at % length for at in chosen}


def caching(cache: Any) -> Parameters:
    if not isinstance(cache, bool) and cache not in CACHE_LIFETIMES:
        raise InputError(f"cache must be True, False or a lifetime: {', '.join(CACHE_LIFETIMES)}.")
    return Parameters(cache_control=bool(cache), cache_lifetime=None if isinstance(cache, bool) else cache)
