"""A Responses stream, read and written: deltas, each finished item, then the whole response."""

from collections.abc import Iterator
from itertools import count

from playground.core.billing import Usage
from playground.core.events import StreamEvent
from playground.core.message import Part
from playground.core.request import Request
from playground.wire.fields import Json, present
from playground.wire.reply import ErrorInStream, ReplyDecoder, ServedReply, named_event, tokens, tool_call

_INCOMPLETE = {"length": "max_output_tokens", "filtered": "content_filter"}


class ResponsesDecoder(ReplyDecoder):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._items: list[Json] = []

    def read(self, event: str, data: Json) -> Iterator[StreamEvent]:
        kind = (data.get("type") or event).removeprefix("response.")
        if kind in ("output_text.delta", "refusal.delta"):
            yield from self.say(data.get("delta"))
        elif kind in ("reasoning_summary_text.delta", "reasoning_text.delta"):
            yield from self.think(data.get("delta"))
        elif kind == "output_item.done":
            self._items.append(data["item"])
        elif kind in ("completed", "incomplete", "failed"):
            yield from self._finish(kind, data.get("response") or {})
        elif kind == "error" or data.get("error"):
            raise ErrorInStream(data.get("error") or data)

    def _finish(self, kind: str, response: Json) -> Iterator[StreamEvent]:
        self.id = response.get("id") or ""
        self._items = self._items or response.get("output") or []
        if not self.texts:
            for item in self._items:
                if item.get("type") == "message":
                    yield from self.say("".join(part.get("text") or "" for part in item.get("content") or ()))
        yield from self.bill(_read_usage(response.get("usage")))
        if kind == "failed":
            raise ErrorInStream(response.get("error"))
        if kind == "incomplete":
            reason = (response.get("incomplete_details") or {}).get("reason")
            self.stop_reason = "filtered" if reason == "content_filter" else "length"
        self.end()

    def parts(self) -> list[Part]:
        """Reasoning is kept only with the item that it led to, since it is refused without that item's id."""
        parts: list[Part] = []
        reasoning: list[Json] = []
        text = self.text()
        for item in self._items:
            kind = item.get("type")
            if kind == "reasoning":
                reasoning += [item] if item.get("encrypted_content") else []
                continue
            if kind == "function_call" or (kind == "message" and text):
                own = present(id=item.get("id") if reasoning else None, phase=item.get("phase"))
                parts += map(self.state, [*reasoning, own] if own else reasoning)
                if kind == "message":
                    parts.append(text.pop())
                else:
                    parts.append(tool_call(item.get("call_id"), item.get("name"), item.get("arguments")))
            reasoning = []
        return text + parts


def _read_usage(usage: object) -> Usage:
    return Usage(
        input=tokens(usage, "input_tokens"),
        cached=tokens(usage, "input_tokens_details", "cached_tokens"),
        output=tokens(usage, "output_tokens"),
        cache_write=tokens(usage, "input_tokens_details", "cache_write_tokens"),
        reasoning=tokens(usage, "output_tokens_details", "reasoning_tokens"),
    )


def _write_usage(usage: Usage) -> Json:
    return {
        "input_tokens": usage.input,
        "input_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": usage.cache_write},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning},
        "total_tokens": usage.input + usage.output,
    }


def write(reply: ServedReply) -> Iterator[bytes]:
    numbers = count()
    output: list[Json] = []
    head = {"id": reply.id, "object": "response", "model": reply.model_name}

    def send(kind: str, **data: object) -> bytes:
        return named_event(f"response.{kind}", **data, sequence_number=next(numbers))

    yield send("created", response={**head, "status": "in_progress", "output": []})
    said: list[str] = []
    message = {"id": f"msg_{reply.id}", "type": "message", "role": "assistant"}
    place = {"item_id": message["id"], "output_index": 0, "content_index": 0}
    part: Json = {"type": "output_text", "text": "", "annotations": []}
    for text in reply.deltas:
        if not said:
            yield send("output_item.added", output_index=0, item={**message, "content": []})
            yield send("content_part.added", **place, part=part)
        said.append(text)
        yield send("output_text.delta", **place, delta=text)
    if said:
        output.append({**message, "status": "completed", "content": [{**part, "text": "".join(said)}]})
        yield send("output_item.done", output_index=0, item=output[0])
    for call in reply.tool_calls:
        item = {"id": f"fc_{call.id}", "type": "function_call", "call_id": call.id, "name": call.name}
        index = len(output)
        output.append({**item, "arguments": call.arguments, "status": "completed"})
        yield send("output_item.added", output_index=index, item={**item, "arguments": ""})
        yield send(
            "function_call_arguments.delta", item_id=item["id"], output_index=index, delta=call.arguments
        )
        yield send("output_item.done", output_index=index, item=output[-1])
    reason = _INCOMPLETE.get(reply.stop_reason)
    status = "incomplete" if reason else "completed"
    ending = present(incomplete_details=reason and {"reason": reason})
    usage = reply.usage and _write_usage(reply.usage)
    yield send(status, response={**head, "status": status, **ending, "output": output, "usage": usage})


def write_stream_error(message: str) -> bytes:
    return named_event("error", code="server_error", message=message, param=None)
