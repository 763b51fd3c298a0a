"""Lessons: predict, try it on the real engine, read the payload, and be checked on what was sent."""

import streamlit as st

from playground.features.lessons import load_course, open_attempt
from playground.ui import lessons, state

course = load_course()
place = lessons.current_place(course)

if place is None:
    lessons.show_listing(course)
else:
    lessons.keep_on_the_mock()
    attempt = open_attempt(state.workspace(), place.lesson)
    lessons.show_header(course, attempt, place)

    guide, compose, watch = st.columns([8, 10, 13] if place.slide else [7, 11, 13], gap="small")
    with guide:
        if place.slide:
            lessons.show_slide(course, attempt, place.slide)
        else:
            lessons.show_guide(course, attempt)
    lessons.show_bench(attempt, compose, watch)
