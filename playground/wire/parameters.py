"""Parameters to and from a body's keys. Each protocol gives a table of Keys, and this does the rest.

What a body said in a way that we would not have written, such as a schema with a name of its own,
stays in `extra` too. It is sent in that spelling for as long as the parameter keeps its value.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from playground.core.extra import Extra, kept_for
from playground.core.model import ProtocolName
from playground.core.ranges import range_of
from playground.core.request import EFFORTS, Parameters, Request
from playground.text.loose_json import Json, compact, plain_key
from playground.wire.changes import Adjustment, Adjustments
from playground.wire.extras import as_json, merged

OURS = (
    *("model", "messages", "input", "instructions", "system", "contents", "systeminstruction"),
    *("tools", "functions", "stream", "streamoptions"),
)
"""The keys that every writer fills in from the request itself."""
EFFORT_ALONE = "effort alone"
"""Marks an Anthropic body that set its own effort, so that no `thinking` is added to it."""
_TRANSLATED = (
    *("reply_limit", "temperature", "top_p", "stop", "seed"),
    *("effort", "thinking_budget", "output_schema", "tool_choice"),
)
_IN_BOTH_OF_OPENAIS = (
    *("parallel_tool_calls", "user", "metadata", "service_tier", "safety_identifier"),
    *("prompt_cache_key", "moderation", "top_logprobs"),
)
_SAYS_NOTHING: Json = {
    "n": 1,
    "include": ["reasoning.encrypted_content"],
    "generationConfig.responseModalities": ["TEXT"],
    "generationConfig.candidateCount": 1,
}
"""Values that another protocol needs no key for."""


@dataclass(frozen=True, slots=True)
class Key:
    """One place where a protocol may state a parameter. A parameter is written at its first Key."""

    parameter: str
    path: str
    """With a dot for a key inside another."""
    read: Callable[[Any], Any]
    """Gives None for a value that the parameter cannot hold, which then stays in `extra`."""
    write: Callable[[Any], Any] = lambda value: value
    """Gives None for a value that this Key cannot hold."""
    refused: bool = False
    """The model refuses this spelling, so it is only read."""


def number(parameter: str, path: str, whole: bool = False, refused: bool = False) -> Key:
    def read(value: Any) -> float | None:
        is_valid = type(value) in (int, float) and range_of(Parameters, parameter).holds(value)
        if not is_valid or (whole and value % 1):
            return None
        return int(value) if whole else float(value)

    return Key(parameter, path, read, refused=refused)


def one_of(parameter: str, path: str, choices: Sequence[str]) -> Key:
    def known(value: Any) -> str | None:
        return value.lower() if isinstance(value, str) and value.lower() in choices else None

    return Key(parameter, path, known, known)


def effort(path: str) -> Key:
    return one_of("effort", path, EFFORTS)


def stop(path: str) -> Key:
    def read(value: Any) -> tuple[str, ...] | None:
        listed = value if isinstance(value, list) else [value]
        return tuple(listed) if listed and all(isinstance(each, str) for each in listed) else None

    return Key("stop", path, read, list)


def schema_text(value: Any) -> str | None:
    return compact(value) if isinstance(value, dict) else None


def at(holder: Any, path: str) -> Any:
    """The value at a dotted path, in any letter case; None if there is none."""
    for name in map(plain_key, path.split(".")):
        items = holder.items() if isinstance(holder, dict) else ()
        holder = next((value for key, value in items if plain_key(key) == name), None)
    return holder


def read_parameters(
    protocol: ProtocolName, body: Json, keys: Sequence[Key], other_tools: list[Json], imported: bool
) -> Parameters:
    rest = {key: value for key, value in body.items() if plain_key(key) not in OURS or value in ("", [])}
    rest |= {"tools": other_tools} if other_tools else {}
    as_json(rest, "The request")  # Refuses what could not be written again.
    rest = copy.deepcopy(rest)
    values: Json = {}
    for key in keys:
        given = at(rest, key.path)
        if given is not None and key.parameter not in values and (value := key.read(given)) is not None:
            values[key.parameter] = value
            if _written(keys, key.parameter, value) == (key.path, given) and _is_spelled_so(rest, key.path):
                _remove(rest, key.path)
    marks = (EFFORT_ALONE,) if imported and protocol == "anthropic" and "effort" in values else ()
    extra = Extra(protocol, as_json(rest, "The request"), marks) if rest or imported else None
    return Parameters(**values, extra=extra)


def write_parameters(body: Json, request: Request, keys: Sequence[Key], changes: Adjustments) -> Json:
    """`body` with the request's parameters and its extra keys."""
    parameters = request.parameters
    ours: Json = {}
    kept = _extra_for(request.model.protocol, parameters.extra)
    for name in dict.fromkeys((*_TRANSLATED, *(key.parameter for key in keys))):
        value = getattr(parameters, name)
        value = None if value in ("", ()) else value
        stated = False
        for key in keys:
            if key.parameter == name and (given := at(kept, key.path)) is not None:
                said = key.read(given)
                if said == value and not key.refused:
                    stated = True
                elif said is not None or value is not None:
                    _remove(kept, key.path)
        if value is None or stated:
            continue
        if found := _written(keys, name, value):
            path, written = found
            for step in reversed(path.split(".")):
                written = {step: written}
            ours = merged(ours, written)
        elif name == "cache_lifetime":
            changes.note(Adjustment.LIFETIME, value)
        else:
            changes.note(Adjustment.KEY_DROPPED, name)
    if isinstance(others := kept.pop("tools", None), list):
        body = body | {"tools": [*body.get("tools", ()), *others]}
    kept = {key: value for key, value in kept.items() if plain_key(key) not in OURS or value in ("", [])}
    return merged(merged(body, ours), kept)


def untranslated(parameters: Parameters, keys: Sequence[Key], protocol: ProtocolName | None) -> Iterator[str]:
    """Names the extra keys that no field stands for, but for any that `protocol` takes as they are.

    `keys` are those of the protocol that they are written in.
    """
    rest = parameters.extra.values if parameters.extra else {}
    for name in _extra_for(protocol, parameters.extra) if protocol else ():
        del rest[name]
    for key in keys:
        if (given := at(rest, key.path)) is not None and (value := key.read(given)) is not None:
            yield from _beyond(given, key.write(value), key.path)
            _remove(rest, key.path)
    if parameters.output_schema:
        _remove(rest, "generationConfig.responseMimeType")
    for tool in tools if isinstance(tools := rest.pop("tools", None), list) else ():
        if isinstance(tool, dict):  # Gemini names a tool by its key.
            yield f"tools.{tool.get('name') or tool.get('type') or next(iter(tool), '')}"
    groups = {plain_key(key.path.partition(".")[0]) for key in keys if "." in key.path}
    for name, value in rest.items():
        grouped = plain_key(name) in groups and isinstance(value, dict)
        inside = {f"{name}.{key}": each for key, each in value.items()} if grouped else {name: value}
        yield from (
            path for path, each in inside.items() if each not in (None, "", [], _SAYS_NOTHING.get(path))
        )


def _beyond(given: Any, ours: Any, path: str) -> Iterator[str]:
    """Keys beside a parameter's value, such as a tool choice's `disable_parallel_tool_use`."""
    if isinstance(given, dict) and isinstance(ours, dict):
        for name, value in given.items():
            if (own := at(ours, name)) is None and value:
                yield f"{path}.{name}"
            elif name != "schema":
                yield from _beyond(value, own, f"{path}.{name}")


def _extra_for(protocol: ProtocolName, extra: Extra | None) -> Json:
    if extra and extra.protocol != protocol and extra.protocol[:6] == protocol[:6] == "openai":
        return {key: value for key, value in extra.values.items() if key in _IN_BOTH_OF_OPENAIS}
    return kept_for(protocol, extra)


def _written(keys: Sequence[Key], parameter: str, value: Any) -> tuple[str, Any] | None:
    options = ((key.path, key.write(value)) for key in keys if key.parameter == parameter and not key.refused)
    return next((option for option in options if option[1] is not None), None)


def _is_spelled_so(holder: Any, path: str) -> bool:
    name, _, below = path.partition(".")
    return name in holder and (not below or _is_spelled_so(holder[name], below))


def _remove(holder: Json, path: str) -> None:
    """Also removes the objects that this leaves empty."""
    name, _, below = path.partition(".")
    for key in [key for key in holder if plain_key(key) == plain_key(name)]:
        if below and not (isinstance(holder[key], dict) and holder[key]):
            continue
        if below:
            _remove(holder[key], below)
        if not below or not holder[key]:
            del holder[key]
