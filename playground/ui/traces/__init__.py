"""The Traces page's components."""

from playground.ui.traces.answer import show_answer
from playground.ui.traces.calls import show_calls
from playground.ui.traces.money import show_findings, show_money
from playground.ui.traces.sources import pick_trace, watch_recordings
from playground.ui.traces.view import CALLS, OVERVIEW, TAB

__all__ = [
    "CALLS",
    "OVERVIEW",
    "TAB",
    "pick_trace",
    "show_answer",
    "show_calls",
    "show_findings",
    "show_money",
    "watch_recordings",
]
