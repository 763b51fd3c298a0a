"""One dialog at a time, kept open across reruns, so that a reply finishing behind it loses no typing."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NoReturn

import streamlit as st

from playground.ui.widgets import notices

Width = Literal["small", "medium", "large"]


def open_dialog(
    title: str, draw: Callable[[], object], width: Width = "medium", drawer: bool = False, name: str = ""
) -> None:
    """The page behind is redrawn when the dialog closes. A new session knows it by `name`, or its title."""
    st.session_state.dialog = (title, draw, width, drawer)
    st.session_state["dialog-name"] = name or title


def opener(
    title: str, draw: Callable[[], object], width: Width = "medium", drawer: bool = False
) -> Callable[[], None]:
    """A button's `on_click`. If the tab's last session ended with this dialog open, it opens at once."""
    open_it = partial(open_dialog, title, draw, width, drawer)
    if left_open() == title:
        open_it()
    return open_it


def open_name() -> str:
    return str(st.session_state.get("dialog-name", "")) if "dialog" in st.session_state else ""


def left_open() -> str:
    """In a session's first run, the name of the dialog that the browser is still showing."""
    return str(st.session_state.get("dialog-left-open", ""))


def set_left_open(name: str) -> None:
    st.session_state["dialog-left-open"] = name


def close() -> NoReturn:
    forget()
    st.rerun()


def show_open() -> None:
    if "dialog" not in st.session_state:
        return
    opened: tuple[str, Callable[[], object], Width, bool] = st.session_state.dialog
    title, draw, width, drawer = opened

    @st.dialog(title, width=width, position="right" if drawer else "center", on_dismiss=forget)
    def dialog() -> None:
        notices.show_pending(in_dialog=True)
        # A drawer saves each field as it is left. Other dialogs wait for a button: see keeping_work.js.
        with st.container(key=None if drawer else "unsaved-dialog"), notices.shown_here():
            draw()

    dialog()


def forget() -> None:
    st.session_state.pop("dialog", None)
