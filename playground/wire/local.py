"""What a local server offers besides chat: llama.cpp's template and tokenizer, and bare completions."""

import json
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import httpx

from playground.core.billing import Usage
from playground.core.errors import InputError, ProviderError
from playground.text.loose_json import first, objects_in
from playground.wire.charges import tokens
from playground.wire.exchange import client_for
from playground.wire.key_mask import KeyMask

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
