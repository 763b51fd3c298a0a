"""Which model a file means by the name that it gives, which seldom says who serves it."""

import re

from playground.core.model import PROVIDERS, Model, ProtocolName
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
