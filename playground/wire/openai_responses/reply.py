"""A Responses reply: deltas, each finished item, and then the whole response, which may also come alone."""

from collections.abc import Iterator

from playground.core.billing import Usage
from playground.core.events import StreamEvent
from playground.core.message import Part, ProviderBlock, well_formed
from playground.text.loose_json import Json, compact, first, objects_in, present
from playground.wire.charges import tokens
from playground.wire.reply import ErrorInReply, ReplyDecoder, tool_call

_ENDINGS = ("completed", "incomplete", "failed", "cancelled")
_WITH_FEES = ("file_search_call", "code_interpreter_call", "image_generation_call")
_CALLS = ("function_call", "custom_tool_call")


class ResponsesDecoder(ReplyDecoder):
    def __init__(self, provider: str, has_tools: bool = False) -> None:
        super().__init__(provider, has_tools)
        self._items: list[Json] = []
        self._spoke = False

    def read(self, event: str, data: Json) -> Iterator[StreamEvent]:
        kind = (data.get("type") or event).removeprefix("response.")
        response = data.get("response") or {}
        self.identify(response.get("id"), response.get("model"))
        if kind in ("output_text.delta", "refusal.delta"):
            self._spoke = True
            self.score(data.get("logprobs"))
            yield from self.say(data.get("delta"))
        elif kind in ("reasoning_summary_text.delta", "reasoning_text.delta"):
            yield from self.think(data.get("delta"))
        elif kind == "output_item.done":
            self._items.append(data["item"])
        elif kind in _ENDINGS:
            yield from self._finish(kind, response)
        elif kind == "error" or data.get("error"):
            raise ErrorInReply(data.get("error") or data)

    def read_whole(self, data: Json) -> Iterator[StreamEvent]:
        if "output" in data:
            yield from self.read(data.get("status") or "completed", {"response": data})

    def _finish(self, kind: str, response: Json) -> Iterator[StreamEvent]:
        self._items = self._items or response.get("output") or []
        if not self.thoughts:
            pieces = self._pieces("reasoning", "summary") or self._pieces("reasoning", "content")
            yield from self.think("\n\n".join(pieces))
        for item in () if self.scored else self._items:
            for part in objects_in(item.get("content")):
                self.score(part.get("logprobs"))
        if not self._spoke:
            yield from self.say("".join(self._pieces("message", "content")))
        searches = [each for each in self._items if each.get("type") == "web_search_call"]
        yield from self.bill(
            response.get("usage"),
            response.get("service_tier"),
            sum(first(each, "action/type") in (None, "search") for each in searches),
            [name for name in _WITH_FEES if any(each.get("type") == name for each in self._items)],
        )
        if kind in ("failed", "cancelled"):
            raise ErrorInReply(response.get("error") or f"The response's status is {kind}.")
        if kind == "incomplete":
            reason = (response.get("incomplete_details") or {}).get("reason")
            self.stop_reason = "filtered" if reason == "content_filter" else "length"
        self.end()

    def _pieces(self, kind: str, field: str) -> list[str]:
        parts = (part for item in self._items if item.get("type") == kind for part in item.get(field) or ())
        return [part.get("text") or part.get("refusal") or "" for part in parts]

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
            if kind == "compaction":
                parts.append(ProviderBlock("openai-responses", "compaction item", well_formed(compact(item))))
            elif kind in _CALLS or (kind == "message" and text):
                own = present(id=item.get("id") if reasoning else None, phase=item.get("phase"))
                parts += map(self.state, [*reasoning, own] if own else reasoning)
                if kind == "message":
                    parts.append(text.pop())
                else:
                    arguments = item.get("arguments") or present(input=item.get("input"))
                    parts.append(tool_call(item.get("call_id"), item.get("name"), arguments))
            reasoning = []
        return text + parts

    @staticmethod
    def read_usage(usage: object) -> Usage:
        return Usage(
            input=tokens(usage, "input_tokens"),
            cached=tokens(usage, "input_tokens_details", "cached_tokens"),
            output=tokens(usage, "output_tokens"),
            cache_write=tokens(usage, "input_tokens_details", "cache_write_tokens"),
            reasoning=tokens(usage, "output_tokens_details", "reasoning_tokens"),
        )
