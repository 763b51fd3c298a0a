"""Errors, warnings, hints and progress. They may quote users, so they are never read as Markdown."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Literal, ParamSpec

import streamlit as st

from playground.core.errors import PlaygroundError
from playground.core.job import Progress
from playground.ui.widgets.text import literal

Level = Literal["error", "warning", "info", "success"]
Arguments = ParamSpec("Arguments")
UNEXPECTED = (
    "This part of the page failed unexpectedly. Nothing is lost, and the server's log has the details."
)

_log = logging.getLogger(__name__)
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
    """Shows a failure in place of whatever the block had left to draw. The rest of the page goes on."""
    try:
        yield
    except Exception as error:
        show(explained(error), "error")


def explained(error: Exception) -> str:
    """Only a PlaygroundError's own text is fit to show. Any other failure is ours, and is logged."""
    if isinstance(error, PlaygroundError):
        return str(error)
    _log.error("A part of the page failed", exc_info=error)
    return UNEXPECTED


def later(text: str, level: Level = "info", place: str = "notices") -> None:
    """From a callback or before a rerun: shows it once, by default at the top of the page or open dialog."""
    st.session_state.setdefault(place, []).append((text, level))


def show_errors(callback: Callable[Arguments, object]) -> Callable[Arguments, None]:
    """Wraps a widget's callback so that a failure becomes a notice."""

    def wrapped(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        try:
            callback(*args, **kwargs)
        except Exception as error:
            later(explained(error), "error")

    return wrapped


def show_pending(in_dialog: bool = False) -> None:
    if in_dialog or "dialog" not in st.session_state:
        show_left_at("notices")
    else:
        st.empty()


def show_left_at(place: str) -> None:
    # The slot is always drawn, so that what follows keeps its place and is not rebuilt.
    slot = st.empty()
    if pending := st.session_state.pop(place, None):
        slot.html("".join(as_html(text, level) for text, level in pending))


_QUIET_SECONDS, _REDRAW_SECONDS = 0.3, 0.15


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar, once the work has taken a moment. Drawing it also lets a click interrupt the work."""
    slot = st.empty()
    due = time.monotonic() + _QUIET_SECONDS

    def show(doing: str, done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            slot.progress(min(1.0, max(0.0, done)), literal(doing))
            due = time.monotonic() + _REDRAW_SECONDS

    yield show
    slot.empty()
