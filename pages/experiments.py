"""Experiments: try variants of a conversation on test inputs, and see whether a change helped."""

import streamlit as st

from playground.ui import state
from playground.ui.experiments.cases import show_inputs
from playground.ui.experiments.draft import open_draft
from playground.ui.experiments.results import show_results
from playground.ui.experiments.toolbar import show_starts, show_toolbar, tabs
from playground.ui.experiments.variants import show_variants
from playground.ui.widgets import notices

st.subheader("Experiments")
st.caption("Did a change help? Send the same test inputs to each variant, and count the replies that pass.")

draft = open_draft(state.workspace())
if draft is None:
    show_starts()
else:
    show_toolbar(draft)
    setup_tab, results_tab = tabs(draft)
    if setup_tab.open:
        with setup_tab:
            with st.container():  # What comes and goes in it then leaves the table in its place.
                show_variants(draft)
            show_inputs(draft)
    else:
        with results_tab, notices.shown_here():
            show_results(draft)
