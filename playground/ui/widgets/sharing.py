"""Saves a page's report as a file and, on a shared server, makes and revokes links to it."""

import time
from collections.abc import Callable
from functools import cache, partial
from html import escape
from typing import TYPE_CHECKING

import streamlit as st

from playground.store import Chat, Workspace, check_unchanged, links
from playground.text.wording import opening
from playground.ui import state
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.downloads import download
from playground.ui.widgets.text import literal

if TYPE_CHECKING:
    from playground.analysis.report.masking import Masker
    from playground.analysis.report.report import Report

_DOUBLE_CLICK_SECONDS = 2


class Sharing:
    """A page's report. It is written once for as long as its dialog is open."""

    def __init__(self, make: "Callable[[], Report]", chat: Chat | None = None) -> None:
        """`chat` is the stored conversation that the report is about, if it is about one."""
        self.report, self.written = cache(make), cache(self._write)
        self._chat, self._seen = chat, chat.conversation if chat else None

    def _write(self, personal_data: bool) -> "tuple[str, Masker]":
        from playground.analysis.report.masking import Masker
        from playground.analysis.report.page import as_html

        masker = Masker(personal_data)
        return as_html(self.report(), masker), masker

    def make_link(self, workspace: Workspace, personal_data: bool) -> None:
        from playground.analysis.report.links import make_link

        if self._chat:  # Another tab may have erased some of what the report holds.
            check_unchanged(self._chat.conversation, self._seen)
        make_link(workspace, self.report(), self._chat.id if self._chat else "", personal_data)


def show_share_button(make: "Callable[[], Report]", chat: Chat | None = None) -> None:
    st.button(
        "Share",
        icon=":material/share:",
        on_click=dialogs.open_dialog,
        args=("Share", partial(draw_sharing, Sharing(make, chat))),
    )


def draw_sharing(sharing: Sharing) -> None:
    st.caption("One HTML page with the messages, charts, requests and advice. It opens offline.")
    personal_data = st.checkbox(
        "Mask personal data",
        value=True,
        key="share-masks-personal-data",
        help="E-mail addresses, and phone, card, bank account, national id and IP numbers. "
        "Keys and passwords are always masked.",
    )
    with st.container(), st.spinner("Writing the report…"):
        page, masker = sharing.written(personal_data)
    rows = "".join(f"<li>{escape(line)}</li>" for line in masker.masked())
    st.html(f'<b>Masked</b><ul style="margin:0">{rows}</ul>' if rows else "<b>Nothing was masked.</b>")
    st.caption(masker.limits)
    visit, workspace = state.visit(), state.workspace()
    with st.container(horizontal=True):
        download("Save the report", "report.html", lambda: page)
        may_link = visit.hosting.shared and not visit.passing
        is_asked = may_link and st.button("Make a link", icon=":material/link:")
    if is_asked and time.monotonic() - st.session_state.get("link-made", -60) > _DOUBLE_CLICK_SECONDS:
        with notices.shown_here(), st.spinner("Writing the report…"):
            sharing.make_link(workspace, personal_data)
            st.session_state["link-made"] = time.monotonic()
    if may_link and (made := links.listing(workspace)):
        st.caption("Anyone who has a link can read it as it was, and continue in a copy of their own.")
        for link in made:
            _draw_link(link)


def _revoke(workspace: Workspace, token: str) -> None:
    if on_disk := links.revoke(workspace, token):
        notices.later(f"The link is revoked. {on_disk}", "warning")


def _draw_link(link: links.Link) -> None:
    when = time.strftime("%d %b %H:%M UTC", time.gmtime(link.updated))
    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(literal(f"{opening(link.title, 40)}, {when}"))
            st.button(
                "Revoke",
                key=f"revoke-{link.token}",
                size="small",
                on_click=notices.show_errors(_revoke),
                args=(state.workspace(), link.token),
            )
        st.code(f"{st.context.url}?share={link.token}", None, wrap_lines=True)
