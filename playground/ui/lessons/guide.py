"""The column that leads a learner: the prediction, one step at a time, and the takeaway."""

from html import escape

import streamlit as st

from playground.features.lessons.lesson import Course
from playground.features.lessons.progress import Attempt, show
from playground.ui import state
from playground.ui.chat.sending import wait_until_idle
from playground.ui.lessons.place import LessonPosition, go_to
from playground.ui.widgets import notices
from playground.ui.widgets.text import formatted, literal


def show_guide(course: Course, attempt: Attempt) -> None:
    marks, done = attempt.marks, len(attempt.marks.passed)
    with st.container(key="guide", gap="small"):
        if not (attempt.prediction or attempt.chat.turns):
            show_prediction(attempt)
            return
        st.html(_track(attempt) + (passed_html(attempt, done) if done else _prediction_made(attempt)))
        if not marks.finished:
            show_step(attempt, done + 1)
            return
        show_takeaway(attempt)
        following = course.beside(attempt.lesson, 1)
        st.button(
            "Next lesson" if following else "Back to all lessons",
            type="primary",
            on_click=go_to,
            args=(LessonPosition(following) if following else None,),
        )


def show_prediction(attempt: Attempt) -> None:
    predict = attempt.lesson.predict
    st.html(f'<div class="cp-task">{_heading("First, predict")}{formatted(predict.question)}</div>')
    with st.container(gap="xsmall", key="predictions"):
        for number, option in enumerate(predict.options, 1):
            st.button(
                literal(option),
                key=f"predict-{number}",
                width="stretch",
                wrap=True,
                type="primary" if number == attempt.prediction else "secondary",
                on_click=notices.show_errors(attempt.predict),
                args=(number,),
            )


def show_step(attempt: Attempt, number: int) -> None:
    lesson, marks = attempt.lesson, attempt.marks
    step, done = lesson.steps[number - 1], len(marks.passed)
    html = (
        f'<div class="cp-task">{_heading(f"Step {number} of {len(lesson.steps)}")}{formatted(step.do)}</div>'
    )
    if number <= done:
        st.html(html + passed_html(attempt, number))
        return
    if number > done + 1:
        html += notices.as_html(f"Step {done + 1} comes first. “Show me” does it too.")
    elif marks.missing:
        html += notices.as_html(f"Not yet. {marks.missing}", "warning")
    elif marks.turns_met:
        html += notices.as_html(f"{marks.turns_met} of {step.turns} sent. Keep going.")
    st.html(html)
    hinted = f"hint-{attempt.chat.id}-{number}"
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Hint", icon=":material/lightbulb:"):
            st.session_state[hinted] = not st.session_state.get(hinted)
        st.button(
            "Show me",
            icon=":material/play_arrow:",
            on_click=notices.show_errors(_show),
            args=(attempt, number),
        )
    if st.session_state.get(hinted):
        st.html(f'<div class="cp-hint">{formatted(step.hint)}</div>')


def show_takeaway(attempt: Attempt) -> None:
    predict = attempt.lesson.predict
    verdict, guess = "The answer", ""
    if attempt.prediction == predict.answer:
        verdict = "You predicted it"
    elif attempt.prediction:
        guess = f'<div class="cp-quiet">You said “{escape(predict.options[attempt.prediction - 1])}”.</div>'
    st.html(
        f'<div class="cp-verdict"><div class="cp-quiet">{formatted(predict.question)}</div>{guess}'
        f"<b>{verdict}: {escape(predict.options[predict.answer - 1])}</b>{formatted(predict.why)}</div>"
        f'<div class="cp-task cp-takeaway">{_heading("Takeaway")}{formatted(attempt.lesson.takeaway)}</div>'
    )


def passed_html(attempt: Attempt, number: int) -> str:
    return (
        f'<div class="cp-passed" role="status">{_heading(f"✓ Step {number} done")}'
        f"{formatted(attempt.marks.passed[number - 1])}</div>"
    )


def _prediction_made(attempt: Attempt) -> str:
    if not attempt.prediction:
        return ""
    option = attempt.lesson.predict.options[attempt.prediction - 1]
    return f'<div class="cp-quiet">You predicted “{escape(option)}”. Now find out.</div>'


def _track(attempt: Attempt) -> str:
    done, total = len(attempt.marks.passed), len(attempt.lesson.steps)
    bars = '<i class="cp-filled"></i>' * done + "<i></i>" * (total - done)
    return f'<div class="cp-track" role="img" aria-label="{done} of {total} steps done">{bars}</div>'


def _heading(text: str) -> str:
    return f'<div class="cp-eyebrow">{text}</div>'


def _show(attempt: Attempt, number: int) -> None:
    wait_until_idle(attempt.chat)
    model = attempt.real_model
    if show(attempt.lesson, number, attempt.chat, state.access(model), model):
        st.toast("Something was in the way, so the mock played the steps again from the start.")
