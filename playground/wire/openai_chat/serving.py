"""The server's side of Chat Completions, which the mock speaks."""

from collections.abc import Iterator

from playground.core.billing import Usage
from playground.core.errors import Fault
from playground.text.loose_json import Json, present, to_bytes
from playground.wire.openai_chat.reply import FINISH_REASONS
from playground.wire.protocol import ServedReply, event

_CODES: dict[Fault, str] = {
    "key": "invalid_api_key",
    "model": "model_not_found",
    "overflow": "context_length_exceeded",
    "rate": "rate_limit_exceeded",
    "quota": "insufficient_quota",
}


def write(reply: ServedReply) -> Iterator[bytes]:
    head = {"id": reply.id, "created": reply.created, "model": reply.model_name}
    finish, usage = FINISH_REASONS[reply.stop_reason], reply.usage and _write_usage(reply.usage)
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        for call in reply.tool_calls
    ]
    if not reply.streamed:
        content = "".join(reply.deltas) or (None if calls else "")
        message = {"role": "assistant", "content": content, **present(tool_calls=calls or None)}
        choices = [{"index": 0, "message": message, "finish_reason": finish}]
        yield to_bytes(present(**head, object="chat.completion", choices=choices, usage=usage))
        return
    head["object"] = "chat.completion.chunk"

    def chunk(delta: Json, finish: str | None = None) -> bytes:
        return event({**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

    yield chunk({"role": "assistant", "content": ""})
    for text in reply.deltas:
        yield chunk({"content": text})
    for index, call in enumerate(calls):
        yield chunk({"tool_calls": [{"index": index, **call}]})
    yield chunk({}, finish)
    if usage:
        yield event({**head, "choices": [], "usage": usage})
    yield b"data: [DONE]\n\n"


def _write_usage(usage: Usage) -> Json:
    return {
        "prompt_tokens": usage.input,
        "completion_tokens": usage.output,
        "total_tokens": usage.input + usage.output,
        "prompt_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": usage.cache_write},
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
    }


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
