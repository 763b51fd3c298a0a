"""The server's side of Anthropic's Messages, which the mock speaks."""

from collections.abc import Iterator

from playground.core.billing import Usage
from playground.core.errors import Fault
from playground.text.loose_json import Json, json_object, present, to_bytes
from playground.wire.anthropic.reply import STOP_REASONS
from playground.wire.protocol import ServedReply, event, named_event

_TYPES: dict[Fault, str] = {
    "key": "authentication_error",
    "model": "not_found_error",
    "rate": "rate_limit_error",
    "quota": "billing_error",
    "timeout": "timeout_error",
}


def write(reply: ServedReply) -> Iterator[bytes]:
    usage = reply.usage and _write_usage(reply.usage)
    head = {"id": reply.id, "type": "message", "role": "assistant", "model": reply.model_name}
    ending = {"stop_reason": STOP_REASONS[reply.stop_reason], "stop_sequence": None}
    if not reply.streamed:
        content: list[Json] = [{"type": "text", "text": said}] if (said := "".join(reply.deltas)) else []
        content += [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": json_object(call.arguments) or {}}
            for call in reply.tool_calls
        ]
        yield to_bytes(present(**head, content=content, usage=usage) | ending)
        return
    opening = usage and {**usage, "output_tokens": min(1, usage["output_tokens"])}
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
    yield named_event("message_delta", **present(delta=ending, usage=usage))
    yield named_event("message_stop")


def _write_usage(usage: Usage) -> Json:
    lifetimes = {
        "ephemeral_5m_input_tokens": usage.cache_write - usage.cache_write_1h,
        "ephemeral_1h_input_tokens": usage.cache_write_1h,
    }
    return present(
        input_tokens=usage.input - usage.cached - usage.cache_write,
        cache_creation_input_tokens=usage.cache_write,
        cache_read_input_tokens=usage.cached,
        cache_creation=lifetimes,
        output_tokens=usage.output,
        output_tokens_details={"thinking_tokens": usage.reasoning} if usage.reasoning else None,
    )


def write_error(fault: Fault, status: int, message: str) -> Json:
    kind = _TYPES.get(fault, "api_error" if status >= 500 else "invalid_request_error")
    return {"type": "error", "error": {"type": kind, "message": message}}


def write_stream_error(message: str) -> bytes:
    return event(write_error("server", 500, message), "error")


def write_overflow(tokens: int, window: int, reserve: int) -> str:
    if reserve:
        return f"input length and `max_tokens` exceed context limit: {tokens} + {reserve} > {window}"
    return f"prompt is too long: {tokens} tokens > {window} maximum"
