"""Compare: which memory policy to ship, from a transcript replayed under each."""

import streamlit as st

from playground.ui import compare, state
from playground.ui.widgets import notices

TABS = {
    "Cost and recall": compare.show_cost_and_recall,
    "Turn by turn": compare.show_turns,
    "Survival map": compare.show_survival_map,
    "Break-even": compare.show_break_even,
    "Probes": compare.show_probes,
    "Real model": compare.show_real_model,
}

st.subheader("Compare")
st.caption(
    "Replays a conversation under each memory policy, to find the cheapest that still sends its facts."
)

if question := compare.pick_question(state.chat()):
    view = compare.show_recommendation(question)
    compare.pick_policies(view)
    tabs = st.tabs(list(TABS), key="compare-tab", on_change="rerun")
    for tab, show in zip(tabs, TABS.values(), strict=True):
        if tab.open:
            with tab, notices.shown_here():
                show(view)
