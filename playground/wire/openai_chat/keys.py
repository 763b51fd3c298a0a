"""Where Chat Completions and Responses state each parameter. They differ mostly in what is nested."""

import json
from typing import Any

from playground.core.model import Model
from playground.core.request import TOOL_MODES
from playground.families import family_of
from playground.text.loose_json import Json
from playground.wire.fitting import can_be_strict
from playground.wire.parameters import Key, at, effort, number, one_of, schema_text, stop

_SAMPLING = (number("temperature", "temperature"), number("top_p", "top_p"))
_RETENTION = one_of("cache_lifetime", "prompt_cache_retention", ("24h",))


def _named_schema(text: str) -> Json:
    schema = json.loads(text)
    return {"name": "reply", "strict": can_be_strict(schema), "schema": schema}


def _read_choice(value: Any) -> str | None:
    if value in TOOL_MODES:
        return str(value)
    name = at(value, "function.name") or at(value, "name")
    return name if isinstance(name, str) and at(value, "type") in ("function", None) else None


def chat_keys(model: Model) -> tuple[Key, ...]:
    is_openai = model.provider == "openai"
    limits = (
        number("reply_limit", "max_completion_tokens", whole=True),
        number("reply_limit", "max_tokens", whole=True, refused=is_openai and bool(family_of(model).efforts)),
    )
    return (
        *(limits if is_openai else reversed(limits)),
        *_SAMPLING,
        stop("stop"),
        number("seed", "seed", whole=True),
        effort("reasoning_effort"),
        effort("reasoning.effort"),
        number("thinking_budget", "reasoning.max_tokens", whole=True),
        Key(
            "output_schema",
            "response_format",
            lambda value: schema_text(at(value, "json_schema.schema")),
            lambda schema: {"type": "json_schema", "json_schema": _named_schema(schema)},
        ),
        Key(
            "tool_choice",
            "tool_choice",
            _read_choice,
            lambda name: name if name in TOOL_MODES else {"type": "function", "function": {"name": name}},
        ),
        Key("tool_choice", "function_call", _read_choice, refused=True),  # `functions` are sent as tools.
        *((_RETENTION, one_of("cache_lifetime", "prompt_cache_options.ttl", ("30m",))) if is_openai else ()),
    )


RESPONSES_KEYS = (
    number("reply_limit", "max_output_tokens", whole=True),
    *_SAMPLING,
    effort("reasoning.effort"),
    Key(
        "output_schema",
        "text.format",
        lambda value: schema_text(at(value, "schema")),
        lambda schema: {"type": "json_schema", **_named_schema(schema)},
    ),
    Key(
        "tool_choice",
        "tool_choice",
        _read_choice,
        lambda name: name if name in TOOL_MODES else {"type": "function", "name": name},
    ),
    _RETENTION,
    one_of("cache_lifetime", "prompt_cache_options.ttl", ("30m", "12h")),
    Key("stored_transcript", "store", lambda value: value if isinstance(value, bool) else None),
)
