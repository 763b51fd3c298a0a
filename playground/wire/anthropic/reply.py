"""An Anthropic stream, read and written: numbered blocks that start, grow and stop."""

from collections import defaultdict
from collections.abc import Iterator

from playground.core.billing import Usage
from playground.core.errors import Fault
from playground.core.events import StopReason, StreamEvent
from playground.core.message import Part
from playground.core.request import Request
from playground.wire.fields import Json, present
from playground.wire.reply import (
    ErrorInStream,
    ReplyDecoder,
    ServedReply,
    event,
    named_event,
    tokens,
    tool_call,
)

_REASON: dict[StopReason, str] = {
    "end": "end_turn",
    "length": "max_tokens",
    "tool_calls": "tool_use",
    "filtered": "refusal",
}
_STOP: dict[str, StopReason] = {theirs: ours for ours, theirs in _REASON.items()}
_STOP["model_context_window_exceeded"] = "length"
_TYPES: dict[Fault, str] = {
    "key": "authentication_error",
    "model": "not_found_error",
    "rate": "rate_limit_error",
    "quota": "billing_error",
    "timeout": "timeout_error",
}


class AnthropicDecoder(ReplyDecoder):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._blocks: dict[int, Json] = {}
        self._pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
        self._counts: Json = {}

    def read(self, event: str, data: Json) -> Iterator[StreamEvent]:
        kind = data.get("type") or event
        if kind == "message_start":
            self.id = data["message"].get("id") or ""
            yield from self._count(data["message"].get("usage"))
        elif kind == "content_block_start":
            self._blocks[data["index"]] = data["content_block"]
            yield from self._grow(data["index"], data["content_block"])
        elif kind == "content_block_delta":
            yield from self._grow(data.get("index", 0), data.get("delta") or {})
        elif kind == "message_delta":
            self.stop_reason = _STOP.get((data.get("delta") or {}).get("stop_reason", ""), self.stop_reason)
            yield from self._count(data.get("usage"))
        elif kind == "message_stop":
            self.end()
        elif kind == "error" or data.get("error"):
            raise ErrorInStream(data.get("error") or data)

    def _grow(self, index: int, delta: Json) -> Iterator[StreamEvent]:
        yield from self.say(delta.get("text"))
        yield from self.think(delta.get("thinking"))
        for name in ("thinking", "signature", "partial_json"):
            if delta.get(name):
                self._pieces[index, name].append(delta[name])

    def _count(self, usage: Json | None) -> Iterator[StreamEvent]:
        """Later counts overwrite earlier ones. `input_tokens` leaves out what the cache read or wrote."""
        self._counts |= present(**(usage or {}))
        cached = tokens(self._counts, "cache_read_input_tokens")
        written = tokens(self._counts, "cache_creation_input_tokens")
        yield from self.bill(
            Usage(
                input=tokens(self._counts, "input_tokens") + cached + written,
                cached=cached,
                output=tokens(self._counts, "output_tokens"),
                cache_write=written,
                reasoning=tokens(self._counts, "output_tokens_details", "thinking_tokens"),
            )
        )

    def parts(self) -> list[Part]:
        parts: list[Part] = []
        text = self.text()
        for index, block in self._blocks.items():
            kind = block.get("type")
            thinking, signature, arguments = (
                "".join(self._pieces[index, name]) for name in ("thinking", "signature", "partial_json")
            )
            if kind == "thinking" and signature:
                parts.append(self.state({"type": kind, "thinking": thinking, "signature": signature}))
            elif kind == "redacted_thinking":
                parts.append(self.state(block))
            elif kind == "text" and text:
                parts.append(text.pop())
            elif kind == "tool_use":
                parts.append(tool_call(block.get("id"), block.get("name"), arguments or block.get("input")))
        return parts + text


def write(reply: ServedReply) -> Iterator[bytes]:
    usage = reply.usage
    opening = usage and {
        "input_tokens": usage.input - usage.cached - usage.cache_write,
        "cache_creation_input_tokens": usage.cache_write,
        "cache_read_input_tokens": usage.cached,
        "output_tokens": min(1, usage.output),
    }
    head = {"id": reply.id, "type": "message", "role": "assistant", "model": reply.model_name}
    yield named_event("message_start", message=present(**head, content=[], usage=opening))
    spoke = False
    for text in reply.deltas:
        if not spoke:
            yield named_event("content_block_start", index=0, content_block={"type": "text", "text": ""})
        spoke = True
        yield named_event("content_block_delta", index=0, delta={"type": "text_delta", "text": text})
    if spoke:
        yield named_event("content_block_stop", index=0)
    for index, call in enumerate(reply.tool_calls, int(spoke)):
        block = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        yield named_event("content_block_start", index=index, content_block=block)
        delta = {"type": "input_json_delta", "partial_json": call.arguments}
        yield named_event("content_block_delta", index=index, delta=delta)
        yield named_event("content_block_stop", index=index)
    closing = usage and present(
        output_tokens=usage.output,
        output_tokens_details={"thinking_tokens": usage.reasoning} if usage.reasoning else None,
    )
    ending = {"stop_reason": _REASON[reply.stop_reason], "stop_sequence": None}
    yield named_event("message_delta", **present(delta=ending, usage=closing))
    yield named_event("message_stop")


def write_error(fault: Fault, status: int, message: str) -> Json:
    kind = _TYPES.get(fault, "api_error" if status >= 500 else "invalid_request_error")
    return {"type": "error", "error": {"type": kind, "message": message}}


def write_stream_error(message: str) -> bytes:
    return event(write_error("server", 500, message), "error")


def write_overflow(tokens: int, window: int, reserve: int) -> str:
    if reserve:
        return f"input length and `max_tokens` exceed context limit: {tokens} + {reserve} > {window}"
    return f"prompt is too long: {tokens} tokens > {window} maximum"
