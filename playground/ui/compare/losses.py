"""What a policy loses: the calls that lacked something, and what became of each probe's fact."""

from collections.abc import Sequence
from functools import partial
from html import escape

import streamlit as st
from markupsafe import Markup

from playground.analysis.needs import Need, text_of
from playground.features.compare.advice import losses_in
from playground.features.compare.outcome import Lack, Outcome
from playground.features.compare.survival import STATES, Asking, Column, State, survival
from playground.text.wording import counted, evenly, opening
from playground.ui.compare.payload import open_call, open_probe, show_replayed
from playground.ui.compare.results import table
from playground.ui.compare.view import CompareView
from playground.ui.widgets.choices import pick
from playground.ui.widgets.dialogs import open_dialog
from playground.ui.widgets.scripts import clickable
from playground.ui.widgets.text import literal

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


_MOST_CALLS, _MOST_NEEDS, _AROUND = 100, 4, 110


def show_losses(view: CompareView) -> None:
    outcomes = {each.label: each for each in view.chosen}
    outcome = outcomes[
        pick(
            "Under the policy",
            {name: name for name in outcomes},
            "compare-lost-under",
            view.chosen[0].label,
            width=420,
        )
    ]
    _show_lacks(outcome)
    st.markdown("**Survival map**")
    show_survival_map(view, outcome)


def _show_lacks(outcome: Outcome) -> None:
    if not outcome.calls_with_needs:
        st.caption("No reply copies an identifier, number, path or line, so there is no call to check.")
        return
    st.markdown(f"**{len(outcome.lacks):,} of {counted(outcome.calls_with_needs, 'call')} lacked something**")
    st.caption(
        "A call is checked if its reply copied an identifier, number, path or line from an earlier message."
    )
    shown = [(part, lack) for part in outcome.worst(_MOST_CALLS) for lack in part.lacks][:_MOST_CALLS]
    if not shown:
        return
    header = ["Call", "Its reply used", "Which was in"]
    rows = [_cells(lack, at) for at, (_, lack) in enumerate(shown)]
    if len(outcome.replays) > 1:
        header.insert(0, "Conversation, worst first")
        for row, (part, lack) in zip(rows, shown, strict=True):
            row.insert(0, _place(part) if lack is part.lacks[0] else "")
    lacks = [lack for _, lack in shown]
    clickable(table(header, rows, "cp-worded cp-scrolled cp-lacks"), "compare-lacks", partial(_open, lacks))
    if len(shown) < len(outcome.lacks):
        st.caption(f"These are the first {len(shown)}.")


def _place(part: Outcome) -> str:
    replayer = part.replays[0].replayer
    return Markup("{}. {}<small>{}</small>").format(
        replayer.number, opening(replayer.title, 40), losses_in(part)
    )


def _cells(lack: Lack, row: int) -> list[str]:
    need, more = lack.needs[0], len(lack.needs) - 1
    return [
        Markup(f'<button data-action="{row}">Call {lack.number:,}</button>'),
        Markup("<code>{}</code>").format(opening(need.value, 70)) + (f" and {more:,} more" if more else ""),
        _source(lack, need),
    ]


def _source(lack: Lack, need: Need) -> str:
    replayer = lack.replay.replayer
    tool, role = replayer.tool_at(need.source), replayer.conversation[need.source].role
    return f"message {need.source + 1:,}, " + (
        f"the result of {opening(tool)}" if tool else f"from the {role}"
    )


def _open(lacks: Sequence[Lack], row: str) -> None:
    lack = lacks[int(row)]
    open_dialog(
        literal(f"What call {lack.number:,} lacked under {lack.replay.label}"), partial(_show, lack), "large"
    )


def _show(lack: Lack) -> None:
    replayer, needs = lack.replay.replayer, lack.needs
    context, reply = lack.replay.context(lack.position), lack.position
    for need in needs[:_MOST_NEEDS]:
        span = context.span_of(need.source)
        st.html(
            f'<div class="cp-need">The reply, message {reply + 1:,}, used this:'
            f"{_excerpt(text_of(replayer.conversation[reply]), need)}"
            f"It was last in {escape(_source(lack, need))}:"
            f"{_excerpt(text_of(replayer.conversation[need.source]), need)}"
            f"That message was <b>{span.fate}</b> in this request: {escape(span.why)}.</div>"
        )
    if len(needs) > _MOST_NEEDS:
        st.text("Also lacking: " + opening("; ".join(need.value for need in needs[_MOST_NEEDS:]), 600))
    with st.expander("The request"):
        show_replayed(lack.replay, lack.position)


def _excerpt(text: str, need: Need) -> str:
    spelt = next((each for each in need.spellings if each in text), "")
    before, _, after = text.partition(spelt) if spelt else ("", "", text)
    before = ("…" if len(before) > _AROUND else "") + before[-_AROUND:]
    after = after[:_AROUND] + ("…" if len(after) > _AROUND else "")
    return f'<div class="cp-mono">{escape(before)}<mark>{escape(spelt)}</mark>{escape(after)}</div>'
