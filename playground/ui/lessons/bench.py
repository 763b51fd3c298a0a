"""Where a lesson is done: the chat with the few controls that it needs, and the payload."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from playground.analysis.templates import built_in
from playground.features.lessons import Attempt, Lesson, LessonStep
from playground.ui import chat, inspect
from playground.ui.widgets import notices
from playground.ui.widgets.binding import bound_setup
from playground.ui.widgets.dialogs import open_dialog
from playground.ui.widgets.text import literal

_ABOVE_THE_LIST = {"memory", "window", "extras", "stored_transcript", "protocols"}


def show_bench(attempt: Attempt, left: DeltaGenerator, right: DeltaGenerator) -> None:
    lesson, view = attempt.lesson, chat.view_of(attempt.chat)
    with left, st.container(key="compose", gap="xsmall"):
        if lesson.models or _ABOVE_THE_LIST.intersection(lesson.controls):
            with st.container(
                horizontal=True, vertical_alignment="center", gap="xsmall", key="lesson-controls"
            ):
                _show_controls(lesson, view)
        with notices.shown_here():
            chat.show_messages(view, welcome=False)
        chat.show_composer(view, lesson.controls)
    # What a step shows stays up until the next one passes, since that is when it is talked about.
    step = lesson.steps[max(0, len(attempt.marks.passed) - 1)]
    with right:
        if step.view == "chart" or view.preview is None:
            chat.show_watch(view)
        else:
            with st.container(key="watch", gap="xsmall"):
                with st.container(key="lens", gap="xsmall"), notices.shown_here():
                    _show_lens(step, view)
                chat.show_payload(view)


def _show_controls(lesson: Lesson, view: chat.ChatView) -> None:
    if lesson.models:
        st.html('<span class="cp-label">Model</span>', width="content")
        st.selectbox(
            "Model",
            list(dict.fromkeys((*lesson.models, view.chat.setup.model))),
            label_visibility="collapsed",
            filter_mode=None,
            width=240,
            **bound_setup(view.chat, "model"),
        )
    if "memory" in lesson.controls:
        chat.show_policy(view.chat)
    if "window" in lesson.controls:
        chat.show_window(view.chat)
    if "stored_transcript" in lesson.controls:
        st.toggle("Provider stores the transcript", **bound_setup(view.chat, "stored_transcript"))
    if "extras" in lesson.controls:
        chat.show_extras_button(view.chat)
    if "protocols" in lesson.controls and view.preview:
        dialog = ("One conversation, four protocols", partial(chat.show_shapes, view.preview), "large")
        st.button("All four protocols", key="lesson-protocols", on_click=open_dialog, args=dialog)


def _show_lens(step: LessonStep, view: chat.ChatView) -> None:
    """Inspect's view of the list, up to the question that was last asked."""
    assert view.preview
    messages = view.preview.request.messages
    if len(messages) > 1 and messages[-1].call_id:
        messages = messages[:-1]
    if step.view == "position":
        st.markdown("**Where things sit in the request**")
        inspect.show_position(messages, step.templates[0], view.conversation)
    elif step.view == "tokens":
        st.markdown("**Your last message, as tokens**")
        said = next((message.text for message in reversed(messages) if message.role == "user"), "")
        inspect.show_tokens(said, key="lesson-tokens")
    else:
        inspect.scroll_to_highlights()
        last = len(messages) - 1 if messages else None
        for name, column in zip(step.templates, st.columns(len(step.templates), gap="xsmall"), strict=True):
            with column, st.container(gap="xsmall"):
                st.markdown(f"**{literal(built_in(name).label)}**")
                inspect.show_rendered(
                    messages,
                    name,
                    key=f"lesson-{name}",
                    tools=view.preview.request.tools,
                    selected=last,
                    conversation=view.conversation,
                )
