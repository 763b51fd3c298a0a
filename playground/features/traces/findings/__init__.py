"""What is wrong with the way that a recorded app calls its model.

A rule is a function from an Analysis to findings: one function, and one line in RULES.
"""

from collections.abc import Iterator, Sequence

from playground.analysis.breakdown import Breakdown
from playground.analysis.checks.cache_breaker import cache_breaker
from playground.analysis.checks.competing import competing_instructions
from playground.analysis.checks.instruction_in_data import instruction_in_data
from playground.analysis.checks.secret import secret
from playground.analysis.checks.subject import Subject
from playground.analysis.checks.tool_pairs import tool_pairs
from playground.analysis.finding import Finding, Quote
from playground.core.job import Progress, quietly
from playground.core.setup import CustomTool, Setup, ToolSetup
from playground.features.traces.analysis import Analysis
from playground.features.traces.findings.caching import cache_misses, cache_off
from playground.features.traces.findings.history import (
    dropped,
    latest_only,
    replies_not_appended,
    reset,
    truncated,
)
from playground.features.traces.findings.waste import repeated_outputs, unused_tools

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


_CHECKED = (
    "Nothing was found. The requests were checked for dropped messages, cache misses, unused tools, repeated "
    "outputs, secrets, and instructions in tool results."
)

RULES = [
    latest_only,
    replies_not_appended,
    dropped,
    reset,
    truncated,
    cache_off,
    cache_misses,
    unused_tools,
    repeated_outputs,
]
_FORGETS = (
    "latest-only",
    "replies-not-appended",
    "system-prompt-dropped",
    "history-dropped",
    "history-reset",
    "truncated",
)


def findings_in(analysis: Analysis, progress: Progress = quietly) -> list[Finding]:
    """Lost history comes first, then the largest savings, then what Inspect's checks add."""
    progress("Looking for faults", 0)
    found = [finding for rule in RULES for finding in rule(analysis)]
    if all(each.under_policy for each in analysis.transcripts):  # It was asked to leave history out.
        found = [finding for finding in found if finding.rule not in _FORGETS]
    if any(finding.rule == "latest-only" for finding in found):  # Which says all that these would.
        found = [finding for finding in found if finding.rule not in ("history-dropped", "history-reset")]
    found.sort(key=lambda finding: (finding.rule in _FORGETS, finding.saving or 0), reverse=True)
    named = {finding.rule for finding in found}
    return found + [finding for finding in inspected(analysis, progress) if finding.rule not in named]


def nothing_found(analysis: Analysis) -> str:
    """Says what was checked."""
    has_messages = any(call.length for call in analysis.calls)
    return _CHECKED if has_messages else "This log holds usage but no messages, so nothing could be checked."
