"""The server's side of Responses, which the mock speaks."""

from collections.abc import Iterator

from playground.core.billing import Usage
from playground.core.message import ToolCall
from playground.text.loose_json import Json, present, to_bytes
from playground.wire.protocol import ServedReply, named_event

_INCOMPLETE = {"length": "max_output_tokens", "filtered": "content_filter"}
Events = Iterator[tuple[str, Json]]
"""Each event's kind and fields."""


def write(reply: ServedReply) -> Iterator[bytes]:
    if not reply.streamed:
        *_, (_, last) = _events(reply)
        yield to_bytes(last["response"])
        return
    for number, (kind, data) in enumerate(_events(reply)):
        yield named_event(f"response.{kind}", **data, sequence_number=number)


def _events(reply: ServedReply) -> Events:
    head = {"id": reply.id, "object": "response", "created_at": reply.created, "model": reply.model_name}
    head |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    output: list[Json] = []
    yield "created", {"response": {**head, "status": "in_progress", "output": []}}
    yield from _message(reply, output)
    for call in reply.tool_calls:
        yield from _call(call, output)
    reason = _INCOMPLETE.get(reply.stop_reason)
    status = "incomplete" if reason else "completed"
    ending = present(status=status, incomplete_details=reason and {"reason": reason}, output=output)
    yield status, {"response": {**head, **ending, "usage": reply.usage and _write_usage(reply.usage)}}


def _message(reply: ServedReply, output: list[Json]) -> Events:
    said: list[str] = []
    item = {"id": f"msg_{reply.id}", "type": "message", "role": "assistant", "status": "in_progress"}
    place: Json = {"item_id": item["id"], "output_index": 0, "content_index": 0}
    part: Json = {"type": "output_text", "text": "", "annotations": []}
    for text in reply.deltas:
        if not said:
            yield "output_item.added", {"output_index": 0, "item": {**item, "content": []}}
            yield "content_part.added", {**place, "part": part}
        said.append(text)
        yield "output_text.delta", {**place, "delta": text, "logprobs": []}
    if said:
        part = {**part, "text": "".join(said)}
        output.append({**item, "status": "completed", "content": [part]})
        yield "output_text.done", {**place, "text": part["text"], "logprobs": []}
        yield "content_part.done", {**place, "part": part}
        yield "output_item.done", {"output_index": 0, "item": output[0]}


def _call(call: ToolCall, output: list[Json]) -> Events:
    item = {"id": f"fc_{call.id}", "type": "function_call", "call_id": call.id, "name": call.name}
    index = len(output)
    place: Json = {"item_id": item["id"], "output_index": index}
    output.append({**item, "arguments": call.arguments, "status": "completed"})
    yield "output_item.added", {"output_index": index, "item": {**item, "arguments": ""}}
    yield "function_call_arguments.delta", {**place, "delta": call.arguments}
    yield "function_call_arguments.done", {**place, "arguments": call.arguments}
    yield "output_item.done", {"output_index": index, "item": output[-1]}


def _write_usage(usage: Usage) -> Json:
    return {
        "input_tokens": usage.input,
        "input_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": usage.cache_write},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning},
        "total_tokens": usage.input + usage.output,
    }


def write_stream_error(message: str) -> bytes:
    return named_event("error", code="server_error", message=message, param=None)
