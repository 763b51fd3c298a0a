"""Claude Code's session files: one event to a line, each naming the one before it.

A reply is spread over a line for each block, and every one of them repeats its usage. Only newer
versions write the system prompt and the tools' definitions.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple

from playground import wire
from playground.core.errors import InputError
from playground.core.message import Message, Text
from playground.core.request import Parameters, Tool
from playground.text.loose_json import Json, as_object, as_text, first, label, money, objects_in
from playground.transcripts.fields import read_time, text_of_blocks
from playground.transcripts.logs.builder import Moment, TranscriptBuilder
from playground.transcripts.logs.log import NO_CAUSE, Log, Place, Reader
from playground.transcripts.logs.messages import read_instructions, read_tools

_BILLING_HEADER = "x-anthropic-billing-header"
"""A block of the system prompt that changes between calls, and is not shown to the model."""
_CACHING = Parameters(cache_control=True), Parameters(cache_control=True, cache_lifetime="1h")
_UNREAD = {"user": Message.of("user", ""), "assistant": Message.of("assistant", "")}
_MADE_UP = "<synthetic>"
"""The model of a notice that Claude Code wrote itself."""


class _Shape(NamedTuple):
    system: Message | None = None
    tools: tuple[Tool, ...] = ()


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
    usage: object = None
    cost: Decimal | None = None
    error: str = ""
    """Why a call failed."""
    preserved: tuple[str, str] = ("", "")
    """The first and last line that a compaction leaves as they were."""
    shape: _Shape = field(default_factory=_Shape)
    is_attached: bool = False
    """It was sent with the next request, after any results that were still to come."""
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
    BILLED = (b'"usage"', b'"api_error"')

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._sessions: dict[tuple[str, str, str], _Session] = {}
        self._lines: dict[tuple[str, str], tuple[_Session, _Event | str]] = {}
        self._shapes: dict[tuple[str, str], _Shape] = {}
        """By file, and by the name of a shape or of a request. The latest has none."""

    @staticmethod
    def recognises(record: Json) -> bool:
        speaks = record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)
        return ("parentUuid" in record and "sessionId" in record) or (
            speaks and bool(label(record, "sessionId", "uuid"))
        )

    def add(self, record: Json, place: Place) -> None:
        kind, line = label(record, "type"), (place.file, label(record, "uuid"))
        attached = as_object(record.get("attachment"))
        if kind.startswith("api-request") or attached.get("type") == "prompt_snapshot":
            self._note_shape(record, attached, place.file)
        elif kind not in ("user", "assistant", "system"):
            self.log.pass_over(record, place)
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
            is_wanted = not self.log.only_totals or (kind == "user" and not session.replies)
            said = _read(kind, message["content"]) if is_wanted else [_UNREAD[kind]]
            if kind == "assistant":
                reply_id = label(message, "id") or label(record, "requestId") or str(place)
                event = session.replies.setdefault(reply_id, event)
                event.reply_id, event.model = reply_id, label(message, "model")
                event.usage = message.get("usage") or event.usage
                shapes, request = self._shapes, (place.file, label(record, "requestRef"))
                event.shape = shapes.get(request) or shapes.get((place.file, ""), event.shape)
                event.cost = money(record.get("costUSD")) or event.cost
            if not event.messages:
                session.events.append(event)
            event.messages += said
        elif contents := _attached(record, attached):
            event.messages = [each for content in contents for each in _read("user", content)]
            event.is_attached = True
            session.events.append(event)
        else:
            return
        if line[1]:
            self._lines[line] = (session, event)

    def _note_shape(self, record: Json, attached: Json, file: str) -> None:
        shapes, name = self._shapes, label(record, "shapeHash")
        if given := attached or as_object(record.get("shape")):
            blocks = given.get("system") or given.get("systemPrompt") or []
            shown = [each for each in blocks if _BILLING_HEADER not in as_text(each)[:60]]
            system = read_instructions(shown if isinstance(blocks, list) else blocks)
            listed = [as_object(each.get("schema")) or each for each in objects_in(given.get("tools"))]
            loaded = self.log.pool.tools(
                read_tools([each for each in listed if not each.get("defer_loading")])
            )
            tools = loaded or (shapes.get((file, ""), _Shape()).tools if attached else ())
            shapes[file, name] = shapes[file, ""] = _Shape(next(iter(system), None), tools)
        elif name and (file, name) in shapes:
            shapes[file, label(record, "id")] = shapes[file, ""] = shapes[file, name]

    def _whereabouts(self, record: Json, place: Place) -> tuple[_Session, _Event | str]:
        """Older versions keep a subagent's lines among its parent's, with no name of their own."""
        before = label(record, "parentUuid", "logicalParentUuid")
        session, after = self._lines.get((place.file, before), (None, before))
        own, agent = label(record, "sessionId"), label(record, "agentId", "parent_tool_use_id")
        is_subagent = bool(agent or record.get("isSidechain"))
        if session and bool(session.builder.parent) == is_subagent:
            return session, after
        unnamed = "subagents" if self.log.only_totals else label(record, "uuid")
        key = (place.file, own, (agent or unnamed) if is_subagent else "")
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
            attached: list[_Event] = []
            for event, after in _in_order(session.events, lines):
                if event.is_attached:
                    attached.append(event)
                    event.moment = builder.now
                    continue
                if after and after.moment and _branches(event, after.moment, builder):
                    builder.now, attached = after.moment, []
                if not any(message.role == "tool" for message in event.messages):
                    while attached:
                        self._apply(attached.pop(0), builder)
                self._apply(event, builder)
                for message in preserved:  # They come after the summary.
                    builder.keep(message)
                event.moment = builder.now
                preserved = _between(*(lines.get(line) for line in event.preserved))
            self.log.builders.append(builder)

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
            usage = replace(wire.claude_usage(event.usage), charges=wire.charges_in(event.usage))
            if event.shape.system:
                builder.instruct(event.shape.system)
            builder.call(
                reply,
                event.at,
                tools=event.shape.tools,
                parameters=_CACHING[bool(usage.cache_write_1h)],
                model_name=event.model,
                usage=usage if usage.input or usage.output else None,
                cost=event.cost,
                place=str(event.place),
            )


def _read(role: str, content: object) -> list[Message]:
    return wire.read_turns("anthropic", [{"role": role, "content": content or ""}])


def _attached(record: Json, attached: Json) -> list[object]:
    """What an attachment added: a prompt that was typed in the middle of a turn, or a reminder."""
    if not attached:
        return []
    rendered = [content for each in objects_in(record.get("rendered")) if (content := each.get("content"))]
    queued = attached.get("prompt") if attached.get("type") == "queued_command" else None
    return rendered or ([queued] if queued else [])


def _in_order(events: list[_Event], lines: Mapping[str, _Event]) -> Iterator[tuple[_Event, _Event | None]]:
    """Each with the one before it, which is sometimes written later."""
    ahead, waiting = set(events), defaultdict[_Event, list[_Event]](list)
    for written in events:
        ready = [written]
        while ready:
            event = ready.pop()
            after = lines.get(event.after) if isinstance(event.after, str) else event.after
            if after and after in ahead and after is not event:
                waiting[after].append(event)
            else:
                ahead.discard(event)
                yield event, after
                ready += reversed(waiting.pop(event, []))
    yield from ((event, None) for event in events if event in ahead)  # These name each other.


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
    own = 1 if head.reply_id else 0 if head.is_attached else len(head.messages)
    return tail.moment.context[len(head.moment.context) - own :]
