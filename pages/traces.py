"""Traces: another app's recorded calls, what is wrong with them, and where the money went."""

import streamlit as st

from playground.ui import traces
from playground.ui.widgets import notices

st.subheader("Traces")
st.caption("What your own app really sent, where the money went, and what to fix.")

with notices.shown_here():
    view = traces.pick_trace()
    with notices.shown_here():
        traces.show_answer(view)
    overview, calls = st.tabs([traces.OVERVIEW, traces.CALLS], key=traces.TAB, on_change="rerun")
    if overview.open:
        findings, money = overview.columns(2, gap="medium")
        with findings, notices.shown_here():
            traces.show_findings(view)
        with money, notices.shown_here():
            traces.show_money(view)
    if calls.open:
        with calls:
            traces.show_calls(view)
traces.watch_recordings()
