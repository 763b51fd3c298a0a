"""Spend so far. What the mock's calls would have cost is shown beside real spend, never added to it."""

import streamlit as st

from playground.core.billing import dollars
from playground.features.costs.spending import Grouping, Total, total, totals_by
from playground.store import Workspace
from playground.text.wording import counted
from playground.ui.costs.results import show_table
from playground.ui.widgets import notices
from playground.ui.widgets.text import literal

GROUPINGS: tuple[Grouping, ...] = ("conversation", "model", "purpose")


def show_spend(workspace: Workspace) -> None:
    spend = workspace.spend()
    real, mock = total(spend, live=True), total(spend, live=False)
    today, caps = workspace.spent_today(), workspace.settings().caps
    first, second, third = st.columns(3)
    with first.container(border=True, gap="xsmall"):
        _show_total("Real spend", real, "")
    with second.container(border=True, gap="xsmall"):
        st.metric("Real spend today (UTC)", literal(dollars(today)))
        cap = "No daily cap is set." if caps.per_day is None else f"The daily cap is {dollars(caps.per_day)}."
        st.caption(literal(cap))
    with third.container(border=True, gap="xsmall"):
        _show_total("Mock calls would have cost", mock, " Simulated: nothing was paid.")
    if caps.alert_per_day is not None and today and today >= caps.alert_per_day:
        notices.show(f"Today's spend has reached your alert of {dollars(caps.alert_per_day)}.", "warning")
    st.caption("These are the calls made here. What your own app spent is kept apart, in Traces.")
    if not spend:
        notices.show("No calls yet. Send a message in Chat, and its cost appears here.")
        return

    with st.container(horizontal=True):
        grouping: Grouping = st.segmented_control(
            "Group by",
            GROUPINGS,
            default="conversation",
            required=True,
            format_func=str.title,
            key="costs-grouping",
            persist_state="session",
        )
    for live, heading in ((True, "Real calls"), (False, "Mock calls (simulated)")):
        if totals := totals_by(grouping, spend, live=live):
            st.markdown(f"**{heading}**")
            rows = [
                {
                    grouping.title(): one.label or "Untitled",
                    "Calls": one.calls,
                    "Input tokens": one.usage.input,
                    "Of which cached": one.usage.cached,
                    "Output tokens": one.usage.output,
                    "Cost": one.cost,
                    "Calls with no price": one.unpriced,
                }
                for one in totals
            ]
            show_table(f"{'real' if live else 'mock'}-spend-by-{grouping}", rows, ["Cost"])
    if real.calls:
        st.caption("Each call keeps the prices of its day. Usage that a server did not report is estimated.")


def _show_total(label: str, one: Total, note: str) -> None:
    st.metric(label, literal(dollars(one.cost)))
    apart = f", of which {one.unpriced:,} left out for an unknown price" if one.unpriced else ""
    st.caption(f"{counted(one.calls, 'call')}{apart}.{note}")
