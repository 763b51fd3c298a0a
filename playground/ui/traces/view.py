"""A log that is open, and what has been worked out from it. Both are kept, so that a click redoes nothing."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import streamlit as st

from playground.analysis.assumptions import Assumptions
from playground.analysis.finding import Finding
from playground.core.job import Progress
from playground.core.message import new_id
from playground.features.traces.analysis import Analysis, analyse
from playground.features.traces.findings import findings_in
from playground.transcripts import Imported

if TYPE_CHECKING:
    from playground.savings.plan import SavingsPlan

TAB, OVERVIEW, CALLS = "traces-tab", "Findings and costs", "Call by call"


@dataclass(eq=False)
class OpenLog:
    name: str
    imported: Imported
    id: str = field(default_factory=new_id)
    """A recording keeps its id as it grows."""
    model: str = ""
    """Prices the calls whose own model has no price."""
    plans: "WeakKeyDictionary[Analysis, SavingsPlan]" = field(default_factory=WeakKeyDictionary)
    """Those that the page has shown, for its report."""
    _version: Assumptions | None = None
    _views: dict[int, "TraceView"] = field(default_factory=dict)

    def view(self, conversation: int, assumptions: Assumptions, progress: Progress) -> "TraceView":
        """Of one conversation, or of all for 0."""
        if (version := replace(assumptions, stand_in=self.model)) != self._version:
            self._views, self._version = {}, version
        views = self._views
        if conversation not in views:
            if conversation:
                analysis = self.view(0, assumptions, progress).analysis.only(conversation)
            else:
                analysis = analyse(self.imported, version, progress)
            views[conversation] = TraceView(self, analysis, findings_in(analysis, progress))
        return views[conversation]


@dataclass(frozen=True, slots=True)
class TraceView:
    log: OpenLog
    analysis: Analysis
    findings: list[Finding]

    def key(self, name: str) -> str:
        """For a choice that belongs to this log."""
        return f"traces-{name}-{self.log.id}"

    def pick_call(self, number: int) -> None:
        st.session_state[self.key("picked")] = number

    def go_to_call(self, number: int) -> None:
        self.pick_call(number)
        st.session_state[TAB] = CALLS
