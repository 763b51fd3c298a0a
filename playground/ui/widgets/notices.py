"""Errors, warnings and hints. They may quote users and providers, so they are never read as Markdown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Literal, ParamSpec

import streamlit as st

from playground.core.errors import PlaygroundError

Level = Literal["error", "warning", "info", "success"]
Arguments = ParamSpec("Arguments")
_SIGNS = {"error": "✕", "warning": "!", "info": "i", "success": "✓"}


def as_html(text: str, level: Level = "info") -> str:
    role = "alert" if level == "error" else "status"
    return (
        f'<div class="cp-notice cp-{level}" role="{role}">'
        f'<b aria-label="{level}">{_SIGNS[level]}</b><span>{escape(text)}</span></div>'
    )


def show(text: str, level: Level = "info") -> None:
    st.html(as_html(text, level))


@contextmanager
def shown_here() -> Iterator[None]:
    """Shows a PlaygroundError in place of whatever the block had left to draw."""
    try:
        yield
    except PlaygroundError as error:
        show(str(error), "error")


def later(text: str, level: Level = "info") -> None:
    """From a callback or before a rerun: shows it once, at the top of the page or the open dialog."""
    st.session_state.setdefault("notices", []).append((text, level))


def show_errors(callback: Callable[Arguments, object]) -> Callable[Arguments, None]:
    """Wraps a widget's callback so that a PlaygroundError becomes a notice."""

    def wrapped(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        try:
            callback(*args, **kwargs)
        except PlaygroundError as error:
            later(str(error), "error")

    return wrapped


def show_pending(in_dialog: bool = False) -> None:
    # The slot is always drawn, so that what follows keeps its place and is not rebuilt.
    slot = st.empty()
    is_in_front = in_dialog or "dialog" not in st.session_state
    if is_in_front and (pending := st.session_state.pop("notices", None)):
        slot.html("".join(as_html(text, level) for text, level in pending))
