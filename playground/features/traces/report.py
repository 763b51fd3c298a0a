"""The report of a log: its findings, where the money went, and what each call was sent."""

from collections.abc import Sequence
from functools import partial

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
from playground.features.traces.calls import PricedCall
from playground.features.traces.payload import PIECED_TOGETHER, body_of
from playground.features.traces.wording import headline, share, token_line
from playground.text.wording import evenly
from playground.transcripts import as_transcript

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
        tokens_by_source({call.number: dict(call.by_kind.items()) for call in analysis.calls}),
        running_cost({"all calls": [(call.number, call.cost) for call in analysis.calls]}),
        Table("Where the money went", sources, "The split is an estimate."),
        Table("The costliest items", items, "Each pays for every time it was sent, cached or fresh."),
    ]
    numbers = list(analysis.conversations)
    for number in (shown := evenly(numbers, _CONVERSATIONS)):
        calls, whose = analysis.conversations[number], f" of conversation {number}" * (len(numbers) > 1)
        pieced = PIECED_TOGETHER * any(call.recorded.body is None for call in calls)
        blocks += [
            Messages(f"Messages{whose}", analysis.trace.conversations[number - 1].messages, folded=True),
            Payloads(f"Requests{whose}", list(map(_payload, calls)), pieced, folded=True),
        ]
    some = f"The figures cover all {len(numbers):,} conversations, and {len(shown)} of them are shown."
    skipped = f"Parts of the log were skipped: {' '.join(analysis.trace.skipped[:3])}"
    first = as_transcript(analysis.trace.conversations[numbers[0] - 1])
    return Report(
        name,
        headline(analysis),
        [
            token_line(analysis),
            *analysis.cautions,
            some * (len(shown) < len(numbers)),
            skipped * bool(analysis.trace.skipped),
        ],
        blocks,
        (first.conversation, first.as_setup()),
    )


def _payload(call: PricedCall) -> Payload:
    usage = call.usage
    about = (
        f"{call.recorded.model_name} {usage.input:,} in ({usage.cached:,} cached), {usage.output:,} out "
        f"({call.standing}), cost {dollars(call.cost)}"
    )
    return Payload(f"Call {call.number:,}", about, partial(body_of, call))
