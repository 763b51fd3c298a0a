"""One line of figures for the conversation so far, and what needs attention in its latest call."""

from html import escape

import streamlit as st

from playground.core.billing import dollars
from playground.features.chat.turn_table import resent_share
from playground.ui.chat.view import ChatView
from playground.ui.widgets import notices


def show_totals(view: ChatView) -> None:
    if not view.billed:
        st.empty()
        return
    last = view.billed[-1]
    reply, share = last.reply, resent_share(view.calls)
    kind = "simulated" if not reply.live else "real" if reply.standing != "estimated" else "real, estimated"
    figures = {
        "last turn": dollars(last.cost),
        f"so far ({kind})": dollars(last.total),
        "per 1,000 conversations": dollars(last.total and last.total * 1000),
        "of input was resent": "–" if share is None else f"{share:.0%}",
    }
    cells = "".join(f"<div><b>{value}</b><span>{label}</span></div>" for label, value in figures.items())
    html = f'<div class="cp-figures">{cells}</div>'
    if reply.usage.input and (reply.usage.cached or reply.prefix_break):
        broke = f" Prefix broken: {reply.prefix_break}." if reply.prefix_break else ""
        line = escape(f"Cached: {reply.usage.cached:,} of {reply.usage.input:,} input tokens.{broke}")
        html += f'<div class="cp-quiet cp-cache-line">{line}</div>'
    html += "".join(notices.as_html(text, "warning") for text in (reply.warning, _spend_alert(view)) if text)
    st.html(html)


def _spend_alert(view: ChatView) -> str:
    workspace = view.chat.workspace
    alert = workspace.settings().caps.alert_per_day
    if alert is None or (spent := workspace.spent_today()) < alert:
        return ""
    return f"Spend alert: {dollars(spent)} of real calls today, and your alert is set at {dollars(alert)}."
