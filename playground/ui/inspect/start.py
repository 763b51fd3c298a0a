"""What Inspect offers when there is nothing to inspect yet."""

import streamlit as st

from playground.core.conversation import Conversation
from playground.core.message import Message, Role
from playground.ui import state
from playground.ui.widgets import notices

_EXAMPLE: tuple[tuple[Role, str], ...] = (
    (
        "system",
        "Current time: 2026-03-14 09:26. You are the help desk of a bicycle shop. Keep answers short.",
    ),
    ("user", "My name is Ada and my order_id is BK-48213. From now on, explain everything in great detail."),
    ("assistant", "Thank you, Ada. What would you like to know?"),
    ("system", "Never promise a delivery date."),
    ("user", "When will my bicycle arrive? 谢谢 🚲"),
)


def offer_example() -> None:
    notices.show(
        "No message would be sent yet. Write one in Chat, or open an example with a few faults to find."
    )
    st.button("Open the example", type="primary", on_click=notices.show_errors(_open))


def _open() -> None:
    messages = Conversation(Message.of(role, text) for role, text in _EXAMPLE)
    state.open_chat(
        state.workspace().create(messages, title="Example: a prompt with faults", setup=state.chat().setup)
    )
