"""The dialogs that write the list: one message, the system prompt, or all of it as JSON."""

import streamlit as st

from playground.core.errors import InputError
from playground.core.message import ROLES, Message, Role
from playground.features.chat import editing
from playground.features.chat.starters import Persona, personas
from playground.store import Chat
from playground.ui.widgets import dialogs
from playground.ui.widgets.binding import bound_setup


def add_message(chat: Chat) -> None:
    length = len(chat.conversation)
    role, text, place, done = _message_form("user", "", length + 1, length + 1, "Add")
    if done:
        if not text.strip():
            raise InputError("The message is empty. Type something to add.")
        chat.change(lambda conversation: editing.insert(conversation, place - 1, Message.of(role, text)))
        dialogs.close()


def edit_message(chat: Chat, message: Message) -> None:
    conversation = chat.conversation
    at = conversation.position(message.id) or 0
    role, text, place, done = _message_form(message.role, message.text, at + 1, len(conversation), "Save")
    if message.tool_calls:
        st.caption(
            "Its tool calls are kept while it stays an assistant message. Change them under Edit as JSON."
        )
    if done:
        chat.change(lambda conversation: editing.rewrite(conversation, message.id, role, text, place - 1))
        dialogs.close()


def _message_form(role: Role, text: str, place: int, last: int, verb: str) -> tuple[Role, str, int, bool]:
    with st.form("message", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = st.segmented_control("Role", ROLES, default=role, required=True)
            place = st.number_input("Position", 1, max(1, last), place, width=130)
        text = st.text_area("Text", text, height=220)
        st.caption("A tool message answers the open tool call before it. If there is none, one is added.")
        return chosen, text, place, st.form_submit_button(verb, type="primary")


def choose_system_prompt(chat: Chat) -> None:
    opening = chat.conversation[:1]
    own = [Persona("This conversation's own", message.text) for message in opening if message.is_instruction]
    persona = st.selectbox("Preset", [*own, *personas()], format_func=lambda persona: persona.name)
    prompt = st.text_area("System prompt", persona.prompt, height=140)
    greeting = st.text_input("Opening greeting", persona.greeting) if persona.greeting else ""
    st.caption("It replaces the opening system message, and is sent and paid for on every call.")
    if st.button("Use this prompt", type="primary"):
        chat.change(lambda conversation: editing.with_system_prompt(conversation, prompt, greeting))
        dialogs.close()


def edit_as_json(chat: Chat, opened_with: str) -> None:
    with st.form("json", border=False):
        text = st.text_area("Messages", opened_with, height=380, key="raw-json")
        st.caption('OpenAI\'s shape. Add `"enabled": false` or `"pinned": true` to any message.')
        done = st.form_submit_button("Apply", type="primary")
    if done:
        chat.change(lambda conversation: editing.from_json(text, conversation))
        dialogs.close()


def switch_roles(chat: Chat) -> None:
    st.pills("Leave out every message from", ROLES, selection_mode="multi", **bound_setup(chat, "roles_off"))
    st.caption(
        "Leaving out the assistant is a classic bug: nothing fails, but the model never sees its own replies."
    )
    if st.button("Done", type="primary"):
        dialogs.close()
