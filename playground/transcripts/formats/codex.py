"""Codex's rollout files: Responses items, one to a line, with events that give each call's usage."""

from dataclasses import dataclass, field, replace
from typing import Any

from playground import wire
from playground.core.billing import Usage
from playground.core.errors import Notice
from playground.core.message import Message
from playground.text.loose_json import Json, as_object, as_text, first, label, number, objects_in
from playground.text.wording import counted
from playground.transcripts.fields import read_time
from playground.transcripts.file_setup import own_model
from playground.transcripts.logs.builder import Moment, TranscriptBuilder
from playground.transcripts.logs.log import Log, Place, Reader
from playground.transcripts.logs.messages import is_output_item, read_instructions, read_turn, turns
from playground.transcripts.logs.usage import read_usage

_KINDS = ("session_meta", "response_item", "turn_context", "event_msg", "compacted", "token_usage_record")
_CONTEXT = ("<", "# AGENTS.md")
"""How the messages open that Codex writes in the user's name."""
_COPIED_WITHIN = 1
"""Seconds. A fork writes its parent's lines in one burst, and a call of its own takes longer."""
_NEVER_SENT = ("ghost_snapshot",)


@dataclass(eq=False)
class _Step:
    kind: str
    """A reply, a failed call, an input, a compaction, or the rollback of one turn."""
    place: Place
    at: float | None
    items: list[Json] = field(default_factory=list)
    model: str = ""
    usage: Usage | None = None
    total: Usage | None = None
    error: str = ""
    id: str = ""
    """Of its response."""
    is_inherited: bool = False


@dataclass(eq=False)
class _Session:
    builder: TranscriptBuilder = field(default_factory=TranscriptBuilder)
    instructions: list[Message] = field(default_factory=list)
    steps: list[_Step] = field(default_factory=list)
    model: str = ""
    reply: _Step | None = None
    """The latest, until a message or a compaction follows it."""
    total: Usage | None = None
    tier: str = ""
    forked_from: str = ""
    copying_until: float = 0
    """The time of the latest line that a fork has copied so far."""
    billed: _Step | None = None
    """The latest with usage, which newer versions write twice."""


class Codex(Reader):
    NAME = "codex"
    LABEL = "Codex log"
    BILLED = (b'"token_', b'"turn_context"', b'"session_meta"', b'"error"', b'"service_tier"')

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._sessions: list[_Session] = []
        self._file: str | None = None

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") in _KINDS and isinstance(record.get("payload"), dict)

    def add(self, record: Json, place: Place) -> None:
        kind, payload = record.get("type"), as_object(record.get("payload"))
        if kind not in _KINDS:
            self.log.pass_over(record, place)
            return
        if place.file != self._file or (kind == "session_meta" and self._is_another(payload)):
            self._file = place.file
            self._sessions.append(_Session())
        session, at = self._sessions[-1], read_time(record.get("timestamp"))
        if at and at - session.copying_until < _COPIED_WITHIN:
            session.copying_until = max(at, session.copying_until)
        else:
            session.copying_until = 0
        if kind == "session_meta" and not session.builder.key:
            session.forked_from = label(payload, "forked_from_id")
            session.copying_until = (at or 0) if session.forked_from else 0
            parent = label(payload, "source/subagent/thread_spawn/parent_thread_id")
            title = f"Subagent {label(payload, 'agent_nickname')}".strip() if parent else ""
            session.builder = TranscriptBuilder(title, label(payload, "id"), parent)
            session.instructions = read_instructions(first(payload, "base_instructions/text"))
        elif kind == "turn_context":
            session.model = label(payload, "model") or session.model
            session.tier = label(payload, "service_tier") or session.tier
        elif payload.get("type") == "thread_settings_applied":
            session.tier = label(payload, "thread_settings/service_tier")
        elif kind == "token_usage_record":
            _add_usage(session, payload.get("usage"), None, label(payload, "response_id"), place, at)
        elif kind == "compacted":
            summary = {"role": "user", "content": as_text(payload.get("message"))}
            kept = objects_in(payload.get("replacement_history")) or [summary]
            session.steps.append(_Step("compaction", place, at, kept))
            session.reply = None
        elif kind == "response_item" and payload.get("type") not in _NEVER_SENT:
            _add_item(session, payload, place, at)
        elif payload.get("type") == "token_count":
            info = as_object(payload.get("info"))
            _add_usage(session, info.get("last_token_usage"), info.get("total_token_usage"), "", place, at)
        elif error := _failure(payload):
            # A turn's end repeats the error that ended it, and a fork copies its parent's lines.
            is_repeat = payload["type"] != "error" and session.steps and session.steps[-1].error == error
            if self.log.is_new(self.NAME, label(payload, "turn_id") or at or place, error) and not is_repeat:
                session.steps.append(_Step("failure", place, at, [], session.model, error=error))
                session.reply = None
        elif payload.get("type") == "thread_rolled_back":
            session.steps += [_Step("rollback", place, at)] * min(
                int(number(payload.get("num_turns")) or 0), len(session.steps)
            )
            session.reply = None

    def _is_another(self, meta: Json) -> bool:
        """A fork opens with its own line and then its parent's, so only a later one is a new session."""
        return bool(self._sessions[-1].steps) and label(meta, "id") != self._sessions[-1].builder.key

    def finish(self) -> None:
        here, inherited = {session.builder.key for session in self._sessions}, 0
        for session in sorted(self._sessions, key=lambda each: bool(each.builder.parent or each.forked_from)):
            for step in session.steps:
                step.is_inherited = step.is_inherited and session.forked_from not in here
                inherited += step.is_inherited
            for message in session.instructions:
                session.builder.add(message)
            prompts: list[Moment] = []
            for step in session.steps:
                with self.log.skipping(step.place):
                    self._apply(step, session.builder, len(session.instructions), prompts)
            self.log.builders.append(session.builder)
        if inherited and not self.log.only_totals:
            said = f"A fork copied {counted(inherited, 'call')} from a log that is not open."
            self.log.notices.append(
                Notice(f"{said} Their messages are shown, and their cost is not counted.")
            )

    def _apply(
        self, step: _Step, builder: TranscriptBuilder, instructions: int, prompts: list[Moment]
    ) -> None:
        if step.kind == "rollback":
            builder.now = prompts.pop() if prompts else builder.now
            return
        messages = [message for turn in turns(step.items) for message in read_turn(turn, "openai-responses")]
        if step.kind == "compaction":
            known = {message.digest: message for message in builder.now.context}
            builder.compact(builder.now.context[:instructions])
            for message in messages:
                builder.add_or_keep(message, known, step.at)
            return
        reply = messages[0] if messages else None
        # A fork copies its parent's lines, usage and all.
        mark = step.id or (
            step.total and (step.total, None if self.log.only_totals else reply and reply.digest)
        )
        if step.kind != "input" and not step.is_inherited and (not mark or self.log.is_new(mark)):
            model = own_model(step.model, "openai-responses")
            builder.call(
                reply,
                step.at,
                model_name=step.model,
                model=model,
                usage=step.usage,
                error=step.error,
                place=str(step.place),
            )
            return
        for message in messages:
            if message.role == "user" and not message.text.startswith(_CONTEXT):
                prompts.append(builder.now)
            builder.add(message, step.at)


def _failure(event: Json) -> str:
    if event.get("type") == "error":
        return label(event, "message")
    return label(event, "error/message") if event.get("type") in ("task_complete", "turn_complete") else ""


def _add_item(session: _Session, item: Json, place: Place, at: float | None) -> None:
    """Some versions write a tool's output between the calls of one reply, and some write its usage first."""
    reply = session.reply
    if not is_output_item(item):
        session.steps.append(_Step("input", place, at, [item]))
        session.reply = None if "role" in item else reply
    elif reply and (
        (session.steps[-1] is reply and not (reply.usage and reply.items and item["type"] == "reasoning"))
        or (session.total and not reply.usage and item["type"].endswith("_call"))
    ):
        reply.items.append(item)
    else:
        session.reply = _Step("reply", place, at, [item], session.model)
        session.steps.append(session.reply)


def _add_usage(session: _Session, last: Any, totals: Any, id: str, place: Place, at: float | None) -> None:
    """An event is repeated whenever the rate limits change. Only a new total or id means a new call."""
    usage, total = read_usage(last, cache_apart=False), read_usage(totals, cache_apart=False)
    if not usage or (total and total == session.total):
        return
    usage, step = replace(usage, charges=wire.charges_in({}, session.tier)), session.billed
    if not (step and step.usage == usage and (step.id in ("", id) if id else step.id and not step.total)):
        if not session.reply or session.reply.usage:
            session.reply = _Step("reply", place, at, [], session.model)
            session.steps.append(session.reply)
        step = session.billed = session.reply
        step.usage, step.is_inherited = usage, bool(session.copying_until)
    step.id, step.total, session.total = id or step.id, total or step.total, total or session.total
