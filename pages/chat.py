"""Chat: compose, send, and watch the payload, cost and budget grow."""

import streamlit as st

from playground.ui import state
from playground.ui.chat.composer import show_composer
from playground.ui.chat.messages import show_messages, side_by_side
from playground.ui.chat.toolbar import show_policy_line, show_toolbar
from playground.ui.chat.view import view_of
from playground.ui.chat.watch import show_glance, show_watch
from playground.ui.widgets import notices

chat = state.chat()
with notices.shown_here():
    show_toolbar(chat)

view = view_of(chat)
if show_versions := side_by_side(view):
    show_versions()
else:
    left, right = st.columns([1, 1])
    with left, st.container(key="compose", gap="xsmall"):
        show_policy_line(chat)
        show_glance(view)
        with notices.shown_here():
            show_messages(view)
        show_composer(view)
    with right:
        show_watch(view, protocols=True)
