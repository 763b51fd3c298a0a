"""What a log shows: the answer in two sentences, and the report with its findings, money and calls."""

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
from playground.features.traces.analysis import PIECED_TOGETHER, Analysis, body_of
from playground.features.traces.items import CostItem, Subtotal
from playground.text.wording import counted, evenly


def headline(analysis: Analysis) -> str:
    calls, cost = counted(len(analysis.calls), "call"), analysis.ledger.known_cost
    failed = f", and {len(analysis.ledger.failed):,} failed" if analysis.ledger.failed else ""
    if cost is None:
        about = "about " if analysis.ledger.standing == "estimated" else ""
        total = f"{calls} sent {about}{analysis.ledger.usage.input:,} tokens{failed}."
    else:
        verb = "would have cost" if analysis.ledger.standing == "simulated" else "cost"
        if analysis.ledger.is_lower_bound or analysis.uncounted:
            verb += " at least"
        elif analysis.ledger.standing == "estimated" or _is_priced_as_assumed(analysis):
            verb += " about"
        total = f"{calls} {verb} {dollars(cost)}{failed}."
    if not analysis.by_source:
        return total
    source, part = next(iter(analysis.by_source.items()))
    what = {"not in the log": "text that is not in the log", "system": "system text"}.get(source, source)
    return f"{total} The largest part, {share(part, analysis):.0%}, went on {what}."


def _is_priced_as_assumed(analysis: Analysis) -> bool:
    return bool(analysis.ledger.notices) and not all(call.cost_reported for call in analysis.ledger.calls)


def token_line(analysis: Analysis) -> str:
    usage = analysis.ledger.usage
    cached = f", {usage.cached / usage.input:.0%} of them cached" if usage.cached else ""
    standing = {"reported": "as recorded"}.get(analysis.ledger.standing, analysis.ledger.standing)
    said = f"{usage.input:,} tokens in{cached}, and {usage.output:,} out ({standing})."
    if analysis.ledger.known_cost is None:
        return said
    recorded = {call.cost_reported for call in analysis.ledger.calls}
    if recorded == {True}:
        return f"{said} The cost is as recorded."
    return f"{said} The cost is {'partly ' if True in recorded else ''}from list prices."


def share(part: Subtotal | CostItem, analysis: Analysis) -> float:
    """Of the cost, or of the tokens where that is unknown."""
    if analysis.ledger.known_cost:
        return float((part.cost or 0) / analysis.ledger.known_cost)
    return part.tokens / max(1, analysis.ledger.usage.input + analysis.ledger.usage.output)


_ITEMS, _CONVERSATIONS = 10, 50


def trace_report(
    name: str, analysis: Analysis, findings: Sequence[Finding], plan: Sequence[Block] = ()
) -> Report:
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
        *plan,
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
