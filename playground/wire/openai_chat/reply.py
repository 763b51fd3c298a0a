"""A Chat Completions reply: chunks of `choices[].delta` and then `[DONE]`, or one `choices[].message`."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from playground.core.billing import Usage
from playground.core.events import StopReason, StreamEvent
from playground.core.message import Part
from playground.text.loose_json import Json, compact, first
from playground.wire.charges import tokens
from playground.wire.reply import ErrorInReply, ReplyDecoder, tool_call

FINISH_REASONS: dict[StopReason, str] = {
    "end": "stop",
    "length": "length",
    "tool_calls": "tool_calls",
    "filtered": "content_filter",
}
_STOP: dict[str, StopReason] = {theirs: ours for ours, theirs in FINISH_REASONS.items()}
_STOP |= {"model_length": "length", "max_tokens": "length", "sensitive": "filtered"}
_FAILED = ("error", "insufficient_system_resource", "aborted", "abort", "network_error")

# Where compatible servers put each count. The first that is not 0 is taken.
_INPUT = ("prompt_tokens", "input_tokens")
_OUTPUT = ("completion_tokens", "output_tokens")
_CACHED = (
    "prompt_tokens_details.cached_tokens",
    "input_tokens_details.cached_tokens",
    "prompt_cache_hit_tokens",  # DeepSeek
    "cached_tokens",  # Moonshot, Together
    "num_cached_tokens",  # Mistral
    "cache_read_input_tokens",  # Gateways to Claude
)
_WRITTEN = (
    "prompt_tokens_details.cache_write_tokens",
    "prompt_tokens_details.cache_creation_input_tokens",  # Qwen
    "prompt_tokens_details.cache_creation_tokens",  # LiteLLM
    "cache_creation_input_tokens",
)
_WRITTEN_1H = (
    "prompt_tokens_details.cache_creation_token_details.ephemeral_1h_input_tokens",  # LiteLLM
    "cache_creation.ephemeral_1h_input_tokens",
)
_REASONING = (
    "completion_tokens_details.reasoning_tokens",
    "output_tokens_details.reasoning_tokens",
    "reasoning_tokens",
)


@dataclass(slots=True)
class _Call:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra_content: object = None
    """Where Gemini's compatible endpoint puts the call's signature."""


class ChatDecoder(ReplyDecoder):
    END = "[DONE]"

    def __init__(self, provider: str, has_tools: bool = False) -> None:
        super().__init__(provider, has_tools)
        self._calls: list[_Call] = []
        self._at_index: dict[object, _Call] = {}
        self._reasoning_content: list[str] = []
        self._details: list[Json] = []

    def read(self, event: str, data: Json) -> Iterator[StreamEvent]:
        self.identify(data.get("id"), data.get("model"))
        choice: Json = next((each for each in data.get("choices") or () if not each.get("index")), {})
        delta = choice.get("delta") or {}
        if not delta and not (self.texts or self.thoughts or self._calls):
            delta = choice.get("message") or {}
            delta = delta | {"tool_calls": _numbered(delta.get("tool_calls") or [])}
        yield from self._read_delta(delta)
        self.score(first(choice.get("logprobs"), "content"))
        yield from self.bill(_usage_in(data, choice), data.get("service_tier"))
        finish = str(choice.get("finish_reason") or "").lower()
        if (error := data.get("error") or choice.get("error")) or event == "error":
            raise ErrorInReply(error or data)
        if finish in _FAILED:
            raise ErrorInReply(f"The reply ended with the reason {finish}.")
        if finish:  # The stream is read on, since the usage follows the reason.
            self.stop_reason, self.complete = _STOP.get(finish, self.stop_reason), True

    def read_whole(self, data: Json) -> Iterator[StreamEvent]:
        yield from self.read("", data)
        self.complete = any(choice.get("message") for choice in data.get("choices") or ())

    def _read_delta(self, delta: Json) -> Iterator[StreamEvent]:
        yield from self.think(delta.get("reasoning_content") or delta.get("reasoning"))
        self._reasoning_content.append(delta.get("reasoning_content") or "")
        yield from self._content(delta.get("content") or delta.get("refusal"))
        for piece in delta.get("tool_calls") or ():
            self._add_to_call(piece)
        if function := delta.get("function_call"):
            self._add_to_call({"function": function})
        for piece in delta.get("reasoning_details") or ():
            self._add_to_details(piece)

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
        call.extra_content = piece.get("extra_content") or call.extra_content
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
        parts = [*self._replayed(), *self.text()]
        for call in self._calls:
            if call.extra_content:
                parts.append(self.state({"extra_content": call.extra_content}))
            parts.append(tool_call(call.id, call.name, "".join(call.arguments)))
        return parts

    def _replayed(self) -> list[Part]:
        """Servers that reason between tool calls want that reasoning back, in the field that they sent.

        DeepSeek and OpenRouter also want it on the other replies of a conversation that has tools.
        """
        if self._calls or (self.has_tools and self.provider in ("deepseek", "openrouter")):
            if self._details:
                return [self.state({"reasoning_details": self._details})]
            if thoughts := "".join(self._reasoning_content):
                return [self.state({"reasoning_content": thoughts})]
        return []

    @staticmethod
    def read_usage(usage: object) -> Usage:
        def first(places: tuple[str, ...]) -> int:
            return next(filter(None, (tokens(usage, *place.split(".")) for place in places)), 0)

        if not usage:
            return Usage()
        prompt, output, cached, written = map(first, (_INPUT, _OUTPUT, _CACHED, _WRITTEN))
        if cached + written > prompt:  # A gateway that passes on Claude's count, which leaves the cache out.
            prompt += cached + written
        if prompt:  # Some servers leave reasoning out of the completion, but not out of the total.
            output = max(output, tokens(usage, "total_tokens") - prompt)
        return Usage(prompt, cached, output, written, first(_REASONING), first(_WRITTEN_1H))


def _numbered(calls: list[Json]) -> list[Json]:
    return [call | {"index": index} for index, call in enumerate(calls)]


def _usage_in(data: Json, choice: Json) -> object:
    """Moonshot puts it in the choice, Groq in a field of its own, and llama.cpp has it in its timings."""
    usage = data.get("usage") or choice.get("usage") or (data.get("x_groq") or {}).get("usage")
    if timings := data.get("timings"):
        cached = tokens(timings, "cache_n")
        prompt, output = tokens(timings, "prompt_n") + cached, tokens(timings, "predicted_n")
        return {"prompt_tokens": prompt, "completion_tokens": output, "cached_tokens": cached} | (usage or {})
    return usage
