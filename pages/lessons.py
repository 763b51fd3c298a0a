"""Lessons: predict, try it on the real engine, read the payload, and be checked on what was sent."""

import streamlit as st

from playground.features.lessons.lesson import load_course
from playground.features.lessons.progress import open_attempt
from playground.ui import state
from playground.ui.chat.messages import side_by_side
from playground.ui.chat.view import view_of
from playground.ui.chat.watch import show_glance
from playground.ui.lessons.bench import show_bench
from playground.ui.lessons.guide import show_guide
from playground.ui.lessons.joining import current_seat, is_invited, show_joining
from playground.ui.lessons.listing import chosen_model, show_header, show_listing, show_slide
from playground.ui.lessons.place import current_place, last_slide
from playground.ui.lessons.room import show_beside_lesson, show_board

course, seat = load_course(), current_seat()
place = current_place(course)
if is_invited(seat):
    st.subheader("Join a room", anchor=False)
    show_joining()
elif place is None:
    show_listing(course, seat)
else:
    lesson = place.lesson.with_own_prompt(seat.room.system_prompt if seat else "")
    attempt = open_attempt(state.workspace(), lesson, chosen_model())
    state.keep_to_the_mock(not attempt.real_model)
    show_header(course, attempt, place)
    view = view_of(attempt.chat)
    ends_on_board = seat and lesson.board and place.slide == last_slide(lesson)
    show_versions = side_by_side(view)
    widths = [8, 23] if ends_on_board or show_versions else [8, 10, 13] if place.slide else [7, 11, 13]
    guide, *bench = st.columns(widths, gap="small")
    with guide, st.container(key="lead", gap="xsmall"):
        if place.slide:
            show_slide(course, attempt, place.slide)
        else:
            show_guide(course, attempt)
        if seat:
            show_beside_lesson(seat, course, attempt, place.slide)
        show_glance(view, changes=True)
    if seat and ends_on_board:
        with bench[0]:
            show_board(seat, lesson)
    elif show_versions:
        with bench[0]:
            show_versions()
    else:
        if seat and lesson.board and (seat.member or attempt.marks.finished):
            with bench[1]:
                show_board(seat, lesson)
        show_bench(attempt, view, *bench)
