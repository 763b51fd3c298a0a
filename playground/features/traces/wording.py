"""The answer in two sentences, the same on the page and the command line."""

from playground.core.billing import dollars
from playground.features.traces.analysis import Analysis
from playground.features.traces.items import CostItem, Subtotal
from playground.text.wording import counted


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
