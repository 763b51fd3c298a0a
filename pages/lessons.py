"""Lessons: predict, try it on the real engine, read the payload, and be checked on what was sent."""

import streamlit as st

from playground.features.lessons.loading import load_course
from playground.features.lessons.progress import open_attempt
from playground.ui import state
from playground.ui.lessons.bench import show_bench
from playground.ui.lessons.guide import show_guide
from playground.ui.lessons.listing import chosen_model, show_header, show_listing, show_slide
from playground.ui.lessons.place import current_place

course = load_course()
place = current_place(course)

if place is None:
    show_listing(course)
else:
    attempt = open_attempt(state.workspace(), place.lesson, chosen_model())
    show_header(course, attempt, place)
    state.keep_to_the_mock(not attempt.real_model)

    guide, compose, watch = st.columns([8, 10, 13] if place.slide else [7, 11, 13], gap="small")
    with guide:
        if place.slide:
            show_slide(course, attempt, place.slide)
        else:
            show_guide(course, attempt)
    show_bench(attempt, compose, watch)
