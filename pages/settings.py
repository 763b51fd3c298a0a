"""Settings: spend limits and savings, a model's figures, keys and addresses, and the user's data."""

import streamlit as st

from playground.ui import state
from playground.ui.settings.connections import show_connections
from playground.ui.settings.data import show_data
from playground.ui.settings.models import show_model_facts
from playground.ui.settings.spending import show_spending

st.subheader("Settings")
st.caption("These hold for all your conversations, and are saved as you change them.")
spending, models, connections, data = st.tabs(
    ["Spending", "Model prices", "Connections", "Your data"], key="settings-tab", on_change="rerun"
)
workspace, model = state.workspace(), state.chat().setup.model

if spending.open:
    with spending:
        show_spending(workspace)
if models.open:
    with models:
        show_model_facts(workspace, model)
if connections.open:
    with connections:
        show_connections(workspace, model)
if data.open:
    with data:
        show_data(workspace)
