"""What is wrong with the way that a recorded app calls its model.

A rule is a function from an Analysis to findings: one function, and one line in RULES.
"""

from playground.analysis.finding import Finding
from playground.core.job import Progress, quietly
from playground.features.traces.analysis import Analysis
from playground.features.traces.findings.caching import cache_misses, cache_off
from playground.features.traces.findings.history import (
    dropped,
    latest_only,
    replies_not_appended,
    reset,
    truncated,
)
from playground.features.traces.findings.inspected import inspected
from playground.features.traces.findings.waste import repeated_outputs, unused_tools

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
