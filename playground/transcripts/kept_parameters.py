"""Which of a file's Parameters are kept. They are stored, exported and sent again, so no key may stay."""

import json
from dataclasses import replace
from typing import Any

from playground.core.parameters import Parameters

_NUMBERS = ("temperature", "top_p", "seed", "max_completion_tokens", "max_tokens", "max_output_tokens")
_SECRETS = ("api_key", "apikey", "authorization", "authorization_token", "headers", "extra_headers")
_OF_A_LOG = (
    "id",
    "title",
    "timestamp",
    "created_at",
    "updated_at",
    "conversation_id",
    "api_base",
    "base_url",
)
"""What an application's log or an SDK's arguments hold beside the body."""


def kept_parameters(parameters: Parameters) -> tuple[Parameters, tuple[str, ...]]:
    """With the names of the secrets, and of placeholders such as `$MAX_TOKENS`, that were taken out."""
    if parameters.extra is None:
        return parameters, ()
    values = parameters.extra.values
    unused = [key for key in _NUMBERS if isinstance(values.get(key), str | bool | list | dict)]

    def without_secrets(holder: Any) -> Any:
        if not isinstance(holder, dict):
            return holder
        secrets = [key for key, value in holder.items() if key.lower() in _SECRETS and value]
        unused.extend(secrets)
        return {key: value for key, value in holder.items() if key not in secrets}

    kept = without_secrets({k: v for k, v in values.items() if k not in (*unused, *_OF_A_LOG)})
    for name in ("tools", "mcp_servers"):  # A provider calls these servers with a token of the user's.
        if isinstance(kept.get(name), list):
            kept[name] = list(map(without_secrets, kept[name]))
    extra = replace(parameters.extra, data=json.dumps(kept, ensure_ascii=False))
    return replace(parameters, extra=extra), tuple(dict.fromkeys(unused))
