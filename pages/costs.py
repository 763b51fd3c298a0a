"""Costs: what has been spent, and what conversations like these will cost."""

import streamlit as st

from playground.ui import state
from playground.ui.costs.inputs import pick_forecast
from playground.ui.costs.results import show_forecast
from playground.ui.costs.spend import show_spend
from playground.ui.widgets import notices

st.subheader("Costs")
st.caption("What your conversations will cost at volume, what would lower it, and what you have spent.")
forecast_tab, spend_tab = st.tabs(["Forecast", "Spend so far"], key="costs-tab", on_change="rerun")

if forecast_tab.open:
    controls, results = forecast_tab.columns([2, 3], gap="large")
    with controls:
        forecast = pick_forecast(state.chat())
    with results, notices.shown_here():
        show_forecast(forecast, state.workspace().settings())

if spend_tab.open:
    with spend_tab:
        show_spend(state.workspace())
