"""What surrounds every page: navigation, styles, notices and dialogs.

After a restart or minutes without a connection, a tab is carried over into a new session. That has no
callbacks until the page has been drawn once, so it would otherwise ignore the first action.
"""

from datetime import timedelta
from importlib.resources import files
from pathlib import Path

import streamlit as st

from playground.ui import state
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.scripts import script

REDRAW_EVERY = timedelta(days=1)

_NOTE, _HAD_ACCESS = "tab-note", "access"
_BACK_ON_THE_MOCK = (
    "This tab lost its connection to the app, so it is back on the mock, and typed keys are forgotten. "
    "Press the model button to switch to a real model again."
)


def carry_over() -> None:
    """Call it before the page. A hidden field holds a note, which the browser hands to a new session."""
    is_new = _NOTE not in st.session_state
    if not is_new:
        st.session_state[_NOTE] = f"{_HAD_ACCESS if state.has_own_access() else ''}|{dialogs.open_name()}"
    with st.container(key="hidden-tab-note"):
        note = st.text_input("Note for the next session", key=_NOTE)
        # On reconnecting, the browser asks for the page again only if the page has a timer.
        st.fragment(lambda: None, run_every=REDRAW_EVERY)()
    access, _, dialog = note.partition("|") if is_new else ("", "", "")
    dialogs.set_left_open(dialog)
    if access == _HAD_ACCESS:
        notices.later(_BACK_ON_THE_MOCK, "warning")


PAGES = {
    "chat": ":material/forum:",
    "lessons": ":material/school:",
    "inspect": ":material/manage_search:",
    "experiments": ":material/science:",
    "traces": ":material/receipt_long:",
    "compare": ":material/compare_arrows:",
    "costs": ":material/payments:",
    "settings": ":material/settings:",
}
_STYLES = "".join(
    sheet.read_text(encoding="utf-8")
    for sheet in sorted(files("playground.ui").joinpath("styles").iterdir(), key=lambda sheet: sheet.name)
)


def run(folder: Path) -> None:
    st.set_page_config("Context Playground", "💬", layout="wide")
    pages = [
        st.Page(folder / f"{name}.py", title=name.title(), icon=icon, url_path=name, default=name == "chat")
        for name, icon in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    st.html(f"<style>{_STYLES}</style>")
    st.html('<div class="cp-name">Context Playground</div>')
    with notices.shown_here():
        state.keep_to_the_mock(False)
        carry_over()
        if state.continue_shared() and page.title != pages[0].title:
            st.switch_page(pages[0])
        state.keep_in_address()
        notices.show_pending()
        visit = state.visit()
        if visit.passing:
            notices.show(visit.where_data_lives(), "warning")
        page.run()
    with st.container(key="hidden-scripts"):
        for name in ("keeping_place", "keeping_work"):
            script(name)(key=name)
    dialogs.show_open()
