"""Why did it say that? A reply's tokens shaded by probability, and what makes some of its words likely."""

import re
from collections.abc import Iterator
from functools import partial
from html import escape

import streamlit as st

from playground.analysis import editing
from playground.analysis.explaining import Explanation, percent, span_of
from playground.analysis.numbering import of_call
from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.events import ReplyToken
from playground.engine import Access
from playground.engine.completions import can_be_measured, llama_server
from playground.local.files import BUILT_IN
from playground.store import Chat, check_unchanged
from playground.ui import state
from playground.ui.chat.sending import regenerate, wait_until_idle
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.explanation import show_explanation
from playground.ui.widgets.scripts import clickable

_CHARACTERS_SHOWN = 4000
_JOB, _SWITCH_OFF = "why-job", "why-switch-off"
_WORD = re.compile(r"[^\W\u3040-\u9fff]+(?:[-.,:'’][^\W\u3040-\u9fff]+)*")
"""Chinese and Japanese have no spaces, so there a token is picked as it is."""


def open_why(chat: Chat, message_id: str) -> None:
    seen = chat.conversation
    at = seen.position(message_id)
    call = None if at is None else chat.workspace.call(seen[at].call_id)
    if at is None or call is None:
        raise InputError("That reply is no longer in the list. It may have been deleted in another tab.")
    _forget()
    title = "Why did it say that?" if can_be_measured(call) else "Probabilities"
    dialogs.open_dialog(title, partial(_draw, chat, seen, at, call), "large")


def _forget() -> None:
    if job := st.session_state.pop(_JOB, None):
        job.cancel.set()


def _draw(chat: Chat, seen: Conversation, at: int, call: Call) -> None:
    if positions := st.session_state.pop(_SWITCH_OFF, None):
        _ask_without(chat, seen, at, positions)
    reply, job = seen[at].text, st.session_state.get(_JOB)

    def explain(span: tuple[int, int]) -> None:
        _forget()
        server = llama_server(chat, _access_for(call), call.model)
        body = chat.workspace.body(call.id)
        st.session_state[_JOB] = Explanation(server, call.model, body, reply, span).start()

    def pick(action: str) -> None:
        if can_be_measured(call):
            start, stop = map(int, action.removeprefix("word:").split(","))
            explain((start, stop))

    shading = (
        "The stronger its colour, the less likely a token was. Point at one for the alternatives. "
        if call.tokens
        else ""
    )
    if not can_be_measured(call):
        st.caption(f"{shading}Only the small model or a llama.cpp server can be asked why it said them.")
        clickable(_reply_html(reply, call.tokens, None), "why-reply", pick)
        return
    st.caption(f"**Press a word** to measure what made it likely. {shading}")
    clickable(_reply_html(reply, call.tokens, job.span if job else None), "why-reply", pick)
    if job:
        numbering = of_call(job.messages, chat, call)
        show_explanation(job, numbering, partial(st.session_state.__setitem__, _SWITCH_OFF))
    st.text_input(
        "Or type several of its words",
        key=f"why-words-{call.id}",
        on_change=notices.show_errors(
            lambda: explain(span_of(st.session_state[f"why-words-{call.id}"], reply))
        ),
    )


def _access_for(call: Call) -> Access:
    access = state.access(str(call.model))
    if not access.live and call.model.name not in BUILT_IN:
        raise InputError(f"{call.model} is not switched on. Choose it under the model button first.")
    return access


def _ask_without(chat: Chat, seen: Conversation, at: int, positions: list[int]) -> None:
    def switch_off(conversation: Conversation) -> Conversation:
        check_unchanged(conversation, seen)
        for position in positions:
            conversation = editing.set_flag(conversation, seen[position].id, "enabled", False)
        return conversation

    wait_until_idle(chat)
    chat.change(switch_off)
    dialogs.forget()
    regenerate(chat, at, chat.conversation)  # It may open a dialog of its own.
    st.rerun()


def _reply_html(reply: str, tokens: tuple[ReplyToken, ...], picked: tuple[int, int] | None) -> str:
    words, drawn = [found.span() for found in _WORD.finditer(reply[:_CHARACTERS_SHOWN])], []
    for start, stop, token in _pieces(reply[:_CHARACTERS_SHOWN], tokens):
        first, last = next(((a, b) for a, b in words if a < stop and start < b), (start, stop))
        shade = round(60 * (1 - token.probability)) if token else 0
        kind = " cp-picked" if picked and picked[0] < stop and start < picked[1] else ""
        drawn.append(
            f'<button class="cp-scored{kind}" style="--cp-shade:{shade}%" data-action="word:{first},{last}">'
            f"{escape(reply[start:stop])}{_alternatives_html(token) if token else ''}</button>"
            + "<br>"
            * reply.count("\n", start, stop)
        )
    more = "…" if len(reply) > _CHARACTERS_SHOWN else ""
    return f'<div class="cp-why{" cp-shaded" if tokens else ""}"><div>{"".join(drawn)}{more}</div></div>'


def _pieces(reply: str, tokens: tuple[ReplyToken, ...]) -> Iterator[tuple[int, int, ReplyToken | None]]:
    """Where each token stands. Text that no token spells, such as a split character, comes as words."""

    def plain(start: int, stop: int) -> Iterator[tuple[int, int, None]]:
        return ((*found.span(), None) for found in re.compile(r"\s*\S+|\s+").finditer(reply, start, stop))

    reached = 0
    for token in tokens:
        if token.text and (start := reply.find(token.text, reached, reached + len(token.text) + 8)) >= 0:
            yield from plain(reached, start)
            yield start, (reached := start + len(token.text)), token
    yield from plain(reached, len(reply))


def _alternatives_html(token: ReplyToken) -> str:
    def one(text: str, probability: float) -> str:
        shown = text.replace("\n", "↵").replace(" ", "·") or "(the end)"
        return f"<span><code>{escape(shown)}</code> {percent(probability)}</span>"

    others = "".join(one(*each) for each in token.alternatives if each[0] != token.text)
    said = one(token.text, token.probability)
    return f'<span class="cp-alternatives"><b>{said}</b>{f"Instead: {others}" if others else ""}</span>'
