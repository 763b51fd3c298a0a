"""The Chat page's components. Lessons use them too, so each is given the conversation to show."""

from playground.ui.chat.composer import show_composer
from playground.ui.chat.messages import show_messages
from playground.ui.chat.toolbar import show_policy_line, show_toolbar
from playground.ui.chat.view import View, view_of
from playground.ui.chat.watch import show_watch

__all__ = [
    "View",
    "show_composer",
    "show_messages",
    "show_policy_line",
    "show_toolbar",
    "show_watch",
    "view_of",
]
