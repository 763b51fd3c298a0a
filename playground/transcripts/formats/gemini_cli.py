"""Gemini CLI's session files: a message to a line, written again as it grows. Older ones are one object."""

from dataclasses import dataclass, field

from playground import wire
from playground.core.billing import Usage
from playground.text.loose_json import Json, as_text, first, label, objects_in
from playground.transcripts.fields import read_time
from playground.transcripts.logs.builder import Moment, TranscriptBuilder
from playground.transcripts.logs.log import Log, Place, Reader
from playground.wire.charges import tokens


@dataclass(eq=False)
class _Session:
    builder: TranscriptBuilder
    entries: dict[object, tuple[Json, Place]] = field(default_factory=dict)
    """The latest version of each message, by its id, and each rewind."""


class GeminiCli(Reader):
    NAME = "gemini-cli"
    LABEL = "Gemini CLI log"

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._sessions: dict[str, _Session] = {}

    @staticmethod
    def recognises(record: Json) -> bool:
        return {"sessionId", "projectHash"} <= record.keys()

    def add(self, record: Json, place: Place) -> None:
        session = self._sessions.setdefault(
            place.file, _Session(TranscriptBuilder(key=label(record, "sessionId")))
        )
        if "$rewindTo" in record:
            session.entries[place] = record, place
        for each in objects_in(first(record, "messages", "$set/messages")) or [record]:
            if each.get("type") in ("user", "gemini"):
                key = label(each, "id") or (place, len(session.entries))
                earlier, _ = session.entries.get(key, ({}, place))
                session.entries[key] = earlier | {name: value for name, value in each.items() if value}, place

    def finish(self) -> None:
        for session in self._sessions.values():
            builder, before = session.builder, dict[object, Moment]()
            answered: set[str] = set()
            for key, (entry, place) in session.entries.items():
                before[key] = builder.now
                with self.log.skipping(place):
                    if "$rewindTo" in entry:
                        builder.now = before.get(label(entry, "$rewindTo"), Moment())
                    else:
                        self._add(entry, place, builder, answered)
            self.log.builders.append(builder)

    def _add(self, entry: Json, place: Place, builder: TranscriptBuilder, answered: set[str]) -> None:
        at, calls, inputs = (
            read_time(entry.get("timestamp")),
            objects_in(entry.get("toolCalls")),
            _parts(entry.get("content")),
        )
        if entry["type"] == "gemini":
            made = [
                {"functionCall": {name: each.get(name) for name in ("id", "name", "args")}} for each in calls
            ]
            parts = [*(each for each in inputs if "functionCall" not in each or not made), *made]
            (reply,) = wire.read_turns("gemini", [{"role": "model", "parts": parts or [{"text": ""}]}])
            counts, name = entry.get("tokens"), label(entry, "model")
            thoughts = tokens(counts, "thoughts")
            usage = Usage(
                tokens(counts, "input") + tokens(counts, "tool"),
                tokens(counts, "cached"),
                tokens(counts, "output") + thoughts,
                reasoning=thoughts,
            )
            if usage.input and self.log.is_new(self.NAME, label(entry, "id"), at, usage):
                builder.call(reply, at, model_name=name, usage=usage, place=str(place))
            else:
                builder.add(reply, at)
            inputs = [part for each in calls for part in _parts(each.get("result"))]
        # Some versions write a result with its call, and again as the user's message.
        new = [each for each in inputs if label(each, "functionResponse/id") not in answered]
        answered.update(filter(None, (label(each, "functionResponse/id") for each in new)))
        for message in wire.read_turns("gemini", [{"role": "user", "parts": new}]) if new else ():
            builder.add(message, at)


def _parts(content: object) -> list[Json]:
    listed = content if isinstance(content, list) else [content]
    return [each if isinstance(each, dict) else {"text": as_text(each)} for each in listed if each]
