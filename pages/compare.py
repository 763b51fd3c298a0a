"""Compare: which memory policy to ship, from a transcript replayed under each."""

import streamlit as st

from playground.ui import compare, state
from playground.ui.widgets import notices

TABS = {
    "Policies": compare.show_policies,
    compare.LOSSES: compare.show_losses,
    "Call by call": compare.show_calls,
    "Probes": compare.show_probes,
    "Real model": compare.show_real_model,
}

st.subheader("Compare")
st.caption("Replays conversations under each memory policy, to find the cheapest that sends what they need.")

question = None
with notices.shown_here():
    question = compare.pick_question(state.chat())
if question:
    view = compare.show_recommendation(question)
    with notices.shown_here():
        compare.pick_policies(view)
    tabs = st.tabs(list(TABS), key="compare-tab", on_change="rerun")
    for tab, show in zip(tabs, TABS.values(), strict=True):
        if tab.open:
            with tab, notices.shown_here():
                show(view)
