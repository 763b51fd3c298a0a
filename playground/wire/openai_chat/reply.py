"""A Chat Completions stream, read and written: chunks of `choices[].delta`, then `[DONE]`."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from playground.core.billing import Usage
from playground.core.errors import Fault
from playground.core.events import StopReason, StreamEvent
from playground.core.message import Part
from playground.core.request import Request
from playground.wire.fields import Json, compact
from playground.wire.reply import ErrorInStream, ReplyDecoder, ServedReply, event, tokens, tool_call

_FINISH: dict[StopReason, str] = {
    "end": "stop",
    "length": "length",
    "tool_calls": "tool_calls",
    "filtered": "content_filter",
}
_STOP = {theirs: ours for ours, theirs in _FINISH.items()}
_CODES: dict[Fault, str] = {
    "key": "invalid_api_key",
    "model": "model_not_found",
    "overflow": "context_length_exceeded",
    "rate": "rate_limit_exceeded",
    "quota": "insufficient_quota",
}


@dataclass(slots=True)
class _Call:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class ChatDecoder(ReplyDecoder):
    END = "[DONE]"

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._calls: list[_Call] = []
        self._at_index: dict[object, _Call] = {}
        self._thoughts: list[str] = []
        self._details: list[Json] = []

    def read(self, event: str, data: Json) -> Iterator[StreamEvent]:
        self.id = data.get("id") or self.id
        choice = (data.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        self._thoughts.append(delta.get("reasoning_content") or "")
        yield from self.think(self._thoughts[-1] or delta.get("reasoning"))
        yield from self._content(delta.get("content") or delta.get("refusal"))
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)
        for piece in delta.get("reasoning_details") or ():
            self._add_to_details(piece)
        if usage := data.get("usage"):
            yield from self.bill(_read_usage(usage))
        finish = choice.get("finish_reason")
        if (error := data.get("error") or choice.get("error")) or "error" in (event, finish):
            raise ErrorInStream(error or data)
        self.stop_reason = _STOP.get(finish, self.stop_reason)

    def _content(self, content: str | list[Json] | None) -> Iterator[StreamEvent]:
        """Mistral's reasoning models send a list of parts in place of text."""
        if not isinstance(content, list):
            yield from self.say(content)
            return
        for part in content:
            yield from self.say(part.get("text"))
            for thought in part.get("thinking") or ():
                yield from self.think(thought.get("text"))

    def _add_to_call(self, piece: Json) -> None:
        """Pieces join by index. Some servers give every call the same index, or none, but a new id."""
        index, call_id, function = piece.get("index"), piece.get("id"), piece.get("function") or {}
        call = self._at_index.get(index)
        if call is None or (call_id and call.id and call_id != call.id and function.get("name")):
            call = self._at_index[index] = _Call()
            self._calls.append(call)
        call.id = call.id or call_id or ""
        call.name = call.name or function.get("name") or ""
        if arguments := function.get("arguments"):
            call.arguments.append(arguments if isinstance(arguments, str) else compact(arguments))

    def _add_to_details(self, piece: Json) -> None:
        """OpenRouter streams each signed block in pieces, and wants it back whole."""
        last = self._details[-1] if self._details else {}
        if "data" in piece or not last or any(piece.get(key) != last.get(key) for key in ("type", "index")):
            self._details.append(dict(piece))
            return
        for key, value in piece.items():
            if value:
                last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value

    def parts(self) -> list[Part]:
        calls = [tool_call(call.id, call.name, "".join(call.arguments)) for call in self._calls]
        return [*self._replayed(), *self.text(), *calls]

    def _replayed(self) -> list[Part]:
        """Two servers want their reasoning back, and only in a conversation with tools."""
        provider, thoughts = self.request.model.provider, "".join(self._thoughts)
        if self.request.tools or self._calls:
            if provider == "deepseek" and thoughts:
                return [self.state({"reasoning_content": thoughts})]
            if provider == "openrouter" and self._details:
                return [self.state({"reasoning_details": self._details})]
        return []


def _read_usage(usage: Json) -> Usage:
    prompt, output = tokens(usage, "prompt_tokens"), tokens(usage, "completion_tokens")
    if prompt:  # Some compatible servers leave reasoning out of the completion, but not out of the total.
        output = max(output, tokens(usage, "total_tokens") - prompt)
    return Usage(
        input=prompt,
        cached=tokens(usage, "prompt_tokens_details", "cached_tokens")
        or tokens(usage, "prompt_cache_hit_tokens"),
        output=output,
        cache_write=tokens(usage, "prompt_tokens_details", "cache_write_tokens"),
        reasoning=tokens(usage, "completion_tokens_details", "reasoning_tokens"),
    )


def write(reply: ServedReply) -> Iterator[bytes]:
    head = {"id": reply.id, "object": "chat.completion.chunk", "model": reply.model_name}

    def chunk(delta: Json, finish: str | None = None) -> bytes:
        return event({**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    yield chunk({"role": "assistant", "content": ""})
    for text in reply.deltas:
        yield chunk({"content": text})
    for index, call in enumerate(reply.tool_calls):
        function = {"name": call.name, "arguments": call.arguments}
        yield chunk(
            {"tool_calls": [{"index": index, "id": call.id, "type": "function", "function": function}]}
        )
    yield chunk({}, _FINISH[reply.stop_reason])
    if usage := reply.usage:
        counts = {
            "prompt_tokens": usage.input,
            "completion_tokens": usage.output,
            "total_tokens": usage.input + usage.output,
            "prompt_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": usage.cache_write},
            "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
        }
        yield event({**head, "choices": [], "usage": counts})
    yield b"data: [DONE]\n\n"


def write_error(fault: Fault, status: int, message: str) -> Json:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": _CODES.get(fault)}}


def write_stream_error(message: str) -> bytes:
    return event(write_error("server", 500, message))


def write_overflow(tokens: int, window: int, reserve: int) -> str:
    return (
        f"This model's maximum context length is {window} tokens. However, you requested "
        f"{tokens + reserve} tokens ({tokens} in the messages, {reserve} in the completion)."
    )
