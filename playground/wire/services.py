"""The calls that are not chat: listing models, counting tokens and embedding."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from playground.core.billing import Usage
from playground.core.errors import InputError
from playground.core.message import well_formed
from playground.core.model import PROVIDERS, Model
from playground.core.request import Request
from playground.text.loose_json import Json, to_bytes
from playground.wire import faults
from playground.wire.changes import Adjustments
from playground.wire.charges import tokens
from playground.wire.codec import PROTOCOLS, body_of, path_for
from playground.wire.endpoint import Endpoint
from playground.wire.exchange import HttpExchange
from playground.wire.key_mask import KeyMask
from playground.wire.reply import ErrorInReply

T = TypeVar("T")
EMBEDDINGS_PATH = "/embeddings"
_WINDOW_FIELDS = (
    ("meta", "n_ctx"),  # llama.cpp
    ("max_model_len",),  # vLLM
    ("context_length",),  # OpenRouter
    ("context_window",),  # Groq
    ("max_input_tokens",),  # Anthropic
    ("inputTokenLimit",),  # Gemini
)


@dataclass(frozen=True, slots=True)
class ServedModel:
    name: str
    window: int | None = None
    """None where the server does not say."""


def list_models(endpoint: Endpoint) -> list[ServedModel]:
    """The connection test: it costs nothing, and fails as a call would."""

    mask = KeyMask(endpoint.key)

    def read(listing: Json) -> list[ServedModel]:
        return [_served(entry, mask) for entry in listing["data" if "data" in listing else "models"] or ()]

    path = PROTOCOLS[PROVIDERS[endpoint.provider].protocol].models_path
    return _fetch(endpoint, path, None, read, "a list of models")


def _served(entry: Json, mask: KeyMask) -> ServedModel:
    name = mask.text(well_formed(entry.get("id") or entry["name"].removeprefix("models/")))
    return ServedModel(name, next(filter(None, (tokens(entry, *path) for path in _WINDOW_FIELDS)), None))


def can_count_remotely(model: Model) -> bool:
    return PROTOCOLS[model.protocol].counting is not None


def count_remotely(endpoint: Endpoint, request: Request) -> int:
    """The provider's own count of a request's input. This sends the whole request to the provider."""
    counting, name = PROTOCOLS[request.model.protocol].counting, request.model.name
    if counting is None:
        raise InputError("Chat Completions has no endpoint that counts tokens. Send a call to see its usage.")
    body = to_bytes(counting.body(body_of(request, Adjustments()), name))
    path = path_for(counting.path, name)
    return _fetch(endpoint, path, body, lambda counted: int(counted[counting.field]), "a token count")


def embedding_body(model_name: str, texts: Sequence[str]) -> bytes:
    return to_bytes({"model": model_name, "input": list(texts)})


def embed(
    endpoint: Endpoint, model_name: str, texts: Sequence[str]
) -> tuple[list[list[float]], Usage | None]:
    """One vector per text, in order, from an OpenAI-style `/embeddings`."""
    if not PROVIDERS[endpoint.provider].protocol.startswith("openai"):
        raise InputError("Embeddings need OpenAI or a compatible server. Choose one of those providers.")

    def read(reply: Json) -> tuple[list[list[float]], Usage | None]:
        rows = sorted(reply["data"], key=lambda row: row.get("index", 0))
        vectors = [[float(number) for number in row["embedding"]] for row in rows]
        if len(vectors) != len(texts) or len({len(vector) for vector in vectors}) > 1:
            raise ValueError
        used = tokens(reply, "usage", "prompt_tokens")
        return vectors, Usage(input=used) if used else None

    if not texts:
        return [], None
    return _fetch(endpoint, EMBEDDINGS_PATH, embedding_body(model_name, texts), read, "one vector per text")


def _fetch(endpoint: Endpoint, path: str, body: bytes | None, read: Callable[[Any], T], wanted: str) -> T:
    exchange = HttpExchange(endpoint, path, body)
    with exchange.open() as response:
        content = exchange.read(response)
    try:
        return read(json.loads(content))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, RecursionError):
        if error := faults.error_in_body(content):
            raise faults.failure_after_success(endpoint, ErrorInReply(error)) from None
        raise faults.unexpected(endpoint, f"something other than {wanted}") from None
