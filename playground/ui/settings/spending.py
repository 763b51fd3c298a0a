"""The alert and the caps, and two ways to spend less."""

import streamlit as st

from playground.core.billing import dollars
from playground.core.settings import Routing, Settings
from playground.engine import LentKey
from playground.store import Workspace
from playground.ui import state
from playground.ui.settings.fields import count_field, dollars_field, saver
from playground.ui.widgets import notices
from playground.ui.widgets.choices import bound
from playground.ui.widgets.model_picker import pick_model
from playground.ui.widgets.text import literal

_CAPS = {"alert_per_day": "Daily alert", "per_day": "Daily cap", "per_conversation": "Cap per conversation"}


def show_spending(workspace: Workspace) -> None:
    settings = workspace.settings()
    left, right = st.columns(2, gap="large")
    with left:
        _show_caps(workspace, settings)
    with right:
        _show_savings(workspace, settings)


def _show_caps(workspace: Workspace, settings: Settings) -> None:
    st.markdown("#### Limits")
    today, caps = workspace.spent_today(), settings.caps
    st.metric("Real spend today (UTC)", literal(dollars(today)))
    for column, (name, label) in zip(st.columns(3), _CAPS.items(), strict=True):
        with column:
            dollars_field(label, name, getattr(caps, name), saver(workspace, f"caps.{name}"), "None")
    st.caption("The alert only warns. A real call that could pass a cap is not sent. The mock never counts.")
    if caps.per_day is not None and today >= caps.per_day:
        notices.show("The daily cap is reached. Raise it, or use the mock until midnight UTC.", "warning")
    elif caps.alert_per_day is not None and today and today >= caps.alert_per_day:
        notices.show(f"Today's spend has reached your alert of {dollars(caps.alert_per_day)}.", "warning")
    if lent := state.access().lent:
        notices.show(_describe_loan(lent))


def _describe_loan(lent: LentKey) -> str:
    loan = lent.loan
    limits = (
        loan.per_visitor is not None and f"{dollars(loan.per_visitor)} for you",
        loan.overall is not None and f"{dollars(loan.overall)} for all visitors together",
        loan.calls_per_minute is not None and f"{loan.calls_per_minute:,} calls a minute",
    )
    listed = ", ".join(limit for limit in limits if limit) or "none"
    return f"This server lends its key for {', '.join(lent.models)}. Its own limits: {listed}."


def _show_savings(workspace: Workspace, settings: Settings) -> None:
    st.markdown("#### Savings")
    st.toggle(
        "Response cache",
        **bound("response-cache", settings.response_cache, saver(workspace, "response_cache")),
    )
    st.caption("A request that repeats an earlier one exactly gets the stored answer, marked, at no cost.")
    routing, save = settings.routing, saver(workspace, "routing")
    words = routing.max_words if routing else Routing("").max_words
    pick_model(
        "Route short, simple turns to",
        "routing-model",
        routing.model if routing else "",
        lambda model: save(Routing(model, words) if model else None),
        blank="No other model",
    )
    if routing:
        count_field(
            "Most words in a routed message",
            "routing-words",
            words,
            lambda most: save(Routing(routing.model, most) if most else Routing(routing.model)),
            (1, 1000),
        )
    st.caption("A message that asks for code, writing or reasoning is never routed. Chat shows the reason.")
