"""A Gemini stream, read and written: chunks of parts, the last with a `finishReason`."""

from collections.abc import Iterator

from playground.core.billing import Usage
from playground.core.errors import Fault
from playground.core.events import StopReason, StreamEvent
from playground.core.message import Part
from playground.core.request import Request
from playground.wire.arrange import arguments_object
from playground.wire.changes import Changes
from playground.wire.fields import Json, present
from playground.wire.gemini.request import SIGNATURE
from playground.wire.reply import ErrorInStream, ReplyDecoder, ServedReply, event, tokens, tool_call

_FILTERED = ("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")
_STOP: dict[str, StopReason] = {"STOP": "end", "MAX_TOKENS": "length"}
_FINISH = {"length": "MAX_TOKENS", "filtered": "SAFETY"}
_STATUS = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    404: "NOT_FOUND",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
}


class GeminiDecoder(ReplyDecoder):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._text_state: list[Part] = []
        self._calls: list[Part] = []

    def read(self, event: str, data: Json) -> Iterator[StreamEvent]:
        if error := data.get("error"):
            raise ErrorInStream(error)
        self.id = data.get("responseId") or self.id
        candidate = (data.get("candidates") or [{}])[0]
        for part in (candidate.get("content") or {}).get("parts") or ():
            state: list[Part] = [self.state({SIGNATURE: part[SIGNATURE]})] if part.get(SIGNATURE) else []
            if call := part.get("functionCall"):
                self._calls += [*state, tool_call(call.get("id"), call.get("name"), call.get("args"))]
            elif part.get("thought"):
                yield from self.think(part.get("text"))
            else:
                self._text_state = state or self._text_state
                yield from self.say(part.get("text"))
        yield from self.bill(_read_usage(data.get("usageMetadata")))
        # The stream is read to its close, since the final usage may follow the reason.
        finish = candidate.get("finishReason")
        if finish in _FILTERED or (data.get("promptFeedback") or {}).get("blockReason"):
            self.stop_reason, self.complete = "filtered", True
        elif finish in _STOP:
            self.stop_reason, self.complete = _STOP[finish], True
        elif finish:
            raise ErrorInStream(f"{finish}. {candidate.get('finishMessage') or ''}")

    def parts(self) -> list[Part]:
        return [*(self._text_state if self.texts else ()), *self.text(), *self._calls]


def _read_usage(usage: object) -> Usage:
    thoughts = tokens(usage, "thoughtsTokenCount")
    return Usage(
        input=tokens(usage, "promptTokenCount"),
        cached=tokens(usage, "cachedContentTokenCount"),
        output=tokens(usage, "candidatesTokenCount") + thoughts,
        reasoning=thoughts,
    )


def write(reply: ServedReply) -> Iterator[bytes]:
    def chunk(part: Json, finish: str | None = None, counts: object = None) -> bytes:
        candidate = present(content={"parts": [part], "role": "model"}, finishReason=finish, index=0)
        tail = {"modelVersion": reply.model_name, "responseId": reply.id}
        return event(present(candidates=[candidate], usageMetadata=counts, **tail))

    for text in reply.deltas:
        yield chunk({"text": text})
    for call in reply.tool_calls:
        arguments = arguments_object(call, Changes())
        yield chunk({"functionCall": {"id": call.id, "name": call.name, "args": arguments}})
    usage = reply.usage
    counts = usage and present(
        promptTokenCount=usage.input,
        cachedContentTokenCount=usage.cached or None,
        candidatesTokenCount=usage.output - usage.reasoning,
        thoughtsTokenCount=usage.reasoning or None,
        totalTokenCount=usage.input + usage.output,
    )
    yield chunk({"text": ""}, _FINISH.get(reply.stop_reason, "STOP"), counts)


def write_error(fault: Fault, status: int, message: str) -> Json:
    details = [{"reason": "BILLING_DISABLED"}] if fault == "quota" else None
    name = _STATUS.get(status, "INTERNAL")
    return {"error": present(code=status, message=message, status=name, details=details)}


def write_stream_error(message: str) -> bytes:
    return event(write_error("server", 500, message))


def write_overflow(tokens: int, window: int, reserve: int) -> str:
    reply = f" plus maxOutputTokens ({reserve})" if reserve else ""
    return f"The input token count ({tokens}){reply} exceeds the maximum number of tokens allowed ({window})."
