"""The list: each message, what becomes of it in the next call, and the buttons that change it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from playground.analysis import editing
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.model import DEFAULT_MODEL, Model
from playground.features.chat.starters import Example, examples, is_untouched
from playground.store import Chat
from playground.store.copies import VERSIONS
from playground.ui import state
from playground.ui.chat.editor import open_editor
from playground.ui.chat.rows import rows_html
from playground.ui.chat.sending import regenerate, send, show_live_reply
from playground.ui.chat.view import ChatView, pick_call
from playground.ui.chat.warm_up import warm_up
from playground.ui.widgets.notices import later, show_errors
from playground.ui.widgets.scripts import clickable

ROWS = 30
"""Drawn at once, so that a long history costs no more to draw than a short one."""

_SWITCHES = {
    "on": ("enabled", True),
    "off": ("enabled", False),
    "pin": ("pinned", True),
    "unpin": ("pinned", False),
}
"""A button names the state that it wants, since its tab may be showing an old one."""


def show_messages(view: ChatView, welcome: bool = True) -> None:
    chat, length = view.chat, len(view.conversation)
    with st.container(key="transcript"), st.container(gap="xsmall"):
        if welcome and not length:
            show_welcome(chat)
            return
        paged_at, stop = st.session_state.get(f"page-{chat.id}", (0, length))
        stop = min(stop, length) if paged_at == len(view.turns) else length
        latest = view.turns[-1].id if view.turns else chat.id
        clickable(
            rows_html(view, max(0, stop - ROWS), stop),
            "messages",
            partial(_act, chat, view.conversation),
            latest,
        )
        if view.worker:
            show_live_reply(view.worker, view.revision)


def side_by_side(view: ChatView) -> Callable[[], None] | None:
    """What takes the place of the list and all beside it, while the conversation has other versions."""
    if view.chat.id not in view.chat.workspace.keys(VERSIONS):
        return None
    from playground.features.experiments.side_by_side import SideBySide  # Slow to load.
    from playground.ui.chat.versions import show_versions

    versions = SideBySide.open(view.chat)
    return partial(show_versions, view, versions) if versions else None


def _act(chat: Chat, seen: Conversation, action: str) -> None:
    verb, _, target = action.partition(":")
    if verb == "call":
        pick_call(chat, target)
    elif verb == "page":
        st.session_state[f"page-{chat.id}"] = (len(chat.turns), max(ROWS, int(target)))
    elif verb == "latest":
        st.session_state.pop(f"page-{chat.id}", None)
    elif verb == "regenerate":
        if (at := seen.position(target)) is not None:
            regenerate(chat, at, seen)
    elif verb == "why":
        from playground.ui.chat.why import open_why  # Slow to load.

        open_why(chat, target)
    elif verb == "try":
        from playground.features.experiments.side_by_side import SideBySide  # Slow to load.
        from playground.ui.chat.versions import ask_what_to_change

        if (at := chat.conversation.position(target)) is not None:
            ask_what_to_change(SideBySide.open(chat) or SideBySide.at(chat, at))
    elif (at := chat.conversation.position(target)) is not None:
        _act_on_message(chat, verb, target, at)
    elif verb != "delete":
        raise InputError("That message is no longer in the list. It may have been deleted in another tab.")


def _act_on_message(chat: Chat, verb: str, message_id: str, at: int) -> None:
    if verb in _SWITCHES:
        chat.change(lambda conversation: editing.set_flag(conversation, message_id, *_SWITCHES[verb]))
    elif verb in ("up", "down"):
        chat.change(
            lambda conversation: editing.move(conversation, message_id, at + (-1 if verb == "up" else 1))
        )
    elif verb == "delete":
        chat.change(lambda conversation: editing.delete(conversation, message_id))
    elif verb == "edit":
        open_editor(chat, message_id)
    elif verb == "fork":
        state.open_chat(chat.fork(at + 1))
        later(
            f"Forked after message {at + 1}. The fork is open in Chat; the original is under Conversations."
        )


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
        st.caption(
            "A mock answers, from the request alone. It needs no key and costs nothing. "
            "For a real model, press the model button above."
        )
    warm_up()


def _play(chat: Chat, example: Example) -> None:
    # One click sends many turns, and what they show is written for the mock.
    state.use_the_mock()
    keeps_its_own = chat.setup.model == DEFAULT_MODEL or Model.parse(chat.setup.model).is_local
    setup = example.setup if keeps_its_own else replace(example.setup, model=chat.setup.model)
    played = state.open_chat(chat.workspace.create(example.conversation, title=example.title, setup=setup))
    if is_untouched(chat):
        chat.workspace.delete(chat.id)
    send(played, example.says, _PAUSE_SECONDS)
