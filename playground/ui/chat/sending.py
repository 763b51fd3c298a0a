"""Starts turns from the page, and shows the reply while it is being written."""

import time
from collections.abc import Sequence
from dataclasses import replace
from html import escape

import streamlit as st

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import ToolCall
from playground.engine import Step, Worker, running, start, start_again
from playground.store import Chat
from playground.ui import state
from playground.ui.widgets.text import formatted

_TAIL_SECONDS = 1.0
"""A dialog's widgets wait for the tail to end, so it ends often and starts again."""


def send(chat: Chat, texts: Sequence[Step] = (None,), pause: float = 0) -> None:
    wait_until_idle(chat)
    _watch(start(chat, state.access(), texts, pause), len(texts))


def run_confirmed(chat: Chat, call: ToolCall) -> None:
    wait_until_idle(chat)
    # The page is not held for this one, so that Stop is there at once.
    st.session_state.worker = start(chat, replace(state.access(), confirmed=call), [None])


def regenerate(chat: Chat, position: int, seen: Conversation) -> None:
    wait_until_idle(chat)
    _watch(start_again(chat, state.access(), position, seen))


def _watch(worker: Worker, turns: int = 1) -> None:
    st.session_state.worker = worker
    if turns == 1 and not worker.access.live and not worker.chat.setup.mock.words_per_second:
        # The reply is about to arrive whole, so the page is drawn once, not twice.
        worker.done.wait(3)


def wait_until_idle(chat: Chat) -> None:
    """A reply that is all on screen may still be being saved, so it is given a moment."""
    if (worker := running(chat)) and not worker.done.wait(1.5):
        raise InputError("A reply is still being written. Wait for it, or press Stop.")


def latest_worker(chat: Chat) -> Worker | None:
    """The one that this tab started last, if it was for this conversation."""
    worker: Worker | None = st.session_state.get("worker")
    return worker if worker and worker.chat.id == chat.id else None


def show_live_reply(worker: Worker, revision: int) -> None:
    first_draw = [True]

    @st.fragment(run_every=0.15)
    def tail() -> None:
        slot, shown = st.empty(), _as_html(worker)
        slot.html(shown)
        if first_draw:
            # The rest of the page is still waiting to be drawn.
            first_draw.clear()
            return
        until = time.monotonic() + _TAIL_SECONDS
        while not worker.done.wait(0.06) and worker.revision == revision:
            if time.monotonic() > until:
                return
            if (now := _as_html(worker)) != shown:
                slot.html(shown := now)
        st.rerun()

    tail()


def _as_html(worker: Worker) -> str:
    status = "Stopping…" if worker.cancel.is_set() else worker.status or "writing…"
    return (
        '<div class="cp-live cp-row cp-assistant" aria-busy="true">'
        f'<div class="cp-head"><b>assistant</b><span>{escape(status)}</span></div>'
        f"{formatted(worker.text[-8000:])}</div>"
    )
