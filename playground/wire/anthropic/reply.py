"""An Anthropic reply: numbered blocks that start, grow and stop, or one message that holds them."""

from collections import defaultdict
from collections.abc import Iterator

from playground.core.billing import Usage
from playground.core.events import StopReason, StreamEvent
from playground.core.message import Part, ProviderBlock, well_formed
from playground.text.loose_json import Json, compact, present
from playground.wire.charges import claude_usage
from playground.wire.reply import ErrorInReply, ReplyDecoder, tool_call

STOP_REASONS: dict[StopReason, str] = {
    "end": "end_turn",
    "length": "max_tokens",
    "tool_calls": "tool_use",
    "filtered": "refusal",
}
_STOP: dict[str, StopReason] = {theirs: ours for ours, theirs in STOP_REASONS.items()}
_STOP["model_context_window_exceeded"] = "length"


class AnthropicDecoder(ReplyDecoder):
    def __init__(self, provider: str, has_tools: bool = False) -> None:
        super().__init__(provider, has_tools)
        self._blocks: dict[int, Json] = {}
        self._pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
        self._counts: Json = {}

    def read(self, event: str, data: Json) -> Iterator[StreamEvent]:
        kind = data.get("type") or event
        if kind == "message_start":
            yield from self._open(data["message"])
        elif kind == "content_block_start":
            self._blocks[data["index"]] = data["content_block"]
            yield from self._grow(data["index"], data["content_block"])
        elif kind == "content_block_delta":
            yield from self._grow(data.get("index", 0), data.get("delta") or {})
        elif kind == "message_delta":
            yield from self._count(data.get("usage"))
            self._stop((data.get("delta") or {}).get("stop_reason"))
        elif kind == "message_stop":
            self.end()
        elif kind == "error" or data.get("error"):
            raise ErrorInReply(data.get("error") or data)

    def read_whole(self, data: Json) -> Iterator[StreamEvent]:
        if isinstance(data.get("content"), list):
            yield from self._open(data)
            self._stop(data.get("stop_reason"))
            self.end()

    def _open(self, message: Json) -> Iterator[StreamEvent]:
        self.identify(message.get("id"), message.get("model"))
        yield from self._count(message.get("usage"))
        for index, block in enumerate(message.get("content") or ()):
            self._blocks[index] = block
            yield from self._grow(index, block)

    def _grow(self, index: int, delta: Json) -> Iterator[StreamEvent]:
        yield from self.say(delta.get("text"))
        yield from self.think(delta.get("thinking"))
        if delta.get("type") == "compaction_delta":  # It comes whole.
            self._blocks[index] = self._blocks[index] | delta | {"type": "compaction"}
        for name in ("thinking", "signature", "partial_json"):
            if delta.get(name):
                self._pieces[index, name].append(delta[name])

    def _stop(self, reason: str | None) -> None:
        if reason == "schema_enforcement_failed":
            raise ErrorInReply(f"The reply did not follow its schema ({reason}).", discard=True)
        if reason:
            self.stop_reason, self.complete = _STOP.get(reason, self.stop_reason), True

    def _count(self, usage: Json | None) -> Iterator[StreamEvent]:
        """Later counts overwrite earlier ones, and are never added to them."""
        self._counts |= present(**(usage or {}))
        yield from self.bill(self._counts)

    @staticmethod
    def read_usage(usage: object) -> Usage:
        return claude_usage(usage)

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
            elif kind == "compaction":
                parts.append(ProviderBlock("anthropic", kind, well_formed(compact(block))))
            elif kind == "text" and text:
                parts.append(text.pop())
            elif kind == "tool_use":
                parts.append(tool_call(block.get("id"), block.get("name"), arguments or block.get("input")))
        return parts + text
