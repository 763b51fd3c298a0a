"""Where a lesson is done: the chat with the few controls that it needs, and the payload."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from playground.analysis.templates import built_in
from playground.features.lessons.lesson import LessonStep
from playground.features.lessons.progress import Attempt
from playground.ui.chat.composer import show_composer
from playground.ui.chat.messages import show_messages
from playground.ui.chat.payload import show_payload, show_shapes
from playground.ui.chat.policy import show_policy
from playground.ui.chat.toolbar import show_extras_button, show_window
from playground.ui.chat.view import ChatView
from playground.ui.chat.watch import show_watch
from playground.ui.inspect.completions import show_base_and_instruct
from playground.ui.inspect.forms import show_position
from playground.ui.inspect.panes import scroll_to_highlights, show_rendered, show_tokens
from playground.ui.widgets import notices
from playground.ui.widgets.choices import bound_setup
from playground.ui.widgets.dialogs import open_dialog
from playground.ui.widgets.model_picker import is_offered
from playground.ui.widgets.text import literal

_ABOVE_THE_LIST = {"memory", "window", "extras", "stored_transcript", "protocols"}


def show_bench(attempt: Attempt, view: ChatView, left: DeltaGenerator, right: DeltaGenerator) -> None:
    lesson = attempt.lesson
    with left, st.container(key="compose", gap="xsmall"):
        if (lesson.models and not attempt.real_model) or _ABOVE_THE_LIST.intersection(lesson.controls):
            with st.container(
                horizontal=True, vertical_alignment="center", gap="xsmall", key="lesson-controls"
            ):
                _show_controls(attempt, view)
        with notices.shown_here():
            show_messages(view, welcome=False)
        show_composer(view, lesson.controls)
    # What a step shows stays up until the next one passes, since that is when it is talked about.
    step = lesson.steps[max(0, len(attempt.marks.passed) - 1)]
    with right:
        if step.view == "chart" or view.preview is None:
            show_watch(view)
        else:
            with st.container(key="watch", gap="xsmall"):
                with st.container(key="lens", gap="xsmall"), notices.shown_here():
                    _show_lens(step, view)
                show_payload(view)


def _show_controls(attempt: Attempt, view: ChatView) -> None:
    lesson = attempt.lesson
    if lesson.models and not attempt.real_model:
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
        show_policy(view.chat)
    if "window" in lesson.controls:
        show_window(view.chat)
    if "stored_transcript" in lesson.controls:
        st.toggle("Provider stores the transcript", **bound_setup(view.chat, "stored_transcript"))
    if "extras" in lesson.controls:
        show_extras_button(view.chat)
    if "protocols" in lesson.controls and view.preview:
        dialog = ("One conversation, four protocols", partial(show_shapes, view.preview), "large")
        st.button("All four protocols", key="lesson-protocols", on_click=open_dialog, args=dialog)


def _show_lens(step: LessonStep, view: ChatView) -> None:
    """Inspect's view of the list, up to the question that was last asked."""
    assert view.preview
    messages = view.preview.request.messages
    if len(messages) > 1 and messages[-1].call_id:
        messages = messages[:-1]
    if step.view == "position":
        st.markdown("**Where things sit in the request**")
        show_position(messages, step.templates[0], view.conversation)
    elif step.view == "tokens":
        st.markdown("**Your last message, as tokens**")
        said = next((message.text for message in reversed(messages) if message.role == "user"), "")
        show_tokens(said, key="lesson-tokens")
    else:
        scroll_to_highlights()
        if "base" in step.templates and is_offered():
            dialog = ("Continue or answer", partial(show_base_and_instruct, view.chat, messages), "large")
            st.button("Run a base and an instruct model", type="primary", on_click=open_dialog, args=dialog)
        last = len(messages) - 1 if messages else None
        for name, column in zip(step.templates, st.columns(len(step.templates), gap="xsmall"), strict=True):
            with column, st.container(gap="xsmall"):
                st.markdown(f"**{literal(built_in(name).label)}**")
                show_rendered(
                    messages,
                    name,
                    key=f"lesson-{name}",
                    tools=view.preview.request.tools,
                    selected=last,
                    conversation=view.conversation,
                )
