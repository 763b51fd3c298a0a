"""The server's side of Gemini, which the mock speaks."""

from collections.abc import Iterator

from playground.core.errors import Fault
from playground.text.loose_json import Json, json_object, present, to_bytes
from playground.wire.protocol import ServedReply, event

_FINISH = {"length": "MAX_TOKENS", "filtered": "SAFETY"}
_STATUS = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    404: "NOT_FOUND",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
}


def write(reply: ServedReply) -> Iterator[bytes]:
    def chunk(parts: list[Json], finish: str | None = None, counts: object = None) -> Json:
        candidate = present(content={"parts": parts, "role": "model"}, finishReason=finish, index=0)
        tail = {"modelVersion": reply.model_name, "responseId": reply.id}
        return present(candidates=[candidate], usageMetadata=counts, **tail)

    calls: list[Json] = [
        {"functionCall": {"id": call.id, "name": call.name, "args": json_object(call.arguments) or {}}}
        for call in reply.tool_calls
    ]
    finish = _FINISH.get(reply.stop_reason, "STOP")
    usage = reply.usage
    counts = usage and present(
        promptTokenCount=usage.input,
        cachedContentTokenCount=usage.cached or None,
        candidatesTokenCount=usage.output - usage.reasoning,
        thoughtsTokenCount=usage.reasoning or None,
        totalTokenCount=usage.input + usage.output,
    )
    if not reply.streamed:
        said = "".join(reply.deltas)
        yield to_bytes(chunk([{"text": said}, *calls] if said or not calls else calls, finish, counts))
        return
    for text in reply.deltas:
        yield event(chunk([{"text": text}]))
    yield event(chunk(calls or [{"text": ""}], finish, counts))


def write_error(fault: Fault, status: int, message: str) -> Json:
    details = [{"reason": "BILLING_DISABLED"}] if fault == "quota" else None
    name = _STATUS.get(status, "INTERNAL")
    return {"error": present(code=status, message=message, status=name, details=details)}


def write_stream_error(message: str) -> bytes:
    return event(write_error("server", 500, message))


def write_overflow(tokens: int, window: int, reserve: int) -> str:
    reply = f" plus maxOutputTokens ({reserve})" if reserve else ""
    return f"The input token count ({tokens}){reply} exceeds the maximum number of tokens allowed ({window})."
