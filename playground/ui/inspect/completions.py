"""The same messages for a base model and for an instruct model: continuing against answering."""

from collections.abc import Sequence

import streamlit as st

from playground.core.call import Call
from playground.core.message import Message
from playground.core.model import SMALL_BASE_MODEL, SMALL_MODEL, Model
from playground.engine import COMPLETION_TOKENS, complete, local_address
from playground.engine.completions import complete_locally
from playground.store import Chat
from playground.ui import state
from playground.ui.inspect import panes
from playground.ui.inspect.pickers import own_template
from playground.ui.inspect.view import InspectView, view_of
from playground.ui.widgets import notices
from playground.ui.widgets.model_picker import is_offered, make_ready
from playground.ui.widgets.text import literal

_TAIL = 500


def show_completions(chat: Chat, view: InspectView) -> None:
    st.caption(
        "A model only ever continues text. A template's last marker is what makes that an answer. "
        f"Each side writes up to {COMPLETION_TOKENS} tokens."
    )
    has_server = Model.parse(chat.setup.model).provider in ("ollama", "compatible")
    if is_offered() and not st.toggle("Use a server of your own", has_server, key="inspect_own_server"):
        show_base_and_instruct(chat, view.messages)
    else:
        _show_own_server(chat, view)


def show_base_and_instruct(chat: Chat, messages: Sequence[Message]) -> None:
    """The two built-in models. The base model gets the bare text, and the other its own template."""
    base, instruct = models = Model.parse(SMALL_BASE_MODEL), Model.parse(SMALL_MODEL)
    if not all(map(make_ready, models)):
        return
    access, asked = state.access(), _as_asked(messages)
    sides = {
        base: ("The base model, given the bare text", view_of("base", asked)),
        instruct: ("The instruct model, given its template", view_of(own_template(instruct), asked)),
    }
    if any(panes.is_refused(side) for _, side in sides.values()):
        return
    replies: dict[tuple[str, ...], Call] = st.session_state.setdefault("inspect_completions", {})
    if st.button("Send both", type="primary", icon=":material/send:"):
        replies.clear()
        with notices.shown_here(), st.spinner("Both models are writing"):
            for model, (_, side) in sides.items():
                replies[model.name, side.prompt.text] = complete_locally(
                    chat, access, model, side.prompt.text
                )
    for column, (model, (title, side)) in zip(st.columns(2), sides.items(), strict=True):
        with column:
            _show_side(title, side, replies.get((model.name, side.prompt.text)))


def _as_asked(messages: Sequence[Message]) -> list[Message]:
    asked = list(messages)
    while len(asked) > 1 and asked[-1].role == "assistant":
        asked.pop()
    return asked


def _show_own_server(chat: Chat, view: InspectView) -> None:
    """One model gets both texts, at its completions endpoint."""
    if view.template.name == "base":
        notices.show("Choose a chat template above, to compare with the bare text.")
        return
    messages = _as_asked(view.messages)
    sides = {
        "Without a template": view_of("base", messages),
        f"With {view.template.label}": view_of(view.template, messages, view.tools),
    }
    if any(map(panes.is_refused, sides.values())):
        return

    own, access = Model.parse(chat.setup.model), state.access(chat.setup.model)
    usual = view.template.name if view.template.served and not own.is_local else local_address(chat, access)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        address = st.text_input("Server", usual, key=f"inspect_server:{usual}", persist_state="session")
        served = own.name if own.provider in ("ollama", "compatible") else ""
        name = st.text_input(
            "Model there",
            served,
            placeholder="llama.cpp needs no name",
            key="inspect_served",
            persist_state="session",
        )
        send = st.button("Send both", type="primary", icon=":material/send:")

    replies: dict[tuple[str, ...], Call] = st.session_state.setdefault("inspect_completions", {})
    if send:
        replies.clear()
        with notices.shown_here(), st.spinner("Waiting for the server"):
            for side in sides.values():
                replies[address, name, side.prompt.text] = complete(
                    chat, access, address, name, side.prompt.text
                )
    for column, (title, side) in zip(st.columns(2), sides.items(), strict=True):
        with column:
            _show_side(title, side, replies.get((address, name, side.prompt.text)))


def _show_side(title: str, side: InspectView, call: Call | None) -> None:
    st.markdown(f"**{literal(title)}**")
    length = len(side.prompt.text)
    html = panes.prompt_html(side.prompt, (max(0, length - _TAIL), length), None)
    if length > _TAIL:
        html = f"… {html}"
    written = call.reply.text if call and call.reply else ""
    st.html(panes.pane(html + panes.marked(written, (0, len(written)), [(0, len(written))]), "cp-completion"))
    if call:
        what = (
            "The model wrote the highlighted text."
            if written.strip()
            else "The model ended the text at once."
        )
        st.caption(f"{what} {call.usage.input:,} tokens in, {call.usage.output:,} out ({call.standing}).")
