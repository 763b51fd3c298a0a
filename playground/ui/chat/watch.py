"""Beside the list: the budget, a chart, and the payload."""

from html import escape

import streamlit as st

from playground.core.billing import dollars
from playground.core.call import Call
from playground.pricing import facts_for
from playground.ui.chat.budget import show_budget
from playground.ui.chat.charts import show_chart
from playground.ui.chat.payload import show_payload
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


def show_totals(view: ChatView) -> None:
    ledger = view.ledger
    if not ledger.turns:
        st.empty()
        return
    last, total = ledger.turns[-1], ledger.running_costs[-1]
    reply, share = last.reply, ledger.resent_share
    kind = "simulated" if not reply.live else "real" if reply.standing != "estimated" else "real, estimated"
    hosted = view.hosted.name if view.hosted and reply.model.is_local else ""
    kind = "if hosted" if hosted else kind
    figures = {
        "last turn (if hosted)" if hosted else "last turn": dollars(last.cost),
        f"so far ({kind})": dollars(total),
        "per 1,000 conversations": dollars(total and total * 1000),
        "of input was resent": "–" if share is None else f"{share:.0%}",
    }
    cells = "".join(f"<div><b>{value}</b><span>{label}</span></div>" for label, value in figures.items())
    html = f'<div class="cp-figures">{cells}</div>'
    if hosted:
        said = f"This model costs nothing. These are the prices of the same tokens on {hosted}, uncached."
        html += f'<div class="cp-quiet cp-cache-line">{escape(said)}</div>'
    elif reply.usage.input and (reply.usage.cached or (reply.prefix_break and _is_cacheable(reply))):
        broke = f" The cache missed because {reply.prefix_break}." if reply.prefix_break else ""
        line = escape(f"Cached: {reply.usage.cached:,} of {reply.usage.input:,} input tokens.{broke}")
        html += f'<div class="cp-quiet cp-cache-line">{line}</div>'
    html += "".join(notices.as_html(text, "warning") for text in (reply.warning, _spend_alert(view)) if text)
    st.html(html)


def _is_cacheable(call: Call) -> bool:
    rules = facts_for(call.model).cache
    return rules is None or call.usage.input >= rules.minimum


def _spend_alert(view: ChatView) -> str:
    workspace = view.chat.workspace
    alert = workspace.settings().caps.alert_per_day
    if alert is None or (spent := workspace.spent_today()) < alert:
        return ""
    return f"Spend alert: {dollars(spent)} of real calls today, and your alert is set at {dollars(alert)}."
