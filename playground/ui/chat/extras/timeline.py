"""What is shown under a turn: its steps, what it retrieved and cited, and a tool call that waits."""

import json
from contextlib import suppress
from dataclasses import replace
from html import escape

import streamlit as st

from playground.core.call import Step, Turn
from playground.core.conversation import Conversation
from playground.core.document import Passage
from playground.core.errors import InputError
from playground.core.message import Message, ToolCall, ToolResult, check_size
from playground.core.sources import ALERT, NEUTRAL, SOURCE_COLOURS
from playground.engine import running
from playground.store import Chat
from playground.text.wording import counted, opening
from playground.tools import mcp, unanswered
from playground.ui import state
from playground.ui.chat.extras.tool_sources import launch_html, rerun_once_settled, restart_button
from playground.ui.chat.sending import run_confirmed, send
from playground.ui.widgets import notices
from playground.ui.widgets.text import plain

_COLOURS = {
    "guard": NEUTRAL,
    "retrieval": SOURCE_COLOURS["documents"],
    "call": SOURCE_COLOURS["history"],
    "tool": SOURCE_COLOURS["tools"],
}
_MOST_IN_SUMMARY = 8


def turn_html(turn: Turn) -> str:
    """Escaped HTML; empty for a turn that was one call and nothing else."""
    pieces = [_steps(turn.steps), _fired(turn.steps), _chunks(turn), _sources(turn)]
    return f'<div class="cp-turn">{"".join(pieces)}</div>' if any(pieces) else ""


def _steps(steps: tuple[Step, ...]) -> str:
    if [step.kind for step in steps] in ([], ["call"]):
        return ""
    path = " → ".join(_kind(step) for step in steps[:_MOST_IN_SUMMARY])
    more = f" → {len(steps) - _MOST_IN_SUMMARY} more" if len(steps) > _MOST_IN_SUMMARY else ""
    rows = "".join(map(_row, steps))
    return f'<details class="cp-steps"><summary>{path}{more}</summary><ol>{rows}</ol></details>'


def _kind(step: Step) -> str:
    colour, mark = (ALERT, " !") if step.alert else (_COLOURS[step.kind], "")
    purpose = f"{escape(step.label)} " if step.kind == "call" and step.label != "reply" else ""
    return f'<span class="cp-step" style="--cp-tone:{colour}">{purpose}{step.kind}{mark}</span>'


def _row(step: Step) -> str:
    took = f"{step.seconds:.1f} s" if step.seconds >= 0.1 else ""
    payload = f'<button data-action="call:{escape(step.call_id)}">Payload</button>' if step.call_id else ""
    detail = f" · {escape(step.detail)}" if step.detail else ""
    return (
        f"<li>{_kind(step)}<span><b>{escape(step.label)}</b>{detail}</span>"
        f'<span class="cp-quiet">{took}</span>{payload}</li>'
    )


def _fired(steps: tuple[Step, ...]) -> str:
    """A guard that fired is not left folded away."""
    lines = (f"Guard {step.label}. {step.detail}" for step in steps if step.kind == "guard" and step.alert)
    return "".join(notices.as_html(line, "warning") for line in dict.fromkeys(lines))


def _chunks(turn: Turn) -> str:
    passages = {passage.label: passage for passage in turn.passages}
    if not passages:
        searched = any(step.kind == "retrieval" for step in turn.steps)
        return '<div class="cp-quiet">No chunk matched, or none fitted the budget.</div>' if searched else ""
    chunks = "".join(_chunk(passage, label in turn.sources) for label, passage in passages.items())
    summary = f"{counted(len(passages), 'chunk')} retrieved"
    return f'<details class="cp-chunks"><summary>{summary}</summary>{chunks}</details>'


def _chunk(passage: Passage, cited: bool) -> str:
    standing = f"score {passage.score:.2f}" + (" · cited" if cited else "")
    return (
        f'<div class="cp-chunk" style="--cp-tone:{_COLOURS["retrieval"]}"><b>{escape(passage.label)}</b> '
        f'<span class="cp-quiet">{standing}</span>{plain(passage.text)}</div>'
    )


def _sources(turn: Turn) -> str:
    html = f'<div class="cp-sources">Sources: {escape(", ".join(turn.sources))}</div>' if turn.sources else ""
    if turn.unsent_sources:
        unsent = ", ".join(turn.unsent_sources)
        html += notices.as_html(f"Cited but never sent: {unsent}. The model may have made it up.", "warning")
    return html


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
