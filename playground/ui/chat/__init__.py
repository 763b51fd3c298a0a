"""The Chat page's components. Lessons use them too, so each is given the conversation to show."""

from playground.ui.chat.composer import show_composer
from playground.ui.chat.messages import show_messages
from playground.ui.chat.payload import show_payload
from playground.ui.chat.policy import show_policy
from playground.ui.chat.sending import wait_until_idle
from playground.ui.chat.shapes import show_shapes
from playground.ui.chat.toolbar import (
    show_extras_button,
    show_model_button,
    show_policy_line,
    show_toolbar,
    show_window,
)
from playground.ui.chat.view import ChatView, view_of
from playground.ui.chat.watch import show_watch

__all__ = [
    "ChatView",
    "show_composer",
    "show_extras_button",
    "show_messages",
    "show_model_button",
    "show_payload",
    "show_policy",
    "show_policy_line",
    "show_shapes",
    "show_toolbar",
    "show_watch",
    "show_window",
    "view_of",
    "wait_until_idle",
]
