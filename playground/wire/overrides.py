"""Changes Parameters by values that a user typed: in a flag, an experiment's variant or a control."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from playground.core.errors import InputError
from playground.core.extra import Extra
from playground.core.model import Model
from playground.core.request import PARAMETER_NAMES, Parameters
from playground.text.decoding import json_fault
from playground.text.loose_json import Json, compact, plain_key
from playground.text.patterns import check_schema
from playground.wire.breakpoints import CLAUDE, marker_for
from playground.wire.codec import PROTOCOLS
from playground.wire.extras import as_json, merged
from playground.wire.parameters import OURS, at, read_parameters

P = TypeVar("P", bound=Parameters)
_UNSET = Parameters()
_EXAMPLES = {"extra": '{"top_k": 40}', "output_schema": '{"type": "object"}'}
_SCHEMA_WRAPPERS = ("response_format.json_schema.schema", "json_schema.schema", "format.schema", "schema")


def with_values(parameters: P, values: Mapping[str, Any], model: Model) -> P:
    """`values` goes by the names of the fields, and None or blank text unsets one. A Setup stays a Setup.

    `output_schema` and `extra` are objects or JSON text. Extra keys are in `model`'s protocol and join
    those already there, where null removes one. A key that has a field, such as `top_p`, sets that field.
    """
    given = {name: _tidied(name, value) for name, value in values.items()}
    if given.get("extra"):
        given = _with_extra(parameters, given.pop("extra"), model) | given
    for one, other in (("effort", "thinking_budget"), ("thinking_budget", "effort")):
        if given.get(one) is not None:  # They say the same thing, so the newer takes the other's place.
            given.setdefault(other, None)
    if given.get("cache_lifetime") and marker_for(model) == CLAUDE:
        given.setdefault("cache_control", True)
    changed = replace(parameters, **given)
    changed.check()
    return changed


def _tidied(name: str, value: Any) -> Any:
    if name == "stop":
        return tuple(filter(None, [value] if isinstance(value, str) else value or ()))
    if isinstance(value, str):
        value = value.strip().lower() if name in ("effort", "cache_lifetime") else value.strip()
    if value in (None, ""):
        return getattr(_UNSET, name)
    if name == "output_schema":
        return _schema(_object(name, value))
    return _object(name, value) or None if name == "extra" else value


def _object(name: str, value: Any) -> Json:
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name} is not valid JSON at {json_fault(error)}. Write it like {_EXAMPLES[name]}."
        ) from None
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InputError(f"{name} should be a JSON object, such as {_EXAMPLES[name]}.")
    as_json(value, name)  # Refuses what could not be written.
    return value


def _schema(given: Json) -> str:
    """People paste a schema inside the wrapper that their SDK wants, so that is taken off."""
    inside = (at(given, path) for path in _SCHEMA_WRAPPERS if "properties" not in given)
    schema = compact(next((each for each in inside if isinstance(each, dict)), given))
    check_schema(schema)
    return schema


def _with_extra(parameters: Parameters, keys: Json, model: Model) -> Json:
    """The fields that `keys` sets, `extra` among them."""
    if own := next((key for key in keys if plain_key(key) in OURS and key != "tools"), None):
        raise InputError(f"extra cannot set `{own[:40]}`, which comes from the conversation. Remove it.")
    tools = keys.get("tools") or []
    if not isinstance(tools, list):
        raise InputError('`tools` in extra should be a list, such as [{"type": "web_search"}].')
    read = read_parameters(model.protocol, keys, PROTOCOLS[model.protocol].rules.keys(model), tools, False)
    before = parameters.extra
    if before is None or before.protocol != model.protocol:
        before = Extra(model.protocol)
    both = merged(read.extra.values if read.extra else {}, before.values)
    kept = {key: value for key, value in both.items() if keys.get(key, True) is not None}
    fields = {
        name: value for name in PARAMETER_NAMES if (value := getattr(read, name)) != getattr(_UNSET, name)
    }
    return fields | {"extra": replace(before, data=compact(kept)) if kept else None}
