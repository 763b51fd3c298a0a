"""pi's session files: one entry to a line. Newer versions name the entry before each, and so can branch."""

from playground.core.errors import Notice
from playground.core.message import Message
from playground.core.model import PROVIDERS, Model
from playground.core.request import Parameters
from playground.text.loose_json import Json, as_object, as_text, first, label, money, number, objects_in
from playground.transcripts.fields import read_time, text_of_blocks
from playground.transcripts.logs.builder import Moment, TranscriptBuilder
from playground.transcripts.logs.log import Log, Place, Reader
from playground.transcripts.logs.messages import read_turn
from playground.transcripts.logs.replies import facts_of
from playground.transcripts.logs.usage import read_usage

_API_PROVIDERS = {"google": "gemini", "openai-codex": "openai-responses"}


class Pi(Reader):
    NAME = "pi"
    LABEL = "pi log"

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._builder, self._file = TranscriptBuilder(), ""
        self._before: dict[object, Moment] = {}
        """Where the conversation stood before each entry, by its id and by its number."""
        self._after: dict[object, Moment] = {}
        self._entries = self._unbilled = 0

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") == "session" and {"id", "cwd", "timestamp"} <= record.keys()

    def add(self, record: Json, place: Place) -> None:
        kind, at = record.get("type"), read_time(record.get("timestamp"))
        if kind == "session" or place.file != self._file or not self._entries:
            self._builder, self._file = TranscriptBuilder(key=label(record, "id")), place.file
            self._before, self._after, self._entries = {}, {}, 0
            self.log.builders.append(self._builder)
        builder, own = self._builder, label(record, "id")
        if "parentId" in record:
            builder.now = self._after.get(
                label(record, "parentId"), builder.now if record["parentId"] else Moment()
            )
        self._before[own] = self._before[self._entries] = builder.now
        self._entries += 1
        if kind == "message":
            self._add_message(as_object(record.get("message")), at, place)
        elif kind in ("compaction", "branch_summary"):
            if (usage := read_usage(record.get("usage"), cache_apart=True)) and self.log.is_new(at, usage):
                name = builder.calls[-1].request.model_name if builder.calls else ""
                cost = money(first(record, "usage/cost/total"))
                builder.call(None, at, model_name=name, usage=usage, cost=cost, place=str(place))
            self._summarise(record, at)
        elif kind == "custom_message":
            builder.add(Message.of("user", text_of_blocks(record.get("content"))), at)
        else:
            self.log.pass_over(record, place)
        self._after[own] = builder.now

    def _summarise(self, record: Json, at: float | None) -> None:
        builder, kept = self._builder, list[Message]()
        if record["type"] == "compaction":
            then = self._before.get(
                label(record, "firstKeptEntryId") or number(record.get("firstKeptEntryIndex"))
            )
            kept = builder.now.messages[len(then.messages) :] if then else []
            builder.compact([])
        builder.add(Message.of("user", as_text(record.get("summary"))), at)
        for message in kept:
            builder.keep(message)

    def _add_message(self, raw: Json, at: float | None, place: Place) -> None:
        builder, role = self._builder, raw.get("role")
        if role == "bashExecution":
            if not raw.get("excludeFromContext"):
                builder.add(
                    Message.of("user", f"Ran `{label(raw, 'command')}`\n{as_text(raw.get('output'))}"), at
                )
            return
        said = {
            "role": role if role in ("assistant", "toolResult", "system") else "user",
            "content": raw.get("content"),
        }
        if role == "toolResult":
            said |= {"tool_call_id": raw.get("toolCallId"), "is_error": raw.get("isError")}
        if isinstance(said["content"], list):
            said["content"] = list(map(_as_chat_part, objects_in(said["content"])))
        (message,) = read_turn([said], "openai-chat")
        facts, before = facts_of(raw), builder.now
        usage = read_usage(raw.get("usage"), cache_apart=True)
        if role == "assistant" and usage and self.log.is_new(raw.get("timestamp") or str(place), usage):
            provider = _API_PROVIDERS.get(label(raw, "provider"), label(raw, "provider"))
            builder.call(
                message,
                at,
                parameters=Parameters(cache_control=bool(usage.cached or usage.cache_write)),
                model_name=facts.model,
                model=Model(provider, facts.model) if provider in PROVIDERS else None,
                usage=usage,
                cost=facts.cost,
                error=facts.error,
                place=str(place),
            )
        else:
            self._unbilled += role == "assistant" and not usage
            builder.add(message, at)
        if raw.get("stopReason") in ("aborted", "error"):  # pi does not send such a reply back.
            builder.now = before

    def finish(self) -> None:
        if self._unbilled:
            said = f"Replies that were stopped or failed with no usage are not counted: {self._unbilled:,}."
            self.log.notices.append(Notice(said))


def _as_chat_part(part: Json) -> Json:
    if part.get("type") == "thinking":
        return {"type": "reasoning", "text": as_text(part.get("thinking"))}
    return {key: value for key, value in part.items() if not key.endswith("Signature")}
