"""Where the visitor is among the lessons. It is kept in the address, so it survives a refresh."""

from dataclasses import dataclass

import streamlit as st

from playground.features.lessons.lesson import Course, Lesson
from playground.text.wording import opening
from playground.ui.widgets import notices


@dataclass(frozen=True, slots=True)
class LessonPosition:
    lesson: Lesson
    slide: int | None = None
    """In the presenter view, from 1: the prediction, each step, then the takeaway."""


def current_place(course: Course) -> LessonPosition | None:
    """None for the list of lessons."""
    wanted, slide = st.query_params.get("lesson", ""), st.query_params.get("slide")
    lesson = course.find(wanted.strip().lower())
    if lesson is None:
        if wanted:
            notices.show(f"There is no lesson called “{opening(wanted)}”. Choose one below.", "warning")
        return None
    if slide is None:
        return LessonPosition(lesson)
    number = int(slide) if slide.isdecimal() and len(slide) < 9 else 1
    return LessonPosition(lesson, max(1, min(number, last_slide(lesson))))


def last_slide(lesson: Lesson) -> int:
    return len(lesson.steps) + 2


def go_to(place: LessonPosition | None) -> None:
    for name, value in {"lesson": place and place.lesson.id, "slide": place and place.slide}.items():
        if value:
            st.query_params[name] = str(value)
        else:
            st.query_params.pop(name, None)
