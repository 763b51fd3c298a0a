"""Claude Code's session files: one event to a line, each naming the one before it.

A reply is spread over a line for each block, and every one of them repeats its usage. The system prompt
and the tools' definitions are not in the log.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from decimal import Decimal

from playground import wire
from playground.core.billing import Usage
from playground.core.errors import InputError
from playground.core.message import Message, Text
from playground.core.parameters import Parameters
from playground.text.loose_json import Json, as_object, first, label, money
from playground.transcripts.fields import read_time, text_of_blocks
from playground.transcripts.logs.builder import Moment, TranscriptBuilder
from playground.transcripts.logs.log import NO_CAUSE, Log, Place, Reader
from playground.transcripts.logs.usage import read_usage

_BOOKKEEPING = """progress system summary file-history-snapshot queue-operation attachment custom-title
    ai-title last-prompt tag agent-name agent-color agent-setting pr-link mode permission-mode worktree-state
    attribution-snapshot content-replacement result rate_limit_event stream_event""".split()  # noqa: SIM905
_MADE_UP = "<synthetic>"
"""The model of a notice that Claude Code wrote itself."""


@dataclass(eq=False)
class _Event:
    """What one line adds, or all the lines of one reply. With no messages or error, it is a compaction."""

    place: Place
    at: float | None
    after: "_Event | str"
    """The event before it, or the id of a line that may be in another file."""
    messages: list[Message] = field(default_factory=list)
    reply_id: str = ""
    model: str = ""
    usage: Usage | None = None
    cost: Decimal | None = None
    error: str = ""
    """Why a call failed."""
    preserved: tuple[str, str] = ("", "")
    """The first and last line that a compaction leaves as they were."""
    moment: Moment | None = None
    """Where the conversation stood after it."""


@dataclass(eq=False)
class _Session:
    builder: TranscriptBuilder
    events: list[_Event] = field(default_factory=list)
    replies: dict[str, _Event] = field(default_factory=dict)
    is_linked: bool = False
    """Its lines name the ones before them, so one that names none starts afresh."""


class ClaudeCode(Reader):
    NAME = "claude-code"
    LABEL = "Claude Code log"

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._sessions: dict[tuple[str, str, str], _Session] = {}
        self._lines: dict[tuple[str, str], tuple[_Session, _Event | str]] = {}
        self._unknown: dict[tuple[str, str], list[Place]] = defaultdict(list)

    @staticmethod
    def recognises(record: Json) -> bool:
        speaks = record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)
        return ("parentUuid" in record and "sessionId" in record) or (
            speaks and bool(label(record, "sessionId", "uuid"))
        )

    def add(self, record: Json, place: Place) -> None:
        kind, line = label(record, "type"), (place.file, label(record, "uuid"))
        if kind not in ("user", "assistant", *_BOOKKEEPING):
            self._unknown[place.file, kind[:40]].append(place)
        if line in self._lines or not (line[1] or kind in ("user", "assistant")):
            return
        session, after = self._whereabouts(record, place)
        if record.get("parentUuid", "") is None and session.is_linked and not record.get("isCompactSummary"):
            after = after or _Event(place, None, "", moment=Moment())  # The first prompt was edited.
        session.is_linked = session.is_linked or bool(record.get("parentUuid"))
        event = _Event(place, read_time(record.get("timestamp")), after)
        if line[1]:
            self._lines[line] = (session, after)
        message = as_object(record.get("message"))
        if record.get("subtype") == "compact_boundary":
            kept = first(record, "compactMetadata/preservedSegment")
            event.preserved = (label(kept, "headUuid"), label(kept, "tailUuid"))
            session.events.append(event)
        elif error := _failure(record):
            event.error, event.reply_id = error, line[1] or str(place)
            session.events.append(event)
        elif kind in ("user", "assistant") and message.get("model") != _MADE_UP:
            if message.get("content") is None:
                raise InputError("Its message has no content.")
            said = wire.read_turns("anthropic", [{"role": kind, "content": message["content"] or ""}])
            if kind == "assistant":
                reply_id = label(message, "id") or label(record, "requestId") or str(place)
                event = session.replies.setdefault(reply_id, event)
                event.reply_id, event.model = reply_id, label(message, "model")
                event.usage = read_usage(message.get("usage")) or event.usage
                event.cost = money(record.get("costUSD")) or event.cost
            if not event.messages:
                session.events.append(event)
            event.messages += said
        else:
            return
        if line[1]:
            self._lines[line] = (session, event)

    def _whereabouts(self, record: Json, place: Place) -> tuple[_Session, _Event | str]:
        """Older versions keep a subagent's lines among its parent's, with no name of their own."""
        before = label(record, "parentUuid", "logicalParentUuid")
        session, after = self._lines.get((place.file, before), (None, before))
        own, agent = label(record, "sessionId"), label(record, "agentId", "parent_tool_use_id")
        is_subagent = bool(agent or record.get("isSidechain"))
        if session and bool(session.builder.parent) == is_subagent:
            return session, after
        key = (place.file, own, (agent or label(record, "uuid")) if is_subagent else "")
        if key not in self._sessions:
            title = "Compaction" if agent.startswith("acompact") else f"Subagent {agent}".strip()
            builder = (
                TranscriptBuilder(title, parent=own or place.file)
                if is_subagent
                else TranscriptBuilder(key=own or place.file)
            )
            self._sessions[key] = _Session(builder)
        return self._sessions[key], after

    def finish(self) -> None:
        lines = {line: event for (_, line), (_, event) in self._lines.items() if isinstance(event, _Event)}
        for session in sorted(self._sessions.values(), key=lambda each: bool(each.builder.parent)):
            builder = session.builder
            preserved: list[Message] = []
            for event in session.events:
                after = lines.get(event.after) if isinstance(event.after, str) else event.after
                if after and after.moment and _branches(event, after.moment, builder):
                    builder.now = after.moment
                self._apply(event, builder)
                for message in preserved:  # They come after the summary.
                    builder.keep(message)
                event.moment = builder.now
                preserved = _between(*(lines.get(line) for line in event.preserved))
            self.log.builders.append(builder)
        for (_, kind), places in self._unknown.items():
            more = f" So were {len(places) - 1:,} more of that type." if len(places) > 1 else ""
            self.log.skip(places[0], f"Its type, {kind!r}, is not one that we know.{more}")

    def _apply(self, event: _Event, builder: TranscriptBuilder) -> None:
        if event.error:
            if self.log.is_new(self.NAME, event.reply_id):
                model = builder.calls[-1].request.model_name if builder.calls else ""
                builder.call(None, event.at, model_name=model, error=event.error, place=str(event.place))
        elif not event.messages:
            builder.compact([])
        elif not event.reply_id:
            for message in event.messages:
                builder.add(message, event.at)
        else:
            parts = tuple(part for message in event.messages for part in message.parts)
            said = tuple(part for part in parts if not isinstance(part, Text) or part.text.strip())
            reply = replace(event.messages[0], parts=said or parts)
            if not self.log.is_new(self.NAME, event.reply_id):  # A resumed session copies earlier lines.
                builder.add(reply, event.at)
                return
            for_an_hour = event.usage and event.usage.cache_write_1h
            builder.call(
                reply,
                event.at,
                parameters=Parameters(cache_control=True, cache_lifetime="1h" if for_an_hour else None),
                model_name=event.model,
                usage=event.usage,
                cost=event.cost,
                place=str(event.place),
            )


def _failure(record: Json) -> str:
    """Each try that will be repeated is a system line, and the last is a reply that Claude Code made up."""
    if record.get("isApiErrorMessage"):
        return text_of_blocks(first(record, "message/content")) or NO_CAUSE
    if record.get("subtype") != "api_error":
        return ""
    causes = ("message", "error/error/message", "error/message", "cause/code", "status")
    return label(record.get("error"), *causes) or NO_CAUSE


def _branches(event: _Event, moment: Moment, builder: TranscriptBuilder) -> bool:
    """A prompt that names an older reply was typed after a rewind, or opens a fork of the parent."""
    is_prompt = bool(event.messages) and all(message.role == "user" for message in event.messages)
    return is_prompt and moment.last_call != builder.now.last_call and not (builder.parent and builder.calls)


def _between(head: _Event | None, tail: _Event | None) -> list[Message]:
    if not (head and head.moment and tail and tail.moment):
        return []
    return tail.moment.context[len(head.moment.context) - (1 if head.reply_id else len(head.messages)) :]
