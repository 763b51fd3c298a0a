"""What an empty conversation shows: the one idea, and examples that play themselves."""

from dataclasses import replace

import streamlit as st

from playground.features.chat.starters import Example, examples, is_untouched
from playground.store import Chat
from playground.ui import state
from playground.ui.chat.sending import send
from playground.ui.chat.warm_up import warm_up
from playground.ui.widgets.notices import show_errors

_PAUSE_SECONDS = 0.9


def show_welcome(chat: Chat) -> None:
    st.subheader("A chat model remembers nothing", anchor=False)
    st.markdown(
        "Its memory is whatever the app sends again, and pays for again, on every call. "
        "Play an example, or type **My name is Ada** below and then ask for your name."
    )
    for example in examples():
        button, about = st.columns([6, 5], vertical_alignment="center")
        button.button(
            example.title,
            icon=":material/play_arrow:",
            type="primary" if example is examples()[0] else "secondary",
            width="stretch",
            on_click=show_errors(_play),
            args=(chat, example),
        )
        about.caption(example.about)
    if not state.access(chat.setup.model).live:
        st.caption("A mock answers, from the request alone. It needs no key and costs nothing.")
    warm_up()


def _play(chat: Chat, example: Example) -> None:
    # One click sends many turns, so it never goes to a model that costs money.
    state.use_the_mock()
    setup = replace(example.setup, model=chat.setup.model)
    played = state.open_chat(chat.workspace.create(example.conversation, title=example.title, setup=setup))
    if is_untouched(chat):
        chat.workspace.delete(chat.id)
    send(played, example.says, _PAUSE_SECONDS)
