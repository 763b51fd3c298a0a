"""The answer in two sentences, the same on the page and the command line."""

from playground.core.billing import dollars
from playground.features.traces.analysis import Analysis
from playground.features.traces.items import CostItem, Subtotal
from playground.text.wording import counted


def headline(analysis: Analysis) -> str:
    calls, cost = counted(len(analysis.calls), "call"), analysis.cost
    failed = f", and {len(analysis.failed):,} failed" if analysis.failed else ""
    if cost is None:
        about = "about " * (analysis.standing == "estimated")
        total = f"{calls} sent {about}{analysis.usage.input:,} tokens{failed}."
    else:
        verb = "would have cost" if analysis.standing == "simulated" else "cost"
        bound = (
            "at least "
            if analysis.unpriced or analysis.uncounted
            else "about " * (analysis.standing == "estimated")
        )
        total = f"{calls} {verb} {bound}{dollars(cost)}{failed}."
    if not analysis.by_source:
        return total
    source, part = next(iter(analysis.by_source.items()))
    what = {"not in the log": "text that is not in the log", "system": "system text"}.get(source, source)
    return f"{total} The largest part, {share(part, analysis):.0%}, went on {what}."


def token_line(analysis: Analysis) -> str:
    usage = analysis.usage
    cached = f", {usage.cached / usage.input:.0%} of them cached" if usage.cached else ""
    standing = {"reported": "as recorded"}.get(analysis.standing, analysis.standing)
    said = f"{usage.input:,} tokens in{cached}, and {usage.output:,} out ({standing})."
    if analysis.cost is None:
        return said
    stated = [each.stated_cost for each in analysis.trace.conversations]
    recorded = {
        call.recorded.cost is not None or bool(stated[call.conversation - 1]) for call in analysis.calls
    }
    if recorded == {True}:
        return f"{said} The cost is as recorded."
    return f"{said} The cost is {'partly ' * (True in recorded)}from list prices."


def share(part: Subtotal | CostItem, analysis: Analysis) -> float:
    """Of the cost, or of the tokens where that is unknown."""
    if analysis.cost:
        return float((part.cost or 0) / analysis.cost)
    return part.tokens / max(1, analysis.usage.input + analysis.usage.output)
