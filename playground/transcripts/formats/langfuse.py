"""Langfuse's traces and observations, as its page downloads them or its API and exports list them."""

from playground.core.errors import InputError
from playground.text.loose_json import Json, as_object, first, label, money, objects_in
from playground.transcripts.fields import read_time
from playground.transcripts.logs.log import NO_CAUSE, Log, Place, Reader
from playground.transcripts.logs.spans import TraceSpan, add_calls
from playground.transcripts.logs.usage import read_usage

_USAGES = ("usageDetails", "usage", "providedUsageDetails")
_COSTS = ("costDetails/total", "totalCost", "calculatedTotalCost")


class Langfuse(Reader):
    NAME = "langfuse"
    LABEL = "Langfuse trace"

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._spans: list[TraceSpan] = []

    @staticmethod
    def recognises(record: Json) -> bool:
        return bool(_observations(record))

    def add(self, record: Json, place: Place) -> None:
        if not (observations := _observations(record)):
            raise InputError("It holds no observations.")
        for raw in observations:
            kind, own = label(raw, "type").upper(), label(raw, "id")
            spot = place.within(f"observation {own[:40]}")
            span = TraceSpan(
                own, label(raw, "parentObservationId"), label(raw, "traceId"), spot, kind == "TOOL"
            )
            self._spans.append(span)
            if kind == "GENERATION":
                with self.log.skipping(spot):
                    self._read(
                        raw, span, label(raw, "sessionId") or label(record, "trace/sessionId", "sessionId")
                    )

    def _read(self, raw: Json, span: TraceSpan, session: str) -> None:
        """An observation that came by OpenTelemetry keeps its attributes, which say more than its input."""
        attributes = as_object(first(raw, "metadata/attributes")) | {
            "input.value": first(raw, "input"),
            "output.value": first(raw, "output"),
            "session.id": session,
        }
        failed = label(raw, "level") == "ERROR"
        start, end = read_time(first(raw, "startTime")), read_time(first(raw, "endTime"))
        span.read(
            attributes, self.log, start, end, (label(raw, "statusMessage") or NO_CAUSE) if failed else ""
        )
        usages = (read_usage(first(raw, key), cache_apart=True) for key in _USAGES)
        own = {
            "model_name": label(raw, "model", "providedModelName"),
            "usage": next(filter(None, usages), None),
            "cost": money(first(raw, *_COSTS)),
        }
        span.facts |= {name: value for name, value in own.items() if value}

    def finish(self) -> None:
        add_calls(self._spans, self.log)


def _observations(record: Json) -> list[Json]:
    listed = objects_in(first(record, "observations", "trace/observations", "data")) or [record]
    return [
        each for each in listed if label(each, "type") and label(each, "traceId") and first(each, "startTime")
    ]
