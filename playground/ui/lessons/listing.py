"""What surrounds a lesson: the list of all of them, its header, and the presenter's controls."""

from html import escape

import streamlit as st

from playground.core.model import Model
from playground.features.lessons.lesson import Course, Lesson
from playground.features.lessons.progress import Attempt, progress_of, reset
from playground.features.lessons.rooms import Seat
from playground.ui import state
from playground.ui.chat.sending import wait_until_idle
from playground.ui.chat.toolbar import show_model_button
from playground.ui.lessons.guide import show_prediction, show_step, show_takeaway
from playground.ui.lessons.joining import offer_rooms
from playground.ui.lessons.place import LessonPosition, go_to, last_slide
from playground.ui.lessons.room import show_room
from playground.ui.widgets import notices
from playground.ui.widgets.scripts import clickable, script
from playground.ui.widgets.text import formatted


def show_listing(course: Course, seat: Seat | None) -> None:
    workspace = state.workspace()
    passed = {lesson.id: progress_of(workspace, lesson).steps_passed for lesson in course.lessons}
    left = [lesson for lesson in course.lessons if passed[lesson.id] < len(lesson.steps)]
    st.subheader("Lessons", anchor=False)
    st.caption(
        "About three minutes each: predict what will happen, try it, and read the payload. "
        "They need no key, and run on the model that Chat is using."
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
        if seat is None:
            offer_rooms()
        st.caption(f"{len(course.lessons) - len(left)} of {len(course.lessons)} finished")
    if seat:
        show_room(seat, course)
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


def chosen_model() -> str:
    """The real model that Chat is using, or nothing for the mock."""
    model = state.chat().setup.model
    return model if state.access(model).live else ""


def _who_answers(attempt: Attempt) -> str:
    if attempt.why_mock:
        return f"The mock answers for now, since {attempt.why_mock}."
    if not attempt.real_model:
        return "A mock answers. Nothing is spent."
    model = Model.parse(attempt.real_model)
    return (
        "A real model answers. Nothing is spent."
        if model.is_local
        else f"Each turn is a real call to {model.name}."
    )


def show_header(course: Course, attempt: Attempt, place: LessonPosition) -> None:
    lesson = attempt.lesson
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="lesson-header"):
        st.button("All lessons", icon=":material/arrow_back:", on_click=go_to, args=(None,))
        st.html(
            f'<h3 class="cp-lesson-title">{course.number(lesson)}. {escape(lesson.title)}</h3>'
            f'<span class="cp-quiet">{escape(_who_answers(attempt))}</span>'
        )
        show_model_button(state.chat(), attempt.chat.setup.model)
        st.button(
            "Reset", icon=":material/restart_alt:", on_click=notices.show_errors(_reset), args=(attempt,)
        )
        if st.button("Continue in Chat", key="lesson-to-chat", icon=":material/forum:"):
            state.open_chat(attempt.fork())
            st.switch_page("pages/chat.py")
        st.button(
            "Stop presenting" if place.slide else "Present",
            key="stop-presenting" if place.slide else "present",
            icon=":material/co_present:",
            on_click=go_to,
            args=(LessonPosition(lesson, None if place.slide else 1),),
        )


def _reset(attempt: Attempt) -> None:
    wait_until_idle(attempt.chat)
    reset(state.workspace(), attempt.lesson)


def show_slide(course: Course, attempt: Attempt, slide: int) -> None:
    lesson = attempt.lesson
    is_step = 1 < slide < last_slide(lesson)
    with st.container(key="presenter", gap="xsmall"):
        with st.container(key="slide", gap="small"):
            if is_step:
                show_step(attempt, slide - 1)
            elif slide == 1:
                show_prediction(attempt)
            else:
                show_takeaway(attempt)
        if st.session_state.get("speaker-notes"):
            notes = (lesson.steps[slide - 2].notes if is_step else "") or lesson.notes
            st.html(f'<div class="cp-speaker-notes">{formatted(notes or "This lesson has no notes.")}</div>')
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            for name, arrow, offset in (("back", "← Back", -1), ("next", "Next →", 1)):
                place = _beside(course, attempt, slide, offset)
                st.button(
                    arrow,
                    key=f"slide-{name}",
                    type="primary" if offset > 0 else "secondary",
                    disabled=place is None,
                    on_click=go_to,
                    args=(place,),
                )
            st.toggle("Speaker notes", key="speaker-notes")
            st.caption(f"{slide} of {last_slide(lesson)}", width="content")
    script("lesson_keys")(key="lesson_keys")


def _beside(course: Course, attempt: Attempt, slide: int, offset: int) -> LessonPosition | None:
    """The slides run on from one lesson into the next."""
    if 1 <= slide + offset <= last_slide(attempt.lesson):
        return LessonPosition(attempt.lesson, slide + offset)
    other = course.beside(attempt.lesson, offset)
    return LessonPosition(other, 1 if offset > 0 else last_slide(other)) if other else None
