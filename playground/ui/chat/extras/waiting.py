"""A tool call that waits for the user: to confirm it, if an MCP server runs it, or to type its result."""

import json
from contextlib import suppress
from dataclasses import replace
from html import escape

import streamlit as st

from playground.core.call import Turn
from playground.core.errors import InputError
from playground.core.message import Message, ToolCall, ToolResult, check_size
from playground.engine import running
from playground.store import Chat
from playground.tools import mcp, unanswered
from playground.ui import state
from playground.ui.chat.sending import run_confirmed, send
from playground.ui.widgets import notices
from playground.ui.widgets.text import opening, plain

_ALWAYS, _DECLINE = "Allow this tool in this conversation", "Decline"


def draw_waiting(chat: Chat, turn: Turn) -> None:
    calls = unanswered(chat.conversation)
    for call in calls:
        if served := mcp.server_for(chat.workspace.id, chat.setup, call.name):
            return _draw_confirmation(chat, call, served[0])
    return _draw_form(chat, turn, calls) if calls else None


def _draw_confirmation(chat: Chat, call: ToolCall, server: mcp.Server) -> None:
    """All of the arguments are shown, as the server would get them."""
    arguments, seen = call.arguments, chat.conversation
    with suppress(ValueError, RecursionError):
        arguments = json.dumps(json.loads(arguments), ensure_ascii=False, indent=1)

    def decide(choice: str) -> None:
        if chat.conversation != seen or running(chat):  # A second click, or another tab, got there first.
            return
        if choice == _ALWAYS:
            server.allowed.add((chat.id, call.name))
        if choice != _DECLINE:
            run_confirmed(chat, call)
            return
        declined = mcp.failure(call, "The user declined this call, so it was not run.")
        chat.append(replace(declined, at=state.access().clock()), undoable=False)
        if not unanswered(chat.conversation):
            send(chat)

    with st.container(border=True, gap="xsmall"):
        st.html(
            f"<div>The model asks to run <b>{escape(call.name)}</b> on {escape(server.name)}.</div>"
            f'<div class="cp-arguments cp-mono" tabindex="0">{plain(arguments)}</div>'
        )
        with st.container(horizontal=True, gap="xsmall"):
            for choice in ("Run it", _ALWAYS, _DECLINE):
                st.button(
                    choice,
                    key=f"{choice}-{seen[-1].id}",
                    size="small",
                    on_click=notices.show_errors(decide),
                    args=(choice,),
                )


def _draw_form(chat: Chat, turn: Turn, calls: tuple[ToolCall, ...]) -> None:
    with st.form(f"results-{turn.id}"), st.container(gap="xsmall"):
        for number, call in enumerate(calls):
            st.text(f"The model called {call.name}({opening(call.arguments, 120)}) and is waiting.")
            st.text_area(
                f"Result of call {number + 1}",
                placeholder="Type what the tool returns. For an MCP tool, connect its server under Tools.",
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
                    args=(chat, turn, calls, is_error),
                )


def _answer(chat: Chat, turn: Turn, calls: tuple[ToolCall, ...], is_error: bool) -> None:
    if unanswered(chat.conversation) != calls:  # A second click, or another tab, got there first.
        return
    typed = [check_size(st.session_state[f"result-{turn.id}-{number}"]) for number in range(len(calls))]
    if not all(text.strip() for text in typed):
        raise InputError("Type a result for every call. A model expects an answer to each.")
    for call, text in zip(calls, typed, strict=True):
        result = ToolResult(call.id, text, call.name, is_error)
        chat.append(Message("tool", (result,), at=state.access().clock()), undoable=False)
    send(chat)
