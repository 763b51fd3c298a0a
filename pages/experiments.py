"""Experiments: try variants of a conversation on test inputs, and see whether a change helped."""

import streamlit as st

from playground.ui import experiments, state
from playground.ui.widgets import notices

st.subheader("Experiments")
st.caption("Did a change help? Send the same test inputs to each variant, and count the replies that pass.")

draft = experiments.open_draft(state.workspace())
if draft is None:
    experiments.show_starts()
else:
    experiments.show_toolbar(draft)
    setup_tab, results_tab = experiments.tabs(draft)
    if setup_tab.open:
        with setup_tab:
            experiments.show_variants(draft)
            inputs, expectations = st.columns([1, 1], gap="large")
            with inputs:
                experiments.show_inputs(draft)
            with expectations:
                experiments.show_expectations(draft)
    else:
        with results_tab, notices.shown_here():
            experiments.show_results(draft)
