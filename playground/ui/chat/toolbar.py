"""The row above the chat: conversation, model, memory policy, window and extras."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath

import streamlit as st

from playground.core.errors import InputError
from playground.core.model import Model
from playground.core.setup import Setup
from playground.store import Chat
from playground.text.wording import counted, opening
from playground.ui import state
from playground.ui.chat import extras
from playground.ui.chat.model import draw_model
from playground.ui.chat.policy import labelled, show_policy, tradeoff
from playground.ui.widgets.choices import bound
from playground.ui.widgets.dialogs import opener
from playground.ui.widgets.notices import show_errors, shown_here
from playground.ui.widgets.text import literal

_OWN_WINDOW = "Model's own"
_SMALL_WINDOWS = (500, 1000, 2000, 4000, 8000)


def show_toolbar(chat: Chat) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="toolbar"):
        st.button("New", icon=":material/add:", on_click=show_errors(_new), args=(chat,))
        st.button("Conversations", on_click=opener("Conversations", _draw_library, "small", True))
        show_model_button(chat)
        show_policy(chat)
        show_window(chat)
        show_extras_button(chat)


def show_policy_line(chat: Chat) -> None:
    """The policy's trade-off, and a way to whatever the checks have found."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False), shown_here():
        st.caption(tradeoff(chat))
        if chat.conversation and (found := _findings(chat)):
            st.page_link(
                "pages/inspect.py",
                label=counted(found, "finding"),
                icon=":material/flag:",
                query_params={"tab": "Checks"},
            )


def show_model_button(chat: Chat, lesson_model: str = "") -> None:
    """A lesson names the model that it is about to use, and has parameters of its own."""
    used = lesson_model or chat.setup.model
    live, model = state.access(used).live, Model.parse(used)
    name = PurePath(model.name).name if model.is_local else model.name
    st.button(
        f"{'Real' if live else 'Mock'}: {literal(opening(name, 22))}",
        key="model-button",
        icon=":material/bolt:" if live else ":material/smart_toy:",
        type="primary" if live else "secondary",
        on_click=opener("Model", partial(draw_model, chat, not lesson_model), "small", True),
    )


def show_window(chat: Chat) -> None:
    current = f"{chat.setup.window:,}" if chat.setup.window else _OWN_WINDOW
    labelled("Context size").selectbox(
        "Context size",
        list(dict.fromkeys([_OWN_WINDOW, *(f"{size:,}" for size in _SMALL_WINDOWS), current])),
        accept_new_options=True,
        label_visibility="collapsed",
        width=135,
        **bound("window", current, partial(_set_window, chat)),
    )


def show_extras_button(chat: Chat) -> None:
    on = extras.active(chat)
    st.button(
        f"On: {', '.join(on)}" if on else "Tools, documents, guards",
        key="extras-button",
        icon=":material/extension:",
        on_click=opener("Tools, documents and guards", partial(extras.draw_options, chat), "medium", True),
    )
    with st.container(key="hidden-servers"):
        extras.follow_servers(chat)


def _draw_library() -> None:
    from playground.ui.chat.library import draw_library  # It loads every file format.

    draw_library()


def _findings(chat: Chat) -> int:
    from playground.analysis.checks import count_findings

    return count_findings(chat.conversation, chat.setup, chat.documents)


def _new(chat: Chat) -> None:
    if chat.conversation or chat.calls:
        setup = Setup(model=chat.setup.model, logprobs=chat.setup.logprobs)
        state.open_chat(chat.workspace.create(setup=setup))


def _set_window(chat: Chat, choice: str | None) -> None:
    """The reply reserve follows the window, or it alone would fill a small one."""
    digits = (choice or "").replace(",", "").strip()
    if choice != _OWN_WINDOW and not (digits.isdecimal() and len(digits) < 9 and int(digits) >= 50):
        raise InputError("A context size is a number of tokens, at least 50, such as 1500.")
    setup, usual = chat.setup, Setup().reply_reserve
    window = None if choice == _OWN_WINDOW else int(digits)
    was_following = setup.window is not None and setup.reply_limit == min(usual, setup.window // 5)
    limit = usual if was_following else setup.reply_reserve
    chat.configure(replace(setup, window=window, reply_limit=min(limit, window // 5) if window else limit))
