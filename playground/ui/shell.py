"""What surrounds every page: navigation, styles, notices and dialogs."""

from importlib.resources import files
from pathlib import Path

import streamlit as st

from playground.ui import state
from playground.ui.reconnecting import carry_over
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.scripts import script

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
