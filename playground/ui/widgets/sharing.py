"""Saves a page's report as a file and, on a shared server, makes and revokes links to it."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

from playground.store import links
from playground.ui import state
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.downloads import download
from playground.ui.widgets.text import literal, opening

if TYPE_CHECKING:
    from playground.features.report import Report

_DOUBLE_CLICK_SECONDS = 2


def show_share_button(make: "Callable[[], Report]") -> None:
    st.button(
        "Share",
        icon=":material/share:",
        on_click=dialogs.open_dialog,
        args=("Share", lambda: draw_sharing(make)),
    )


def draw_sharing(make: "Callable[[], Report]", chat_id: str = "") -> None:
    from playground.features.report import as_html, make_link

    st.caption(
        "One HTML page with the messages, charts, requests and advice. It opens offline. "
        "Keys and passwords are masked, and personal data is not."
    )
    visit, workspace = state.visit(), state.workspace()
    with st.container(horizontal=True):
        with st.spinner("Writing the report…"):
            download("Save the report", "report.html", lambda: as_html(make()))
        may_link = visit.hosting.shared and not visit.passing
        is_asked = may_link and st.button("Make a link", icon=":material/link:")
    if is_asked and time.monotonic() - st.session_state.get("link-made", -60) > _DOUBLE_CLICK_SECONDS:
        with notices.shown_here(), st.spinner("Writing the report…"):
            make_link(workspace, make(), chat_id)
            st.session_state["link-made"] = time.monotonic()
    if may_link and (made := links.listing(workspace)):
        st.caption("Anyone who has a link can read it as it was, and continue in a copy of their own.")
        for link in made:
            _draw_link(link)


def _draw_link(link: links.Link) -> None:
    when = time.strftime("%d %b %H:%M UTC", time.gmtime(link.updated))
    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(literal(f"{opening(link.title, 40)}, {when}"))
            st.button(
                "Revoke",
                key=f"revoke-{link.token}",
                size="small",
                on_click=notices.show_errors(links.revoke),
                args=(state.workspace(), link.token),
            )
        st.code(f"{st.context.url}?share={link.token}", None, wrap_lines=True)
