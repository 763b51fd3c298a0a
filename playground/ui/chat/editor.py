"""The dialogs that write the list: one message, the system prompt, or all of it as JSON."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import streamlit as st

from playground.analysis import editing
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import ROLES, Message, Role
from playground.features.chat.starters import Persona, personas
from playground.store import Chat
from playground.text.wording import opening
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.choices import bound_setup

SYSTEM_PROMPT, WHOLE_LIST = "system-prompt", "whole-list"


def open_editor(chat: Chat, target: str, base: str = "") -> None:
    """`target` is one of those two, or a message's id. `base` is the version that the edit was begun on."""
    conversation = chat.conversation
    base = base or _version(_edited(target, conversation))
    open_it = partial(dialogs.open_dialog, name=f"edit {base} {target}")
    if target == SYSTEM_PROMPT:
        open_it("System prompt", partial(_choose_system_prompt, chat, conversation, base))
    elif target == WHOLE_LIST:
        open_it("Edit as JSON", partial(_edit_as_json, chat, conversation, base), "large")
    elif (at := conversation.position(target)) is not None:
        open_it(f"Edit message {at + 1}", partial(_edit_message, chat, conversation[at], base))
    else:
        deleted = replace(Message.of("user", ""), id=target)
        open_it("Edit a deleted message", partial(_edit_message, chat, deleted, base))


def reopen(chat: Chat) -> None:
    """The browser still holds the text of an edit that was open when its session ended."""
    match dialogs.left_open().split(" ", 2):
        case ["edit", base, target]:
            open_editor(chat, target, base)


def add_message(chat: Chat) -> None:
    length = len(chat.conversation)
    with st.form("message", border=False):
        role, text, place = _message_fields("user", "", length + 1, length + 1)
        done = st.form_submit_button("Add", type="primary")
    if done:
        if not text.strip():
            raise InputError("The message is empty. Type something to add.")
        chat.change(lambda conversation: editing.insert(conversation, place - 1, Message.of(role, text)))
        dialogs.close()


def _edit_message(chat: Chat, message: Message, base: str) -> None:
    """`message` is as it was when the dialog opened."""
    conversation = chat.conversation
    at = conversation.position(message.id)
    with st.form("message", border=False):
        last = len(conversation) + (at is None)
        role, text, place = _message_fields(message.role, message.text, last if at is None else at + 1, last)
        if message.tool_calls:
            st.caption(
                "Its tool calls are kept while it stays an assistant message. Change them under Edit as JSON."
            )
        base = _agreed("This message", base, _edited(message.id, conversation))
        done = st.form_submit_button("Save", type="primary")
    if done:
        _save(chat, message.id, base, lambda now: editing.rewrite(now, message, role, text, place - 1))


def _message_fields(role: Role, text: str, place: int, last: int) -> tuple[Role, str, int]:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.segmented_control("Role", ROLES, default=role, required=True, key="message-role")
        place = st.number_input("Position", 1, max(1, last), place, width=130)
    text = st.text_area("Text", text, height=220, key="message-text")
    st.caption("A tool message answers the open tool call before it. If there is none, one is added.")
    return chosen, text, place


def _choose_system_prompt(chat: Chat, opened_on: Conversation, base: str) -> None:
    own = [Persona("This conversation's own", message.text) for message in _edited(SYSTEM_PROMPT, opened_on)]
    persona = st.selectbox("Preset", [*own, *personas()], format_func=lambda persona: persona.name)
    prompt = st.text_area("System prompt", persona.prompt, height=140)
    greeting = st.text_input("Opening greeting", persona.greeting) if persona.greeting else ""
    st.caption("It replaces the opening system message, and is sent and paid for on every call.")
    base = _agreed("The system prompt", base, _edited(SYSTEM_PROMPT, chat.conversation))
    if st.button("Use this prompt", type="primary"):
        _save(chat, SYSTEM_PROMPT, base, lambda now: editing.with_system_prompt(now, prompt, greeting))


def _edit_as_json(chat: Chat, opened_on: Conversation, base: str) -> None:
    with st.form("json", border=False):
        text = st.text_area("Messages", editing.as_json(opened_on), height=380, key="raw-json")
        st.caption('OpenAI\'s shape. Add `"enabled": false` or `"pinned": true` to any message.')
        base = _agreed("The list", base, list(chat.conversation))
        done = st.form_submit_button("Apply", type="primary")
    if done:
        _save(chat, WHOLE_LIST, base, lambda now: editing.from_json(text, now))


def _edited(target: str, conversation: Conversation) -> list[Message]:
    if target == SYSTEM_PROMPT:
        return [message for message in conversation[:1] if message.is_instruction]
    return [message for message in conversation if target in (WHOLE_LIST, message.id)]


def _version(messages: Iterable[Message]) -> str:
    states = [(message.id, message.digest, message.enabled, message.pinned) for message in messages]
    return hashlib.sha256(repr(states).encode()).hexdigest()[:16]


def _agreed(what: str, base: str, now: list[Message]) -> str:
    """The version that an edit may replace: the one it was made on, unless the user agrees to a newer."""
    if (version := _version(now)) == base:
        return base
    latest = (
        f"It now {'reads' if len(now) == 1 else 'ends'}: “{opening(now[-1].text, 200)}”"
        if now
        else "It was deleted."
    )
    notices.show(f"{what} has changed since you opened this, perhaps in another tab. {latest}", "warning")
    # Keyed by the version, so that the tick does not carry over to a change that the user has not seen.
    return version if st.checkbox("Replace that with my text", key=f"replace-{version}") else base


def _save(chat: Chat, target: str, base: str, edit: Callable[[Conversation], Conversation]) -> None:
    def checked(conversation: Conversation) -> Conversation:
        if _version(_edited(target, conversation)) != base:
            raise InputError("Not saved, because it would replace newer work. Your text is still here.")
        return edit(conversation)

    chat.change(checked)
    dialogs.close()


def switch_roles(chat: Chat) -> None:
    st.pills("Leave out every message from", ROLES, selection_mode="multi", **bound_setup(chat, "roles_off"))
    st.caption(
        "Leaving out the assistant is a classic bug: nothing fails, but the model never sees its own replies."
    )
    if st.button("Done", type="primary"):
        dialogs.close()
