"""The survival map: a row for each fact, a column for each call, and what became of the one in the other."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from playground.features.compare.outcome import Outcome
from playground.features.compare.survival import STATES, Asking, Column, State, survival
from playground.text.wording import evenly
from playground.ui.compare.payload import open_call, open_probe
from playground.ui.compare.view import CompareView
from playground.ui.widgets.clickable import clickable
from playground.ui.widgets.text import opening

MOST_ROWS = 40
_LABELS_ACROSS = 15
_SIGNS = dict(zip(STATES, ("", "r", "=", "s", "!", "·"), strict=True))
"""So that colour is never the only cue."""


def show_survival_map(view: CompareView, outcome: Outcome) -> None:
    place = view.pick_place()
    part = outcome.parts[place]
    askings = [each for each in view.comparison.askings if each.replayer is view.replayers[place]]
    if not askings:
        st.caption("The map follows the probes' facts, and there are none. Add some under Probes.")
        return
    rows = evenly(list(zip(askings, part.recall.states, strict=True)), MOST_ROWS)
    with st.spinner("Following each fact…"):
        columns = view.kept(("map", part), lambda: survival(part.replays[0], [each for each, _ in rows]))

    def show(action: str) -> None:
        kind, _, number = action.partition(":")
        if kind == "call":
            open_call([each.parts[place] for each in view.chosen], part, int(number))
        else:
            open_probe(view.comparison, rows[int(number)][0], part)

    clickable(_map(rows, columns), "compare-map", show)
    about = "Click a square to open that request. Stale: the old value was sent without its correction."
    if len(columns) < len(part.replays[0].replies):
        about += f" {len(columns)} evenly spaced calls are shown."
    if len(rows) < len(askings):
        about += f" {len(rows)} of the {len(askings):,} probes are shown."
    st.caption(about)


def _map(rows: Sequence[tuple[Asking, State]], columns: Sequence[Column]) -> str:
    calls = [column.number for column in columns]
    every = -(-len(calls) // _LABELS_ACROSS)
    head = "".join(f"<small>{call if at % every == 0 else ''}</small>" for at, call in enumerate(calls))
    cells = [f"<small>Call</small>{head}<small>When asked</small>"]
    for row, (asking, when_asked) in enumerate(rows):
        question, answer = asking.probe.question, asking.probe.answer
        # A suggested question opens like all the others, and its answer tells it apart.
        label = answer if "___" in question and answer else question
        cells.append(f'<span title="{escape(question)}">{escape(opening(label, 80))}</span>')
        for call, column in zip(calls, columns, strict=True):
            state = column.states[row]
            # The keyboard stops once a row. It reaches any request from the Call by call tab.
            cells.append(
                _cell(state, f"call:{call}", f"Call {call}", 'tabindex="-1"') if state else "<i></i>"
            )
        cells.append(_cell(when_asked, f"probe:{row}", "When asked", "data-asked"))
    key = "".join(
        f'<span class="cp-key"><b class="cp-state-{at}">{_SIGNS[state]}</b>{state}</span>'
        for at, state in enumerate(STATES)
    )
    return f'{key}<div class="cp-survival" style="--calls:{len(calls)}">{"".join(cells)}</div>'


def _cell(state: State, action: str, when: str, more: str) -> str:
    label = f"{when}: {state}"
    return (
        f'<button class="cp-state-{STATES.index(state)}" data-action="{action}" title="{label}" '
        f'aria-label="{label}" {more}>{_SIGNS[state]}</button>'
    )
