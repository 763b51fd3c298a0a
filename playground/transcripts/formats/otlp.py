"""OpenTelemetry spans as OTLP JSON, or as the Python SDK prints them to the console."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from playground.core.errors import InputError
from playground.text.loose_json import Json, as_object, first, label, objects_in
from playground.transcripts.fields import read_time
from playground.transcripts.logs.log import NO_CAUSE, Log, Place, Reader
from playground.transcripts.logs.spans import TraceSpan, add_calls, is_model_call

_RESOURCES = ("resourceSpans", "batches", "trace/resourceSpans", "result/resourceSpans")
_ERROR = ("2", "STATUS_CODE_ERROR", "ERROR")
_SPEAKERS = ("system", "user", "assistant", "tool")


class Otlp(Reader):
    NAME = "otlp"
    LABEL = "OpenTelemetry trace"

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._spans: list[tuple[Json, Place]] = []
        self._events: dict[tuple[str, str], list[Json]] = defaultdict(list)
        """Log events, by the trace and span that they belong to."""

    @staticmethod
    def recognises(record: Json) -> bool:
        return any(_spans(record)) or any(
            label(each, "name").startswith("gen_ai.") for each in _log_events(record)
        )

    def add(self, record: Json, place: Place) -> None:
        if not self.recognises(record) and not first(record, "resourceMetrics", "resourceLogs"):
            raise InputError("It holds no spans.")
        self._spans += ((raw, place) for raw in _spans(record))
        for event in _log_events(record):
            self._events[label(event, "traceId"), label(event, "spanId")].append(event)

    def finish(self) -> None:
        spans = []
        for raw, place in self._spans:
            attributes, span_id = _attributes(raw), label(raw, "spanId", "context/span_id")
            failed = label(raw, "status/code", "status/status_code") in _ERROR
            span = TraceSpan(
                span_id,
                label(raw, "parentSpanId", "parent_id"),
                label(raw, "traceId", "context/trace_id"),
                place.within(f"span {span_id[:40]}"),
                is_tool=label(attributes, "gen_ai.operation.name") == "execute_tool"
                or label(attributes, "openinference.span.kind", "ai.operationId") in ("TOOL", "ai.toolCall"),
            )
            raw = raw | {"events": [*objects_in(raw.get("events")), *self._events[span.trace, span_id]]}
            with self.log.skipping(span.place):
                if is_model_call(attributes := _with_events(attributes, raw)):
                    span.read(
                        attributes,
                        self.log,
                        read_time(first(raw, "startTimeUnixNano", "start_time")),
                        read_time(first(raw, "endTimeUnixNano", "end_time")),
                        (label(raw, "status/message", "status/description") or NO_CAUSE) if failed else "",
                    )
            spans.append(span)
        add_calls(spans, self.log)


def _log_events(record: Json) -> Iterator[Json]:
    """Each in the shape of a span's own event."""
    for resource in objects_in(first(record, "resourceLogs")):
        for scope in objects_in(first(resource, "scopeLogs")):
            for each in objects_in(first(scope, "logRecords")):
                fields = _attributes(each) | as_object(_value(each.get("body")))
                yield each | {
                    "name": label(each, "eventName") or label(fields, "event.name"),
                    "attributes": fields,
                }


def _spans(record: Json) -> Iterator[Json]:
    if "attributes" in record and label(record, "context/span_id", "spanId"):
        yield record
    for resource in objects_in(first(record, *_RESOURCES)):
        for scope in objects_in(first(resource, "scopeSpans", "instrumentationLibrarySpans")):
            yield from objects_in(scope.get("spans"))


def _attributes(holder: Json) -> Json:
    listed = holder.get("attributes")
    return listed if isinstance(listed, dict) else _pairs(listed)


def _pairs(listed: object) -> Json:
    return {label(pair, "key"): _value(pair.get("value")) for pair in objects_in(listed)}


def _value(typed: object) -> Any:
    kind, value = next(iter(as_object(typed).items()), ("", None))
    if kind.startswith("array"):
        return [_value(each) for each in objects_in(first(value, "values"))]
    return _pairs(first(value, "values")) if kind.startswith("kvlist") else value


def _with_events(attributes: Json, span: Json) -> Json:
    """Earlier versions of the conventions put each message in an event of its own."""
    sent, more = [], {}
    events = [(label(event, "name"), _attributes(event)) for event in objects_in(span.get("events"))]
    for name, fields in events + [
        (label(each, "event.name"), each) for each in objects_in(attributes.get("events"))
    ]:
        body = as_object(fields.get("gen_ai.event.content")) or fields
        if (role := name.removeprefix("gen_ai.").removesuffix(".message")) in _SPEAKERS:
            sent.append({"role": role, "tool_call_id": body.get("id")} | body)
        elif name == "gen_ai.choice":
            message = as_object(body.get("message")) or {"content": body.get("message", body.get("content"))}
            more["gen_ai.output.messages"] = [message | {"role": "assistant"}]
        elif name.startswith("gen_ai."):
            more |= fields
    return ({"gen_ai.input.messages": sent} if sent else {}) | more | attributes
