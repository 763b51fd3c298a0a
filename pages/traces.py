"""Traces: another app's recorded calls, what is wrong with them, and where the money went."""

import streamlit as st

from playground.ui.traces.against import show_against
from playground.ui.traces.answer import savings_above, show_answer, show_findings, show_money
from playground.ui.traces.calls import show_calls
from playground.ui.traces.sources import pick_trace, watch_recordings
from playground.ui.traces.view import CALLS, OVERVIEW, TAB
from playground.ui.widgets import notices

st.subheader("Traces")
st.caption("What your own app really sent, where the money went, and what to fix.")

with notices.shown_here():
    view = pick_trace()
    with notices.shown_here():
        show_answer(view)
    with savings_above(view):
        overview, calls, against = st.tabs([OVERVIEW, CALLS, "Before and after"], key=TAB, on_change="rerun")
        if overview.open:
            findings, money = overview.columns(2, gap="medium")
            with findings, notices.shown_here():
                show_findings(view)
            with money, notices.shown_here():
                show_money(view)
        if calls.open:
            with calls:
                show_calls(view)
        if against.open:
            with against, notices.shown_here():
                show_against(view)
watch_recordings()
