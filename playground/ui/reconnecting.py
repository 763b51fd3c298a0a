"""Carries a tab over into a new session, after a restart of the server or minutes without a connection.

A new session has no callbacks until the page has been drawn once, so it would ignore the first action.
"""

from datetime import timedelta

import streamlit as st

from playground.ui import state
from playground.ui.widgets import dialogs, notices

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
