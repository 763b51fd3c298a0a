"""The report of a log: its findings, where the money went, and what each call was sent."""

from collections.abc import Sequence
from functools import partial

from playground.analysis.breakdown import Breakdown
from playground.analysis.finding import Finding
from playground.analysis.report.report import (
    Block,
    Findings,
    Messages,
    Payload,
    Payloads,
    Report,
    Table,
    running_cost,
    tokens_by_source,
)
from playground.core.billing import dollars
from playground.features.traces.analysis import Analysis
from playground.features.traces.payload import PIECED_TOGETHER, body_of
from playground.features.traces.wording import headline, share, token_line
from playground.text.wording import evenly

_ITEMS, _CONVERSATIONS = 10, 50


def trace_report(name: str, analysis: Analysis, findings: Sequence[Finding]) -> Report:
    items = [
        {
            "Item": item.label,
            "Source": item.source,
            "Times sent": f"{item.sent:,}",
            "Tokens": f"{item.tokens:,}",
            "Cost": dollars(item.cost),
        }
        for item in analysis.items[:_ITEMS]
    ]
    sources = [
        {"Source": source, "Share": f"{share(part, analysis):.0%}", "Cost": dollars(part.cost)}
        for source, part in analysis.by_source.items()
    ]
    blocks: list[Block] = [
        Findings("Findings", findings),
        tokens_by_source({call.number: dict(call.call.by_source.items()) for call in analysis.calls}),
        running_cost({"all calls": [(call.number, call.call.cost) for call in analysis.calls]}),
        Table("Where the money went", sources, "The split is an estimate."),
        Table("The costliest items", items, "Each pays for every time it was sent, cached or fresh."),
    ]
    numbers = list(analysis.conversations)
    for number in (shown := evenly(numbers, _CONVERSATIONS)):
        calls, whose = (
            analysis.conversations[number],
            f" of conversation {number}" if len(numbers) > 1 else "",
        )
        pieced = PIECED_TOGETHER if any(call.request.body is None for call in calls) else ""
        blocks += [
            Messages(f"Messages{whose}", analysis.imported.pick(number).conversation, folded=True),
            Payloads(f"Requests{whose}", list(map(_payload, calls)), pieced, folded=True),
        ]
    some = f"The figures cover all {len(numbers):,} conversations, and {len(shown)} of them are shown."
    skipped = f"Parts of the log were skipped: {' '.join(analysis.imported.skipped[:3])}"
    first = analysis.transcripts[0]
    return Report(
        name,
        headline(analysis),
        [
            token_line(analysis),
            *analysis.notices,
            some if len(shown) < len(numbers) else "",
            skipped if analysis.imported.skipped else "",
        ],
        blocks,
        (first.conversation, first.as_setup()),
    )


def _payload(call: Breakdown) -> Payload:
    return Payload(f"Call {call.number:,}", call.call, partial(body_of, call))
