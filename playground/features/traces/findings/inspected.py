"""Inspect's checks, run on the requests that hold the most of each conversation."""

from collections.abc import Iterator, Sequence

from playground.analysis.breakdown import Breakdown
from playground.analysis.checks.cache_breaker import cache_breaker
from playground.analysis.checks.competing import competing_instructions
from playground.analysis.checks.instruction_in_data import instruction_in_data
from playground.analysis.checks.secret import secret
from playground.analysis.checks.subject import Subject
from playground.analysis.checks.tool_pairs import tool_pairs
from playground.analysis.finding import Finding, Quote
from playground.core.job import Progress
from playground.core.setup import CustomTool, Setup, ToolSetup
from playground.features.traces.analysis import Analysis

_ON_ANY_LOG = (secret, instruction_in_data)
_ON_WHOLE_REQUESTS = (*_ON_ANY_LOG, tool_pairs, competing_instructions, cache_breaker)
"""A request that was pieced together may have faults of order that are only the log's."""


def inspected(analysis: Analysis, progress: Progress) -> Iterator[Finding]:
    """The first finding of each rule."""
    seen: set[str] = set()
    chosen = [call for calls in analysis.conversations.values() for call in _fullest(calls)]
    for done, call in enumerate(chosen):
        recorded = call.request
        setup = Setup(str(call.facts.model), tools=ToolSetup(custom=tuple(map(CustomTool, recorded.tools))))
        subject = Subject(recorded.messages, setup)
        is_whole = recorded.body is not None and not call.continues_stored
        for check in _ON_WHOLE_REQUESTS if is_whole else _ON_ANY_LOG:
            progress("Looking for faults", done / len(chosen))
            for found in check(subject):
                if found.rule not in seen:
                    seen.add(found.rule)
                    place = f"call {call.number:,}, "
                    quotes = tuple(Quote(place + each.place, each.text) for each in found.quotes)
                    yield Finding(found.rule, found.message, found.why, quotes, calls=(call.number,))


def _fullest(calls: Sequence[Breakdown]) -> list[Breakdown]:
    """Enough of them to hold every message that was sent, the latest first."""
    covered: set[object] = set()
    extended = {call.before for call in calls if call.only_adds}
    chosen = []
    for call in reversed(calls):
        if call not in extended and not covered.issuperset(digests := call.index.digests[: call.length]):
            covered.update(digests)
            chosen.append(call)
    return chosen
