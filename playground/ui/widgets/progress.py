"""A progress bar for work that may take a while."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from playground.core.job import Progress
from playground.ui.widgets.text import literal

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
