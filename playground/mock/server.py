"""The mock as an httpx transport: request bytes in, that protocol's own reply out."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import httpx

from playground import wire
from playground.core.billing import CacheRules, Usage
from playground.core.errors import Fault, InputError
from playground.core.events import StopReason
from playground.core.message import Message, Text, ToolCall
from playground.core.model import Model, ProtocolName
from playground.core.request import Request
from playground.core.setup import MockSetup
from playground.mock.reply import respond
from playground.mock.state import MockState, cache_use
from playground.mock.text import longest_prefix
from playground.tokens import count_request, counter_for


class Refusal(Exception):
    """Becomes the protocol's own error body."""

    def __init__(
        self,
        fault: Fault,
        message: str,
        tokens: int | None = None,
        window: int | None = None,
        reserve: int = 0,
    ) -> None:
        super().__init__(message)
        self.fault, self.tokens, self.window, self.reserve = fault, tokens, window, reserve


def check_fit(tokens: int, reserve: int, window: int | None) -> None:
    if window is not None and tokens + reserve > window:
        raise Refusal("overflow", "The request does not fit the window.", tokens, window, reserve)


def check_messages(messages: Sequence[Message]) -> None:
    """There must be a message, and each tool call must be followed at once by its result."""
    if not messages:
        raise Refusal("request", "The request has no messages. Add at least one.")
    waiting: list[str] = []
    caller = 0
    for number, message in enumerate(messages, 1):
        if message.role == "tool":
            result = message.tool_result
            if result is None or result.call_id not in waiting:
                raise Refusal(
                    "request",
                    f"Message {number} is a tool result that answers no tool call. "
                    "Put it right after the assistant message that made the call, or remove it.",
                )
            waiting.remove(result.call_id)
        elif waiting:
            break
        elif message.tool_calls:
            waiting, caller = [call.id for call in message.tool_calls], number
    if waiting:
        raise Refusal(
            "request",
            f"Message {caller} makes a tool call that has no result. "
            "Put the result right after it, or remove the call.",
        )


RETRY_AFTER_MS = 400
_WORD = re.compile(r"\s*(?:[\u3000-\u9fff]{1,2}|[^\s\u3000-\u9fff]+)|\s+")
_COUNTING: dict[str, tuple[ProtocolName, str]] = {
    "/responses/input_tokens": ("openai-responses", "input_tokens"),
    "/messages/count_tokens": ("anthropic", "input_tokens"),
    ":countTokens": ("gemini", "totalTokens"),
}


class MockServer(httpx.BaseTransport):
    """Stands in for one model. `window` and `cache` are None where it has no known limit or cache."""

    def __init__(
        self,
        model: Model,
        *,
        window: int | None,
        cache: CacheRules | None,
        state: MockState,
        setup: MockSetup = MockSetup(),  # noqa: B008 (frozen)
        clock: Callable[[], float] = time.time,
        correction: float = 1,
    ) -> None:
        self._model, self._window, self._cache = model, window, cache
        self._state, self._setup, self._clock = state, setup, clock
        self._counter = counter_for(model, correction)
        self._told_to_wait: set[int] = set()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        path, body = request.url.path, request.read()
        counting = next((found for ending, found in _COUNTING.items() if path.endswith(ending)), None)
        protocol = counting[0] if counting else wire.protocol_at(path)
        try:
            self._inject_fault(request, body)
            if request.method == "GET" and path.endswith("/models"):
                return httpx.Response(200, json=self._models())
            if request.method != "POST" or protocol is None:
                raise Refusal("request", f"The mock does not serve {request.method} {path}.")
            asked = self._with_transcript(
                wire.decode_request(protocol, _unwrapped(body) if counting else body, path)
            )
            if counting:
                return httpx.Response(200, json={counting[1]: count_request(asked, self._counter)})
            digest = hashlib.blake2b(body, digest_size=8).hexdigest()
            return self._answer(protocol, asked, digest, *wire.delivery(protocol, body, path))
        except InputError as error:
            return self._refuse(protocol, Refusal("request", str(error)))
        except Refusal as refusal:
            return self._refuse(protocol, refusal)

    def _inject_fault(self, request: httpx.Request, body: bytes) -> None:
        match self._setup.fault:
            case "key":
                raise Refusal("key", "The mock was set to reject the key.")
            case "server":
                raise Refusal("server", "The mock was set to fail.")
            case "timeout":
                raise httpx.ReadTimeout("The mock was set to time out.", request=request)
            case "rate" if hash(body) not in self._told_to_wait:
                self._told_to_wait.add(hash(body))
                raise Refusal("rate", "The mock was set to limit the rate.")
        self._told_to_wait.discard(hash(body))

    def _refuse(self, protocol: ProtocolName | None, why: Refusal) -> httpx.Response:
        status, body = wire.error_body(
            protocol or self._model.protocol, why.fault, str(why), why.tokens, why.window, why.reserve
        )
        headers = {"content-type": "application/json"}
        if why.fault in ("rate", "server"):
            headers["retry-after-ms"] = str(RETRY_AFTER_MS if self._setup.words_per_second else 1)
        return httpx.Response(status, headers=headers, content=body)

    def _models(self) -> dict[str, object]:
        name, window = self._model.name, self._window
        if self._model.protocol == "gemini":
            return {"models": [{"name": f"models/{name}", "inputTokenLimit": window}]}
        if self._model.protocol == "anthropic":
            return {"data": [{"type": "model", "id": name, "max_input_tokens": window}], "has_more": False}
        return {"object": "list", "data": [{"object": "model", "id": name, "context_length": window}]}

    def _with_transcript(self, request: Request) -> Request:
        """The request as the model reads it, and as it is billed: any stored transcript comes first."""
        if not request.previous_response_id:
            return request
        stored = self._state.transcript(request.previous_response_id)
        if stored is None:
            raise Refusal("request", f"Previous response with id '{request.previous_response_id}' not found.")
        return replace(request, messages=stored + request.messages)

    def _answer(
        self, protocol: ProtocolName, request: Request, digest: str, streamed: bool, with_usage: bool
    ) -> httpx.Response:
        check_messages(request.messages)
        if self._setup.fault == "truncate":
            request, tokens = self._truncated(request)
        else:
            tokens = count_request(request, self._counter)
            check_fit(tokens, request.parameters.reply_limit or 0, self._window)
        reply = respond(request, self._setup, self._counter.text)
        calls = tuple(replace(call, id=f"call_{digest}{at}") for at, call in enumerate(reply.calls))
        text, calls, output, stop = self._within_limit(reply.text, calls, request.parameters.reply_limit)
        response_id = f"resp_mock_{digest}{hashlib.blake2b(text.encode(), digest_size=4).hexdigest()}"
        if request.parameters.stored_transcript:
            said = Message("assistant", (Text(text), *calls) if text else calls)
            self._state.keep(response_id, (*request.messages, said))
        usage = replace(self._cache_use(request), input=tokens, output=output)
        events = self._events(
            protocol, text, calls, usage if with_usage else None, stop, response_id, streamed
        )
        kind = "text/event-stream" if streamed else "application/json"
        return httpx.Response(200, headers={"content-type": kind}, content=events)

    def _truncated(self, request: Request) -> tuple[Request, int]:
        """Silently reads only the newest third of the tokens, as an overfull Ollama does."""
        tokens = count_request(request, self._counter)
        room = min(tokens // 3, self._window or tokens)
        sizes = accumulate(map(self._counter.message, reversed(request.messages)))
        kept = max(1, sum(size <= room for size in sizes))
        return replace(request, messages=request.messages[-kept:]), room

    def _within_limit(
        self, text: str, calls: tuple[ToolCall, ...], limit: int | None
    ) -> tuple[str, tuple[ToolCall, ...], int, StopReason]:
        count = self._counter.text
        output = count(text) + sum(count(call.name) + count(call.arguments) for call in calls)
        if limit is None or output <= limit:
            return text, calls, output, "tool_calls" if calls else "end"
        return longest_prefix(text, lambda prefix: count(prefix) <= limit), (), limit, "length"

    def _cache_use(self, request: Request) -> Usage:
        if self._cache is None:
            return Usage()
        return cache_use(
            request, self._counter, self._state.prompt_cache(self._model), self._cache, self._clock()
        )

    def _events(
        self,
        protocol: ProtocolName,
        text: str,
        calls: tuple[ToolCall, ...],
        usage: Usage | None,
        stop: StopReason,
        response_id: str,
        streamed: bool,
    ) -> Iterator[bytes]:
        fault, pace = self._setup.fault, self._setup.words_per_second
        breaks = fault in ("cut", "stream-error")
        words = [text] if text and not (pace or breaks) else _WORD.findall(text)

        def deltas() -> Iterator[str]:
            for word in words[: len(words) // 2] if breaks else words:
                if pace > 0:
                    time.sleep(1 / pace)
                yield word
            if breaks:
                raise _Broken

        reported = None if fault == "no-usage" else usage
        try:
            yield from wire.reply_stream(
                protocol, self._model.name, deltas(), calls, reported, stop, response_id, streamed
            )
        except _Broken:
            if fault == "stream-error":
                yield wire.stream_error(protocol, "The mock was set to fail in mid-reply.")


def _unwrapped(body: bytes) -> bytes:
    """Gemini's counting endpoint takes the request inside an envelope."""
    try:
        return json.dumps(json.loads(body)["generateContentRequest"]).encode()
    except (ValueError, LookupError, TypeError, RecursionError):
        return body


class _Broken(Exception):
    """Ends a stream halfway through its text."""
