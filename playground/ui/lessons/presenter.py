"""The presenter view: a slide in large type beside the live chat, with next, back and speaker notes."""

import streamlit as st

from playground.features.lessons.loading import Course
from playground.features.lessons.progress import Attempt
from playground.ui.lessons.guide import show_prediction, show_step, show_takeaway
from playground.ui.lessons.place import LessonPosition, go_to, last_slide
from playground.ui.widgets.scripts import script
from playground.ui.widgets.text import formatted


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
