"""Steps 2 and 3: the test inputs, and what the replies must do."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from playground.core.errors import InputError
from playground.core.message import check_size
from playground.features.experiments.evidence import inputs_needed
from playground.features.experiments.expectations import KINDS, Expectation
from playground.features.experiments.experiment import MAX_EXPECTATIONS, MAX_INPUTS, Experiment
from playground.features.experiments.inputs import expectations_from
from playground.features.experiments.variables import braced
from playground.ui.experiments.adding import add_typed, show_ways_to_add
from playground.ui.experiments.draft import ExperimentDraft
from playground.ui.experiments.tables import input_html
from playground.ui.widgets.binding import bound
from playground.ui.widgets.choices import select
from playground.ui.widgets.clickable import clickable
from playground.ui.widgets.model_picker import pick_model
from playground.ui.widgets.notices import show_errors
from playground.ui.widgets.text import opening

_EVERY = "every"


def show_inputs(draft: ExperimentDraft) -> None:
    experiment = draft.experiment
    st.markdown("**2. Test inputs**")
    needed = inputs_needed(max(2, len(experiment.variants)))
    st.caption(
        f"Each is sent as the next user message. "
        f"Naming a winner takes a real model and at least {needed}; the limit is {MAX_INPUTS}."
    )
    lines = [
        f"<li><b>{at + 1}</b><span>{input_html(each, 200)}"
        f"{_chips(each.expect, _id(each.identity))}</span>"
        f"{_remover(f'input:{_id(each.identity)}', f'Remove input {at + 1}')}</li>"
        for at, each in enumerate(experiment.inputs)
    ]
    if lines:
        clickable(f'<ul class="cp-cases">{"".join(lines)}</ul>', "experiment-inputs", partial(_remove, draft))
    if any(not each.text for each in experiment.inputs):
        st.text_area(
            "User message, for the inputs that have only variables or images",
            height=68,
            placeholder=f"Such as: Tell me about {_first_variable(experiment) or 'this image'}.",
            **bound("experiment-input", experiment.input, lambda text: draft.edit(input=check_size(text))),
        )
    show_ways_to_add(draft)


def _first_variable(experiment: Experiment) -> str:
    return braced([name for each in experiment.inputs for name, _ in each.vars][:1])


def show_expectations(draft: ExperimentDraft) -> None:
    experiment = draft.experiment
    st.markdown("**3. Expectations**")
    if experiment.expect:
        st.caption("A reply passes if it meets all of these, and any shown beside its input.")
        clickable(_chips(experiment.expect, _EVERY), "experiment-expect", partial(_remove, draft))
    elif any(each.expect for each in experiment.inputs):
        st.caption("A reply passes if it meets those shown beside its input.")
    else:
        st.caption("With none, you get the replies side by side, but no pass rates.")
    with st.container(horizontal=True, gap="xsmall"):
        kind = st.selectbox(
            "The reply",
            list(KINDS),
            format_func=lambda each: KINDS[each].label,
            key="expect-kind",
            persist_state="session",
        )
        scopes = {_EVERY: "Every input"} | {
            _id(each.identity): f"{at + 1}. {opening(str(each), 40)}"
            for at, each in enumerate(experiment.inputs)
        }
        if st.session_state.get("expect-for") not in scopes:
            st.session_state["expect-for"] = _EVERY
        save = partial(st.session_state.__setitem__, "expect-for")
        select("For", scopes, "expect-scope", st.session_state["expect-for"], save)
    if example := KINDS[kind].example:
        st.text_input(
            "Value",
            key="expect-value",
            persist_state="session",
            placeholder=f"For example: {example}",
            label_visibility="collapsed",
        )
    st.button("Add expectation", icon=":material/add:", on_click=show_errors(_add_expectation), args=(draft,))
    if kind == "rubric" or experiment.has_rubrics:
        pick_model("Judge", "experiment-judge", experiment.judge_model, lambda model: draft.edit(judge=model))
        st.caption("It reads the input and the reply. Each rubric costs one more call for each reply.")


def _id(value: object) -> str:
    """Rows are named by what they hold, so that a late click cannot hit the one that took its place."""
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _chips(expectations: Iterable[Expectation], owner: str) -> str:
    return "".join(
        f'<span class="cp-expectation">{escape(opening(str(each), 80))}'
        f"{_remover(f'expect:{owner}:{_id(each)}', f'Remove {opening(str(each), 40)}')}</span>"
        for each in expectations
    )


def _remover(action: str, label: str) -> str:
    return f'<button class="cp-remove" data-action="{action}" aria-label="{escape(label)}">✕</button>'


def _remove(draft: ExperimentDraft, action: str) -> None:
    what, owner, *chosen = action.split(":")
    experiment = draft.latest()
    if what == "input":
        draft.edit(inputs=tuple(each for each in experiment.inputs if _id(each.identity) != owner))
    elif expect := _expected(experiment).get(owner):
        _expect(draft, owner, tuple(each for each in expect if _id(each) not in chosen))


def _expected(experiment: Experiment) -> dict[str, tuple[Expectation, ...]]:
    return {_EVERY: experiment.expect} | {_id(each.identity): each.expect for each in experiment.inputs}


def _expect(draft: ExperimentDraft, owner: str, expect: tuple[Expectation, ...]) -> None:
    if len(expect) > MAX_EXPECTATIONS:
        raise InputError(f"The limit is {MAX_EXPECTATIONS} expectations. Remove one first.")
    if owner == _EVERY:
        draft.edit(expect=expect)
    else:
        inputs = draft.latest().inputs
        draft.edit(
            inputs=tuple(
                replace(each, expect=expect) if _id(each.identity) == owner else each for each in inputs
            )
        )


def _add_expectation(draft: ExperimentDraft) -> None:
    kind, owner = st.session_state["expect-kind"], st.session_state["expect-for"]
    new = expectations_from(kind, st.session_state["expect-value"] if KINDS[kind].example else "true")
    expected = _expected(draft.latest())
    if owner not in expected:
        raise InputError("That input has been removed. Choose another under For.")
    _expect(draft, owner, tuple(dict.fromkeys((*expected[owner], *new))))
    st.session_state["expect-value"] = ""


def _takes_value() -> bool:
    """If not, the Value field is hidden, and what it still holds was meant for another kind."""
    return bool(KINDS[st.session_state["expect-kind"]].example)


def add_pending(draft: ExperimentDraft) -> None:
    """What was typed but not yet added is meant to be run or saved too."""
    add_typed(draft)
    if st.session_state.get("expect-value", "").strip() and _takes_value():
        _add_expectation(draft)
