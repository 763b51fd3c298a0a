"""One dialog at a time, kept open across reruns, so that a reply finishing behind it loses no typing."""

from collections.abc import Callable
from typing import Literal, NoReturn

import streamlit as st

from playground.ui.widgets import notices

Width = Literal["small", "medium", "large"]


def open_dialog(
    title: str, draw: Callable[[], object], width: Width = "medium", drawer: bool = False
) -> None:
    """Use as a button's `on_click`. The page behind is redrawn when the dialog closes."""
    st.session_state.dialog = (title, draw, width, drawer)


def close() -> NoReturn:
    _forget()
    st.rerun()


def show_open() -> None:
    if "dialog" not in st.session_state:
        return
    opened: tuple[str, Callable[[], object], Width, bool] = st.session_state.dialog
    title, draw, width, drawer = opened

    @st.dialog(title, width=width, position="right" if drawer else "center", on_dismiss=_forget)
    def dialog() -> None:
        notices.show_pending(in_dialog=True)
        # A drawer saves each field as it is left. Other dialogs wait for a button: see keeping_work.js.
        with st.container(key=None if drawer else "unsaved-dialog"), notices.shown_here():
            draw()

    dialog()


def _forget() -> None:
    st.session_state.pop("dialog", None)
