"""A tool call that waits for the user: to confirm it, to restart its MCP server, or to type its result."""

import json
from contextlib import suppress
from dataclasses import replace
from html import escape

import streamlit as st

from playground.core.call import Turn
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message, ToolCall, ToolResult, check_size
from playground.engine import running
from playground.store import Chat
from playground.tools import mcp, unanswered
from playground.ui import state
from playground.ui.chat.extras.servers import launch_html, rerun_once_settled, restart_button
from playground.ui.chat.sending import run_confirmed, send
from playground.ui.widgets import notices
from playground.ui.widgets.text import opening, plain

_ALWAYS, _DECLINE = "Allow this tool in this conversation", "Decline"


def draw_waiting(chat: Chat, turn: Turn) -> None:
    calls = unanswered(chat.conversation)
    for call in calls:
        if served := mcp.server_for(chat.workspace.id, chat.setup, call.name):
            server, _ = served
            draw = _draw_confirmation if server.is_ready else _draw_stopped
            with st.container(border=True, gap="xsmall"):
                draw(chat, call, server)
            return
    if calls:
        _draw_form(chat, turn, calls)


def _draw_stopped(chat: Chat, call: ToolCall, server: mcp.Server) -> None:
    if not server.problem:
        st.text(f"The call to {call.name} waits for {server.name}, which is starting…")
        rerun_once_settled(server)
        return
    said = f"The model called {call.name}, but its MCP server, {server.name}, has stopped. {server.problem}"
    st.html(
        f'<div class="cp-stopped" tabindex="0">{notices.as_html(said, "error")}{launch_html(server)}</div>'
    )
    with st.container(horizontal=True, gap="xsmall"):
        restart_button(chat, server, "waiting-restart")
        st.button(
            "Tell the model",
            key=f"tell-the-model-{chat.conversation[-1].id}",
            size="small",
            on_click=notices.show_errors(_fail),
            args=(chat, chat.conversation, call, "The MCP server has stopped, so this call was not run."),
        )


def _is_stale(chat: Chat, seen: Conversation) -> bool:
    """Whether a second click, or another tab, got there first."""
    return chat.conversation != seen or running(chat) is not None


def _fail(chat: Chat, seen: Conversation, call: ToolCall, why: str) -> None:
    if _is_stale(chat, seen):
        return
    chat.append(replace(mcp.failure(call, why), at=state.access().clock()), undoable=False)
    if not unanswered(chat.conversation):
        send(chat)


def _draw_confirmation(chat: Chat, call: ToolCall, server: mcp.Server) -> None:
    """All of the arguments are shown, as the server would get them."""
    arguments, seen = call.arguments, chat.conversation
    with suppress(ValueError, RecursionError):
        arguments = json.dumps(json.loads(arguments), ensure_ascii=False, indent=1)

    def decide(choice: str) -> None:
        if choice == _DECLINE:
            _fail(chat, seen, call, "The user declined this call, so it was not run.")
        elif not _is_stale(chat, seen):
            if choice == _ALWAYS:
                server.allowed.add((chat.id, call.name))
            run_confirmed(chat, call)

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
                placeholder="Type what the tool returns.",
                label_visibility="collapsed",
                key=f"result-{turn.id}-{number}",
                height=68,
            )
        st.caption("If an MCP server should run this, it is not connected. Connect it under Tools.")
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
