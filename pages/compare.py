"""Compare: which memory policy to ship, from a transcript replayed under each."""

import streamlit as st

from playground.ui import state
from playground.ui.compare.losses import show_losses
from playground.ui.compare.policies import LOSSES, pick_policies
from playground.ui.compare.probes import show_probes
from playground.ui.compare.question import pick_question
from playground.ui.compare.real_model import show_real_model
from playground.ui.compare.recommendation import show_plan
from playground.ui.compare.results import show_calls, show_policies
from playground.ui.widgets import notices

TABS = {
    "Policies": show_policies,
    LOSSES: show_losses,
    "Call by call": show_calls,
    "Probes": show_probes,
    "Real model": show_real_model,
}

st.subheader("Compare")
st.caption("Replays conversations under each change and memory policy, to find what would cut the bill.")

view = None
with notices.shown_here():
    if question := pick_question(state.chat()):
        view = show_plan(question)
if view:
    with notices.shown_here():
        pick_policies(view)
    tabs = st.tabs(list(TABS), key="compare-tab", on_change="rerun")
    for tab, show in zip(tabs, TABS.values(), strict=True):
        if tab.open:
            with tab, notices.shown_here():
                show(view)
