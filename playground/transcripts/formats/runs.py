"""Any object that holds a list of messages under some key, and bare lists of a framework's messages.

Each assistant message was one call, which was sent all that came before it.
"""

from typing import Any

from playground import store
from playground.core.errors import InputError
from playground.core.message import Message
from playground.text.loose_json import Json, as_text, first, label, money
from playground.transcripts.fields import find_role
from playground.transcripts.formats import chatgpt, claude, open_webui, sharegpt
from playground.transcripts.formats.requests import Requests
from playground.transcripts.logs.builder import TranscriptBuilder
from playground.transcripts.logs.langchain import langchain_fields
from playground.transcripts.logs.log import Log, Place, Reader
from playground.transcripts.logs.messages import (
    has_typed_parts,
    is_message,
    read_instructions,
    read_tools,
    read_turn,
    renumbered,
    turns,
)
from playground.transcripts.logs.replies import facts_of
from playground.transcripts.logs.usage import read_usage
from playground.transcripts.records import is_plain_transcript
from playground.transcripts.rows import fields_of, row_times, split_rows

_DEEPEST = 3
_NEVER_SENT = ("exit",)
_MODELS = ("model", "model_name", "info/config/model/model_name", "llm_config/model")
_TITLES = ("title", "instance_id", "name")
_TOTALS = ("info/model_stats", "usage", "metrics/accumulated_token_usage")
_COSTS = ("info/model_stats/instance_cost", "metrics/accumulated_cost", "agent_cost", "total_cost", "cost")


class Runs(Reader):
    NAME = "agent-run"
    LABEL = "Agent's messages"

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._bare: dict[Place, list[Json]] = {}

    @staticmethod
    def recognises(record: Json) -> bool:
        """Plain messages in a place where a transcript has them are a transcript."""
        if is_message(record):
            return _is_recorded(record)
        exports = (chatgpt.FORMAT, claude.FORMAT, open_webui.FORMAT, sharegpt.FORMAT)
        if store.is_export(record) or any(each.recognises(record) for each in exports):
            return False
        if not (rows := _messages_in(record)) or Requests.recognises(record):
            return False
        return not is_plain_transcript(record) or "info" in record or any(map(_is_recorded, rows))

    def add(self, record: Json, place: Place) -> None:
        if is_message(record):
            its_list = Place(place.file, place.spot.rpartition(", entry")[0])
            self._bare.setdefault(its_list, []).append(record)
        elif rows := _messages_in(record):
            self._read(record, rows, place)
        else:
            raise InputError("It holds no list of messages.")

    def finish(self) -> None:
        for place, rows in self._bare.items():
            with self.log.skipping(place):
                self._read({}, rows, place)

    def _read(self, run: Json, rows: list[Any], place: Place) -> None:
        fields = [fields_of(row) | _extra_time(row) for row in rows]
        conversations, cautions = split_rows(fields, [as_text(row.get("role")) for row in fields])
        times, untimed = row_times(fields, [f"Message {at + 1:,}" for at in range(len(rows))])
        self.log.notices += (*cautions, *untimed)
        for name, positions in conversations.items():
            task = label(run, "task_id")
            builder = TranscriptBuilder(
                name if len(conversations) > 1 else label(run, *_TITLES) or (task and f"Task {task}")
            )
            self._follow(run, [(at, rows[at], times[at]) for at in positions], place, builder)
            if len(conversations) == 1:
                builder.state_totals(read_usage(first(run, *_TOTALS)), money(first(run, *_COSTS)))
            self.log.builders.append(builder)

    def _follow(
        self, run: Json, rows: list[tuple[int, Any, float | None]], place: Place, builder: TranscriptBuilder
    ) -> None:
        tools, model = read_tools(first(run, "tools")), label(run, *_MODELS)
        if label(rows[0][1], "role") != "system":
            for message in read_instructions(first(run, "system", "system_prompt", "instructions")):
                builder.add(message)
        done = 0
        for turn in turns(row for _, row, _ in rows):
            position, raw, at = rows[done]
            done += len(turn)
            if label(raw, "role") in _NEVER_SENT:
                continue
            with self.log.skipping(spot := place.within(f"message {position + 1:,}")):
                for message in _read_turn(turn, position + 1):
                    facts = (
                        facts_of(raw) if message.role == "assistant" and not first(raw, "is_demo") else None
                    )
                    if facts and (not facts.id or self.log.is_new(facts.id, facts.usage, message.digest)):
                        name = facts.model or model
                        builder.call(
                            message,
                            at,
                            tools=tools,
                            model_name=name,
                            usage=facts.usage,
                            cost=facts.cost,
                            error=facts.error,
                            place=str(spot),
                        )
                    else:
                        builder.add(message, at)


def _read_turn(turn: list[Any], number: int) -> list[Message]:
    try:
        return read_turn(turn)
    except InputError as error:
        raise InputError(renumbered(error, number)) from None


def _messages_in(record: Json, depth: int = _DEEPEST) -> list[Any]:
    """The longest list of messages, of those that are nearest the top."""
    lists = [
        value for value in record.values() if isinstance(value, list) and any(map(is_message, value[:3]))
    ]
    spoken = [rows for rows in lists if any(_speaks(row) for row in rows[:3])]
    if not spoken and depth > 1:
        spoken = [_messages_in(value, depth - 1) for value in record.values() if isinstance(value, dict)]
    return max(spoken, key=len, default=[])


def _speaks(row: Any) -> bool:
    """A list of users or permissions has roles too."""
    return is_message(row) and bool(langchain_fields(row) or first(row, "content", "parts", "text"))


def _is_recorded(row: Any) -> bool:
    """Whether a message is in a framework's shape, or says what its call used."""
    if not isinstance(row, dict):
        return False
    if {"additional_kwargs", "tool_call_id"} & row.keys() and not find_role(as_text(row.get("role"))):
        return True  # LangGraph's tracers give a result its tool's name as its role.
    return bool(langchain_fields(row) or has_typed_parts(row) or (len(row) > 2 and facts_of(row).usage))


def _extra_time(row: Any) -> Json:
    at = first(row, "extra/timestamp")
    return {"timestamp": at} if at else {}
