"""The survival map: a row for each fact, a column for each turn, and what became of the one in the other."""

from collections.abc import Sequence
from functools import partial
from html import escape

import streamlit as st

from playground.features.compare import STATES, Column, Outcome, State, evenly, survival
from playground.ui.compare.payload import open_probe, open_turn
from playground.ui.compare.view import CompareView
from playground.ui.widgets import notices
from playground.ui.widgets.clickable import clickable
from playground.ui.widgets.text import literal, opening

MOST_ROWS = 40
_LABELS_ACROSS = 15
_SIGNS = dict(zip(STATES, ("", "r", "=", "s", "!", "·"), strict=True))
"""So that colour is never the only cue."""


def show_survival_map(view: CompareView) -> None:
    askings = view.comparison.askings
    if not askings:
        notices.show("The map follows the probes' facts, and there are none. Add some under Probes.")
        return
    outcomes = {str(each.policy): each for each in view.chosen}
    name = st.segmented_control(
        "Policy",
        list(outcomes),
        default=next(iter(outcomes)),
        required=True,
        format_func=literal,
        label_visibility="collapsed",
    )
    outcome, numbers = outcomes[name], evenly(range(len(askings)), MOST_ROWS)
    with st.spinner("Following each fact…"):
        columns = view.kept(
            ("map", outcome), lambda: survival(outcome.replays[0], [askings[number] for number in numbers])
        )
    clickable(_map(view, outcome, numbers, columns), "compare-map", partial(_open, view, outcome))
    about = "Click a square to open that request. Stale: the old value was sent without its correction."
    if len(columns) < len({cue.turn for cue in view.scenario.cues}):
        about += f" {len(columns)} evenly spaced turns are shown."
    if len(numbers) < len(askings):
        about += f" {len(numbers)} of the {len(askings):,} probes are shown."
    st.caption(about)


def _open(view: CompareView, outcome: Outcome, action: str) -> None:
    kind, _, number = action.partition(":")
    (open_turn if kind == "turn" else open_probe)(view, outcome, int(number))


def _map(view: CompareView, outcome: Outcome, numbers: Sequence[int], columns: Sequence[Column]) -> str:
    turns = [outcome.replays[0].replies[column.number - 1].cue.turn for column in columns]
    every = -(-len(turns) // _LABELS_ACROSS)
    head = "".join(f"<small>{turn if at % every == 0 else ''}</small>" for at, turn in enumerate(turns))
    cells = [f"<small>Turn</small>{head}<small>When asked</small>"]
    for row, number in enumerate(numbers):
        question = view.comparison.askings[number].probe.question
        cells.append(f'<span title="{escape(question)}">{escape(opening(question, 80))}</span>')
        for turn, column in zip(turns, columns, strict=True):
            state = column.states[row]
            # The keyboard stops once a row. It reaches any turn from the Turn by turn tab.
            cells.append(
                _cell(state, f"turn:{turn}", f"Turn {turn}", 'tabindex="-1"') if state else "<i></i>"
            )
        cells.append(_cell(outcome.recall.states[number], f"probe:{number}", "When asked", "data-asked"))
    key = "".join(
        f'<span class="cp-key"><b class="cp-state-{at}">{_SIGNS[state]}</b>{state}</span>'
        for at, state in enumerate(STATES)
    )
    return f'{key}<div class="cp-survival" style="--turns:{len(turns)}">{"".join(cells)}</div>'


def _cell(state: State, action: str, when: str, more: str) -> str:
    label = f"{when}: {state}"
    return (
        f'<button class="cp-state-{STATES.index(state)}" data-action="{action}" title="{label}" '
        f'aria-label="{label}" {more}>{_SIGNS[state]}</button>'
    )
