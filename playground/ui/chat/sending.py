"""Starts turns from the page, and shows the reply while it is being written."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import ToolCall
from playground.engine import Step, TurnJob, running, start, start_again
from playground.store import Chat
from playground.text.wording import counted
from playground.ui import state
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.text import formatted

_TAIL_SECONDS = 1.0
"""A dialog's widgets wait for the tail to end, so it ends often and starts again."""


def send(chat: Chat, texts: Sequence[Step] = (None,), pause: float = 0) -> None:
    wait_until_idle(chat)
    _watch(start(chat, state.access(chat.setup.model), texts, pause), len(texts))


def run_confirmed(chat: Chat, call: ToolCall) -> None:
    wait_until_idle(chat)
    # The page is not held for this one, so that Stop is there at once.
    st.session_state.worker = start(chat, replace(state.access(chat.setup.model), confirmed=call), [None])


def regenerate(chat: Chat, position: int, seen: Conversation) -> None:
    """Asks again from just before `position`, after a warning if more is at stake than one like reply."""
    if warnings := _at_stake(chat, position, seen):
        dialogs.open_dialog("Ask again?", partial(_confirm, chat, position, seen, warnings), "small")
    else:
        _ask_again(chat, position, seen)


def _at_stake(chat: Chat, position: int, seen: Conversation) -> list[str]:
    warnings = []
    end = next((at for at in range(position, len(seen)) if seen[at].role not in ("assistant", "tool")), None)
    if end is not None:
        warnings.append(f"This also removes the {counted(len(seen) - end, 'later message')}.")
    replaced = {message.call_id for message in seen[position:end]}
    calls = [call for call in chat.calls if call.id in replaced] if replaced else chat.calls[-1:]
    if not state.access(chat.setup.model).live and (real := next((c for c in calls if c.live), None)):
        warnings.append(
            f"This was sent to the real {real.model.name}, and the mock is answering now. "
            "To ask the real model again, first switch to it with the model button."
        )
    return warnings


def _confirm(chat: Chat, position: int, seen: Conversation, warnings: Sequence[str]) -> None:
    for warning in warnings:
        notices.show(warning, "warning")
    st.caption(
        "Undo brings back what is replaced. "
        "To keep both, first fork with the branching arrow on that message."
    )
    with st.container(horizontal=True):
        who = "" if state.access(chat.setup.model).live else " the mock"
        if st.button(f"Ask{who} again", type="primary"):
            _ask_again(chat, position, seen)
            dialogs.close()
        if st.button("Cancel"):
            dialogs.close()


def _ask_again(chat: Chat, position: int, seen: Conversation) -> None:
    wait_until_idle(chat)
    _watch(start_again(chat, state.access(chat.setup.model), position, seen))


def _watch(worker: TurnJob, turns: int = 1) -> None:
    st.session_state.worker = worker
    if turns == 1 and not worker.access.live and not worker.chat.setup.mock.words_per_second:
        # The reply is about to arrive whole, so the page is drawn once, not twice.
        worker.done.wait(3)


def wait_until_idle(chat: Chat) -> None:
    """A reply that is all on screen may still be being saved, so it is given a moment."""
    if (worker := running(chat)) and not worker.done.wait(1.5):
        raise InputError("A reply is still being written. Wait for it, or press Stop.")


def latest_worker(chat: Chat) -> TurnJob | None:
    """The one that this tab started last, if it was for this conversation."""
    worker: TurnJob | None = st.session_state.get("worker")
    return worker if worker and worker.chat.id == chat.id else None


def show_live_reply(worker: TurnJob, revision: int) -> None:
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


def _as_html(worker: TurnJob) -> str:
    status = "Stopping…" if worker.cancel.is_set() else worker.status or "writing…"
    return (
        '<div class="cp-live cp-row cp-assistant" aria-busy="true">'
        f'<div class="cp-head"><b>assistant</b><span>{escape(status)}</span></div>'
        f"{formatted(worker.text[-8000:])}</div>"
    )
