"""Beside the list: the budget, a chart, and the payload."""

import streamlit as st

from playground.ui.chat.budget import show_budget
from playground.ui.chat.charts import show_chart
from playground.ui.chat.payload import show_payload
from playground.ui.chat.totals import show_totals
from playground.ui.chat.view import ChatView
from playground.ui.widgets import notices


def show_watch(view: ChatView, protocols: bool = False) -> None:
    with st.container(key="watch", gap="xsmall"):
        with notices.shown_here():
            if view.problem:
                notices.show(view.problem, "error")
            else:
                show_budget(view)
        with notices.shown_here():
            show_totals(view)
        with notices.shown_here():
            show_chart(view)
        with notices.shown_here():
            show_payload(view, protocols)
