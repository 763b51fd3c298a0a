"""The row above a lesson: its name, who answers, and the ways out of it."""

from html import escape

import streamlit as st

from playground.features.lessons.loading import Course
from playground.features.lessons.progress import Attempt, reset
from playground.ui import state
from playground.ui.chat.sending import wait_until_idle
from playground.ui.lessons.place import LessonPosition, go_to
from playground.ui.widgets import notices


def keep_on_the_mock() -> None:
    """Chat's components send with the visit's own Access, so it is that which has to change."""
    if state.use_the_mock():
        st.toast("Lessons run on the mock, so the real model is now off. Switch it on again in Chat.")


def show_header(course: Course, attempt: Attempt, place: LessonPosition) -> None:
    lesson = attempt.lesson
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="lesson-header"):
        st.button("All lessons", icon=":material/arrow_back:", on_click=go_to, args=(None,))
        st.html(
            f'<h3 class="cp-lesson-title">{course.number(lesson)}. {escape(lesson.title)}</h3>'
            '<span class="cp-quiet">A mock answers. Nothing is spent.</span>'
        )
        st.button(
            "Reset", icon=":material/restart_alt:", on_click=notices.show_errors(_reset), args=(attempt,)
        )
        if st.button("Continue in Chat", icon=":material/forum:"):
            state.open_chat(attempt.fork())
            st.switch_page("pages/chat.py")
        st.button(
            "Stop presenting" if place.slide else "Present",
            icon=":material/co_present:",
            on_click=go_to,
            args=(LessonPosition(lesson, None if place.slide else 1),),
        )


def _reset(attempt: Attempt) -> None:
    wait_until_idle(attempt.chat)
    reset(state.workspace(), attempt.lesson)
