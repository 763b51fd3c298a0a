"""The calls that are not chat: models, counts, embeddings, and a local server's template and completions."""

import json
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, TypeVar

import httpx

from playground.core.billing import Usage
from playground.core.errors import InputError, ProviderError
from playground.core.message import well_formed
from playground.core.model import PROVIDERS, Model
from playground.core.request import Request
from playground.text.loose_json import Json, first, objects_in, to_bytes
from playground.wire import faults
from playground.wire.changes import Adjustments
from playground.wire.charges import tokens
from playground.wire.codec import PROTOCOLS, body_of, path_for
from playground.wire.endpoint import Endpoint, KeyMask
from playground.wire.exchange import HttpExchange, client_for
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


_MOST_BYTES = 64 * 2**20
_LEAST_LOGPROB = -100.0


@dataclass(frozen=True, slots=True)
class Properties:
    model: str
    template: str
    special: tuple[str, ...]
    """The tokens that start and end a text."""
    window: int = 0
    shows_tools: bool = True
    """Whether its template has a place for them."""


@dataclass(frozen=True, slots=True)
class LocalServer:
    address: str
    """With or without its version segment."""
    key: str = field(default="", repr=False)
    timeout: float = 60
    transport: httpx.BaseTransport | None = None

    @property
    def root(self) -> str:
        return self.address.strip().rstrip("/").removesuffix("/v1")

    def properties(self) -> Properties:
        found = self._ask("/props", None, "chat_template")
        name = str(found.get("model_alias") or found.get("model_path") or "llama.cpp")
        special = tuple(str(found[key]) for key in ("bos_token", "eos_token") if found.get(key))
        return Properties(
            name.replace("\\", "/").rpartition("/")[2],
            str(found["chat_template"]),
            special,
            tokens(found, "default_generation_settings", "n_ctx"),
            first(found, "chat_template_caps/supports_tools") is not False,
        )

    def apply_template(self, messages: list[dict[str, Any]], tools: list[dict[str, Any]] | None) -> str:
        body = {"messages": messages} | ({"tools": tools} if tools else {})
        return str(self._ask("/apply-template", json.dumps(body).encode(), "prompt")["prompt"])

    def input_tokens(self, body: bytes) -> int:
        """Of a Chat Completions request, as the server would count it."""
        return int(self._ask("/v1/chat/completions/input_tokens", body, "input_tokens")["input_tokens"])

    def logprob(self, before: list[int], token: int, is_text: bool = True) -> float:
        """Of one token after others. It is forced with a bias, and the figure is from before that bias.

        The server holds back a token that is only part of a character. Such a one is looked up in a list.
        """
        forced = token if is_text else self.tokenize("a", opens=False)[0][0]
        for listed in (1,) if is_text else (1000, 1_000_000):
            asked = {"prompt": before, "n_predict": 1, "n_probs": listed, "logit_bias": [[forced, 1000]]}
            body = json.dumps(asked | {"temperature": 0, "cache_prompt": True}).encode()
            given = objects_in(self._ask("/completion", body, "content").get("completion_probabilities"))
            for each in (*given[:1], *objects_in(given[0].get("top_logprobs") if given else None)):
                if each.get("id") == token and isinstance(each.get("logprob"), int | float):
                    return max(_LEAST_LOGPROB, float(each["logprob"]))
        raise self._unexpected("/completion")

    def tokenize(self, text: str, opens: bool = True) -> tuple[list[int], list[bytes]]:
        """Text that `opens` a prompt gets the start token, if the model wants one."""
        body = json.dumps({"content": text, "add_special": opens, "with_pieces": True}).encode()
        listed = self._ask("/tokenize", body, "tokens")["tokens"]
        try:
            pieces = [token["piece"] for token in listed]
            spelled = [piece.encode() if isinstance(piece, str) else bytes(list(piece)) for piece in pieces]
            return [int(token["id"]) for token in listed], spelled
        except (TypeError, KeyError, ValueError):
            raise self._unexpected("/tokenize") from None

    def complete(self, body: bytes) -> tuple[str, Usage | None]:
        """Sends what `completion_body` made."""
        found = self._ask("/v1/completions", body, "choices")
        try:
            used = found.get("usage")
            usage = Usage(int(used["prompt_tokens"]), output=int(used["completion_tokens"])) if used else None
            return KeyMask(self.key).text(str(found["choices"][0]["text"])), usage
        except (TypeError, LookupError, ValueError):
            raise self._unexpected("/v1/completions") from None

    def _ask(self, path: str, body: bytes | None, expected: str) -> dict[str, Any]:
        status, content = self._exchange(path, body)
        try:
            found = json.loads(content)
        except (ValueError, RecursionError):
            found = None
        if status >= 400 and status != 404 and isinstance(found, dict):
            error = found.get("error")
            said = str(error.get("message") if isinstance(error, dict) else error)
            said = said.replace(self.key, "[key]") if self.key else said
            raise ProviderError(f"The server said: {said[-300:]}", "request", status)
        if status != 200 or not isinstance(found, dict) or expected not in found:
            raise self._unexpected(path)
        return found

    def _exchange(self, path: str, body: bytes | None) -> tuple[int, bytes]:
        headers = {"content-type": "application/json"} | (
            {"authorization": f"Bearer {self.key}"} if self.key else {}
        )
        content = bytearray()
        try:
            request = httpx.Request(
                "POST" if body else "GET",
                self.root + path,
                content=body,
                headers=headers,
                extensions={"timeout": httpx.Timeout(self.timeout).as_dict()},
            )
            client = httpx.Client(transport=self.transport) if self.transport else client_for(request.url)
            with closing(client.send(request, stream=True)) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > _MOST_BYTES:
                        raise self._unexpected(path)
                return response.status_code, bytes(content)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
            raise InputError(
                f"{self.address!r} is not an address. Write one like http://127.0.0.1:8080/v1."
            ) from None
        except httpx.TimeoutException:
            raise ProviderError(
                f"{self.root} gave no answer in {self.timeout:g} seconds. Try again.", "timeout"
            ) from None
        except httpx.HTTPError:
            raise ProviderError(
                f"{self.root} cannot be reached. Start the server, or correct the address.", "network"
            ) from None

    def _unexpected(self, path: str) -> ProviderError:
        return ProviderError(
            f"{self.root}{path} did not answer as llama.cpp does. Check the address.", "server"
        )


def completion_body(model_name: str, prompt: str, reply_limit: int) -> bytes:
    body = {"model": model_name, "prompt": prompt, "max_tokens": reply_limit, "temperature": 0}
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()
