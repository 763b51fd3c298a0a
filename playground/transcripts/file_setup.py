"""The model that a file means, and which of its Parameters are kept. No key may be among them."""

import json
import re
from dataclasses import replace
from typing import Any

from playground.core.model import PROVIDERS, Model, ProtocolName
from playground.core.request import Parameters
from playground.families import family_of
from playground.pricing import is_listed

_NAME = re.compile(r"[A-Za-z0-9][\w.:/@+-]{0,199}")
_PLACEHOLDER = re.compile(r"auto|[A-Z_]+|(?i:your[-_].*|model([-_]?(name|id))?)")
_OWN_PROVIDER = {"openai": "openai", "anthropic": "anthropic", "google": "gemini", "deepseek": "deepseek"}


def own_model(name: str, protocol: ProtocolName | None = None) -> Model | None:
    """`protocol` is the shape of the request body that gave the name. None if the name means nothing to us.

    A request's model is taken at its word. A chat app's export may use names of its own, such as
    ChatGPT's `text-davinci-002-render`, so those must be in the price list or have an Ollama tag.
    """
    name = name.strip().removeprefix("models/")
    if not _NAME.fullmatch(name) or _PLACEHOLDER.fullmatch(name):
        return None
    provider, _, rest = name.partition(":")
    if provider.lower() in PROVIDERS and rest:
        return Model.parse(name)
    model = Model(_provider(name, protocol), name)
    return model if protocol or model.provider == "ollama" or is_listed(model) else None


def _provider(name: str, protocol: ProtocolName | None) -> str:
    maker = family_of(Model("compatible", name)).maker
    # A body with `messages` and a `system` key is read as Anthropic's, though apps also log OpenAI's so.
    if protocol and protocol != "openai-chat" and (protocol, maker) != ("anthropic", "openai"):
        return protocol
    if "/" in name:
        return "openrouter" if name.islower() and is_listed(Model("openrouter", name)) else "compatible"
    if ":" in name and not name.startswith("ft:"):
        return "compatible" if maker == "anthropic" else "ollama"  # Bedrock's names end in ":0".
    return _OWN_PROVIDER.get(maker, "compatible")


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
