"""Providers, and a Model: one provider's name for what it serves."""

from dataclasses import dataclass
from typing import Literal

from playground.core.errors import InputError

ProtocolName = Literal["openai-chat", "openai-responses", "anthropic", "gemini"]
DEFAULT_MODEL = "openai:gpt-6-luna"
SMALL_MODEL, SMALL_BASE_MODEL = "local:smol", "local:smol-base"
LOCAL_WINDOW = 8192
"""The most that a local model is given, since a window takes memory."""


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    label: str
    protocol: ProtocolName
    base_url: str
    """Up to and including the version segment."""
    key_variable: str
    """The environment variable that holds its key."""
    needs_key: bool = True


PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider("openai", "OpenAI", "openai-chat", "https://api.openai.com/v1", "OPENAI_API_KEY"),
        Provider(
            "openai-responses",
            "OpenAI Responses",
            "openai-responses",
            "https://api.openai.com/v1",
            "OPENAI_API_KEY",
        ),
        Provider("anthropic", "Anthropic", "anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
        Provider(
            "gemini", "Gemini", "gemini", "https://generativelanguage.googleapis.com/v1beta", "GEMINI_API_KEY"
        ),
        Provider("deepseek", "DeepSeek", "openai-chat", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
        Provider(
            "openrouter", "OpenRouter", "openai-chat", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"
        ),
        Provider("ollama", "Ollama", "openai-chat", "http://127.0.0.1:11434/v1", "OLLAMA_API_KEY", False),
        Provider(
            "compatible",
            "Compatible server",
            "openai-chat",
            "http://127.0.0.1:8080/v1",
            "COMPATIBLE_API_KEY",
            False,
        ),
        # Its port and key are chosen each time that it starts, so this address only stands for them.
        Provider("local", "This computer", "openai-chat", "http://127.0.0.1/v1", "LOCAL_API_KEY", False),
    )
}


@dataclass(frozen=True, slots=True)
class Model:
    provider: str
    name: str

    @classmethod
    def parse(cls, text: str) -> "Model":
        """Reads `PROVIDER:NAME`. The name may hold colons of its own, as Ollama's do."""
        provider, _, name = (piece.strip() for piece in text.partition(":"))
        if provider.lower() not in PROVIDERS or not name:
            raise InputError(
                f"{text!r} is not a model. Write PROVIDER:NAME, such as {DEFAULT_MODEL}. "
                f"The providers are {', '.join(PROVIDERS)}."
            )
        return cls(provider.lower(), name)

    @property
    def protocol(self) -> ProtocolName:
        return PROVIDERS[self.provider].protocol

    @property
    def is_local(self) -> bool:
        """Whether the app itself runs it, at no cost."""
        return self.provider == "local"

    @property
    def priced_as(self) -> "Model":
        """Itself, or for a local model, which costs nothing, the hosted one whose prices are shown."""
        return Model.parse(DEFAULT_MODEL) if self.is_local else self

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"


UNKNOWN_MODEL = Model("compatible", "unknown")
"""Of a recorded call whose log names no model, or none that we can place."""
