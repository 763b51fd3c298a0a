"""The list of lessons, with how far the visitor has got in each."""

from html import escape

import streamlit as st

from playground.features.lessons.lesson import Lesson
from playground.features.lessons.loading import Course
from playground.features.lessons.progress import progress_of
from playground.ui import state
from playground.ui.lessons.place import LessonPosition, go_to
from playground.ui.widgets import notices
from playground.ui.widgets.clickable import clickable


def show_listing(course: Course) -> None:
    workspace = state.workspace()
    passed = {lesson.id: progress_of(workspace, lesson).steps_passed for lesson in course.lessons}
    left = [lesson for lesson in course.lessons if passed[lesson.id] < len(lesson.steps)]
    st.subheader("Lessons", anchor=False)
    st.caption(
        "About three minutes each: predict what will happen, try it, and read the payload. "
        "A mock answers, so they need no key and cost nothing."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if left:
            verb = "Continue with" if any(passed.values()) else "Start"
            label = f"{verb} lesson {course.number(left[0])}"
            st.button(label, type="primary", on_click=go_to, args=(LessonPosition(left[0]),))
        if course.lessons:
            st.button(
                "Present to a group",
                icon=":material/co_present:",
                on_click=go_to,
                args=(LessonPosition(course.lessons[0], 1),),
            )
        st.caption(f"{len(course.lessons) - len(left)} of {len(course.lessons)} finished")
    for problem in course.problems:
        notices.show(problem, "warning")

    def open_lesson(id: str) -> None:
        lesson = course.find(id)
        go_to(LessonPosition(lesson) if lesson else None)

    cards = (_card(number, lesson, passed[lesson.id]) for number, lesson in enumerate(course.lessons, 1))
    clickable(f'<div class="cp-lessons">{"".join(cards)}</div>', "lesson-list", open_lesson)


def _card(number: int, lesson: Lesson, passed: int) -> str:
    total = len(lesson.steps)
    standing = "✓ Finished" if passed >= total else f"{passed} of {total} steps" if passed else ""
    return (
        f'<button data-action="{escape(lesson.id)}" class="{"cp-finished" if passed >= total else ""}">'
        f'<b>{number}. {escape(lesson.title)}</b><span class="cp-quiet">{escape(lesson.about)}</span>'
        f"<small>{standing}</small></button>"
    )
