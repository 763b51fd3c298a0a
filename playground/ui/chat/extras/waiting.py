"""The form in which the user plays a tool, when the model has called one that has no fixed result."""

from collections.abc import Callable

import streamlit as st

from playground.core.call import Turn
from playground.core.errors import InputError
from playground.core.message import Message, ToolCall, ToolResult, check_size
from playground.store import Chat
from playground.tools import unanswered
from playground.ui import state
from playground.ui.widgets import notices
from playground.ui.widgets.text import opening


def draw_waiting(chat: Chat, turn: Turn, send: Callable[[], object]) -> None:
    """Appends what is typed as tool messages, and then calls `send`."""
    calls = unanswered(chat.conversation)
    if not calls:
        return
    with st.form(f"results-{turn.id}"), st.container(gap="xsmall"):
        for number, call in enumerate(calls):
            st.text(f"The model called {call.name}({opening(call.arguments, 120)}) and is waiting.")
            st.text_area(
                f"Result of call {number + 1}",
                placeholder="Type what the tool returns",
                label_visibility="collapsed",
                key=f"result-{turn.id}-{number}",
                height=68,
            )
        with st.container(horizontal=True):
            for label, is_error in (("Send result", False), ("Send as an error", True)):
                st.form_submit_button(
                    label,
                    type="secondary" if is_error else "primary",
                    on_click=notices.show_errors(_answer),
                    args=(chat, turn, calls, is_error, send),
                )


def _answer(
    chat: Chat, turn: Turn, calls: tuple[ToolCall, ...], is_error: bool, send: Callable[[], object]
) -> None:
    if unanswered(chat.conversation) != calls:  # A second click, or another tab, got there first.
        return
    typed = [check_size(st.session_state[f"result-{turn.id}-{number}"]) for number in range(len(calls))]
    if not all(text.strip() for text in typed):
        raise InputError("Type a result for every call. A model expects an answer to each.")
    for call, text in zip(calls, typed, strict=True):
        result = ToolResult(call.id, text, call.name, is_error)
        chat.append(Message("tool", (result,), at=state.access().clock()), undoable=False)
    send()
