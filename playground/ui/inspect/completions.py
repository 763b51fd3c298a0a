"""Sends the same messages to a local model with and without a template: answering against continuing."""

import streamlit as st

from playground.core.call import Call
from playground.core.model import Model
from playground.engine import COMPLETION_TOKENS, complete, local_address
from playground.store import Chat
from playground.ui import state
from playground.ui.inspect import markup, panes
from playground.ui.inspect.view import InspectView, view_of
from playground.ui.widgets import notices
from playground.ui.widgets.text import literal

_TAIL = 500


def show_completions(chat: Chat, view: InspectView) -> None:
    st.caption(
        "A model only ever continues text. A template's last marker is what makes that an answer. "
        "This sends both texts to a local server's completions endpoint, "
        f"for {COMPLETION_TOKENS} tokens each."
    )
    if view.template.name == "base":
        notices.show("Choose a chat template above, to compare with the bare text.")
        return
    messages = list(view.messages)
    while len(messages) > 1 and messages[-1].role == "assistant":
        messages.pop()
    sides = {
        "Without a template": view_of("base", messages),
        f"With {view.template.label}": view_of(view.template, messages, view.tools),
    }
    if any(map(panes.is_refused, sides.values())):
        return

    own, access = Model.parse(chat.setup.model), state.access(chat.setup.model)
    usual = view.template.name if view.template.served else local_address(chat, access)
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
    html = markup.prompt_html(side.prompt, (max(0, length - _TAIL), length), None)
    if length > _TAIL:
        html = f"… {html}"
    written = call.reply.text if call and call.reply else ""
    st.html(
        markup.pane(html + markup.marked(written, (0, len(written)), [(0, len(written))]), "cp-completion")
    )
    if call:
        what = (
            "The model wrote the highlighted text."
            if written.strip()
            else "The model ended the text at once."
        )
        st.caption(f"{what} {call.usage.input:,} tokens in, {call.usage.output:,} out ({call.standing}).")
