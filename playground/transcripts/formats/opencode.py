"""What `opencode export` writes: a session's messages with their parts. A tool's part holds its result."""

import re
from itertools import pairwise

from playground.core.billing import Usage
from playground.core.message import Attachment, Message, Part, Text, ToolCall, ToolResult
from playground.core.model import PROVIDERS, Model
from playground.core.request import Parameters
from playground.text.loose_json import Json, as_object, as_text, first, label, money, objects_in
from playground.transcripts.fields import read_time
from playground.transcripts.logs.builder import TranscriptBuilder
from playground.transcripts.logs.log import Place, Reader
from playground.transcripts.logs.usage import read_usage

_REASONING_APART_SINCE = [1, 3, 16]
"""Earlier versions count it within the output."""


class Opencode(Reader):
    NAME = "opencode"
    LABEL = "opencode export"

    @staticmethod
    def recognises(record: Json) -> bool:
        rows = record.get("messages")
        return isinstance(rows, list) and any(
            "parts" in each and first(each, "info/role") for each in objects_in(rows[:3])
        )

    def add(self, record: Json, place: Place) -> None:
        about = as_object(record.get("info"))
        builder = TranscriptBuilder(label(about, "title"), label(about, "id"), label(about, "parentID"))
        self.log.builders.append(builder)
        version = list(map(int, re.findall(r"\d{1,6}", label(about, "version"))))
        is_apart = not version or version >= _REASONING_APART_SINCE
        for count, row in enumerate(objects_in(record.get("messages")), 1):
            info, parts = as_object(row.get("info")), objects_in(row.get("parts"))
            with self.log.skipping(spot := place.within(f"message {count:,}")):
                if info.get("role") != "assistant":
                    builder.add(Message("user", _said(parts)), read_time(first(info, "time/created")))
                    continue
                # A reply of several steps made a call for each.
                ends = [at + 1 for at, part in enumerate(parts) if part.get("type") == "step-finish"]
                for start, stop in pairwise([0, *ends[:-1], len(parts)]):
                    billed = next((part for part in parts[start:stop] if "tokens" in part), info)
                    usage = read_usage(billed.get("tokens"), cache_apart=True, reasoning_apart=is_apart)
                    self._add_step(info, billed, usage, parts[start:stop], spot, builder)
                if info.get("summary") is True and not info.get("error"):
                    builder.compact(builder.now.context[-2:])

    def _add_step(
        self,
        info: Json,
        billed: Json,
        usage: Usage | None,
        parts: list[Json],
        place: Place,
        builder: TranscriptBuilder,
    ) -> None:
        at = read_time(first(info, "time/created"))
        tools = [part for part in parts if part.get("type") == "tool"]
        calls = [
            ToolCall(label(each, "callID"), label(each, "tool"), as_text(first(each, "state/input") or "{}"))
            for each in tools
        ]
        reply = Message("assistant", (*_said(parts, blank=not calls), *calls))
        provider, name = label(info, "providerID"), label(info, "modelID")
        if not usage or self.log.is_new(
            self.NAME, at or label(billed, "id"), usage
        ):  # A fork copies messages.
            builder.call(
                reply if reply.has_content else None,
                at,
                parameters=Parameters(cache_control=bool(usage and (usage.cached or usage.cache_write))),
                model_name=name,
                model=Model(provider, name) if provider in PROVIDERS else None,
                usage=usage,
                cost=money(billed.get("cost")),
                error=label(info, "error/data/message", "error/name"),
                place=str(place),
            )
        else:
            builder.add(reply, at)
        for call, part in zip(calls, tools, strict=True):
            output, failed = (
                as_text(first(part, "state/output", "state/error")),
                first(part, "state/status") == "error",
            )
            builder.add(Message("tool", (ToolResult(call.id, output, call.name, failed),)), at)


def _said(parts: list[Json], blank: bool = True) -> tuple[Part, ...]:
    said: list[Part] = []
    for part in parts:
        if part.get("type") == "text" and not part.get("ignored"):
            said.append(Text(as_text(part.get("text"))))
        elif part.get("type") == "file" and part.get("mime") != "text/plain":  # Its text follows as a part.
            said.append(Attachment(label(part, "mime").partition("/")[0] or "file", label(part, "filename")))
    return tuple(said) if said or not blank else (Text(""),)
