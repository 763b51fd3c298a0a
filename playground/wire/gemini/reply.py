"""A Gemini reply: chunks of parts, the last with a `finishReason`. A whole reply is one such chunk."""

from collections.abc import Iterator

from playground.core.billing import Usage
from playground.core.events import StopReason, StreamEvent
from playground.core.message import Part
from playground.text.loose_json import Json, as_object, first, objects_in
from playground.wire.charges import tokens
from playground.wire.gemini.request import SIGNATURE
from playground.wire.reply import ErrorInReply, ReplyDecoder, tool_call

_FILTERED = (
    *("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"),
    *("IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION", "ESCALATION", "MODEL_ARMOR"),
)
_STOP: dict[str, StopReason] = {"STOP": "end", "MAX_TOKENS": "length", "CONTINUATION": "length"}


class GeminiDecoder(ReplyDecoder):
    def __init__(self, provider: str, has_tools: bool = False) -> None:
        super().__init__(provider, has_tools)
        self._text_state: list[Part] = []
        self._calls: list[Part] = []

    def read(self, event: str, data: Json) -> Iterator[StreamEvent]:
        if error := data.get("error"):
            raise ErrorInReply(error)
        self.identify(data.get("responseId"), data.get("modelVersion"))
        candidate: Json = next((each for each in data.get("candidates") or () if not each.get("index")), {})
        for part in (candidate.get("content") or {}).get("parts") or ():
            state: list[Part] = [self.state({SIGNATURE: part[SIGNATURE]})] if part.get(SIGNATURE) else []
            if call := part.get("functionCall"):
                self._calls += [*state, tool_call(call.get("id"), call.get("name"), call.get("args"))]
            elif part.get("thought"):
                yield from self.think(part.get("text"))
            else:
                self._text_state = state or self._text_state
                yield from self.say(part.get("text"))
        if scored := as_object(candidate.get("logprobsResult")):
            others = (each.get("candidates") for each in objects_in(scored.get("topCandidates")))
            chosen = objects_in(scored.get("chosenCandidates"))
            # Gemini leaves out a number that is 0.
            self.score([{"logProbability": 0, **each, "top_logprobs": next(others, None)} for each in chosen])
        searched = ["Google Search"] if first(candidate, "groundingMetadata/webSearchQueries") else []
        yield from self.bill(data.get("usageMetadata"), unpriced=searched)
        # The stream is read to its close, since the final usage may follow the reason.
        finish = candidate.get("finishReason")
        if finish in _FILTERED or (data.get("promptFeedback") or {}).get("blockReason"):
            self.stop_reason, self.complete = "filtered", True
        elif finish in _STOP:
            self.stop_reason, self.complete = _STOP[finish], True
        elif finish and finish != "FINISH_REASON_UNSPECIFIED":
            raise ErrorInReply(f"{finish}. {candidate.get('finishMessage') or ''}")

    def read_whole(self, data: Json) -> Iterator[StreamEvent]:
        yield from self.read("", data)
        self.complete |= bool(data.get("candidates"))

    def parts(self) -> list[Part]:
        return [*(self._text_state if self.texts else ()), *self.text(), *self._calls]

    @staticmethod
    def read_usage(usage: object) -> Usage:
        thoughts = tokens(usage, "thoughtsTokenCount")
        return Usage(
            input=tokens(usage, "promptTokenCount"),
            cached=tokens(usage, "cachedContentTokenCount"),
            output=tokens(usage, "candidatesTokenCount") + thoughts,
            reasoning=thoughts,
        )
