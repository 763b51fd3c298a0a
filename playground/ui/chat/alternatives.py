"""The dialog that tries one turn another way, and sets the replies side by side."""

from collections.abc import Sequence
from html import escape
from typing import Any

import streamlit as st

from playground.analysis.diff import diff, stored_request
from playground.core.billing import dollars
from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.engine import preview
from playground.features.experiments.alternatives import ALTERNATIVE_FACTORS, Alternative, AskedTurn
from playground.features.experiments.factors import FACTORS
from playground.features.experiments.result import Result
from playground.features.experiments.runner import ExperimentJob, start
from playground.store import Chat, Scratch
from playground.ui import state
from playground.ui.chat.sending import wait_until_idle
from playground.ui.experiments.variants import show_field
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.call import changes_html
from playground.ui.widgets.message_parts import tool_call_html
from playground.ui.widgets.text import formatted, opening

_SIDE_BY_SIDE, _CHARACTERS = 2, 6000
_RUNNERS, _VALUES = "alternatives", "alternative-values"


def open_alternatives(chat: Chat, seen: Conversation, at: int) -> None:
    """Replies that were paid for are still there if the dialog is closed and opened again."""
    turn = AskedTurn.around(chat, seen, at)
    if st.session_state.get("alternatives-of") != (key := (turn.chat.id, turn.seen, turn.start)):
        st.session_state.update({"alternatives-of": key, _RUNNERS: [], _VALUES: {}})
    dialogs.open_dialog(f"Try message {turn.start} another way", lambda: _draw(turn), "large")


def _draw(turn: AskedTurn) -> None:
    runners: list[ExperimentJob] = st.session_state[_RUNNERS]
    values: dict[str, Any] = st.session_state[_VALUES]
    busy = next((each for each in runners if not each.done.is_set()), None)
    st.html(f'<div class="cp-quiet">“{escape(opening(turn.seen[turn.start - 1].text, 200))}”</div>')
    choice, field, action = st.columns([6, 4.4, 1.4], vertical_alignment="bottom")
    factor = choice.segmented_control(
        "Change one thing",
        ALTERNATIVE_FACTORS,
        default="model",
        required=True,
        format_func=FACTORS.__getitem__,
    )
    with field:
        value = values.get(factor, turn.value(factor))
        show_field(factor, "alternative", value, lambda new: values.update({factor: new}))
    if busy:
        action.button("Stop", icon=":material/stop:", on_click=busy.cancel.set, width="stretch")
    else:
        go = notices.show_errors(_try)
        action.button("Try it", type="primary", on_click=go, args=(turn, factor), width="stretch")
    original, *others = st.columns(1 + max(1, len(runners)), border=True)
    with original:
        st.html(_reply_html("As it is", turn.messages, turn.result))
        if st.button("Keep this one", key="keep-original"):
            dialogs.close()
    if not runners:
        cost = (
            "It is a real call, and is billed."
            if state.access(turn.chat.setup.model).live
            else "The mock answers it free."
        )
        others[0].caption(f"The other reply appears here. {cost}")
    for column, runner in zip(others, runners, strict=False):
        with column:
            _draw_alternative(runner)
    if busy:
        st.fragment(lambda: busy.done.is_set() and st.rerun(), run_every=0.3)()


def _try(turn: AskedTurn, factor: str) -> None:
    runners: list[ExperimentJob] = st.session_state[_RUNNERS]
    value, access = (
        st.session_state[_VALUES].get(factor, turn.value(factor)),
        state.access(turn.chat.setup.model),
    )
    if value == turn.value(factor):
        raise InputError(f"Choose another {FACTORS[factor].lower()} first.")
    new = Alternative.of(turn, factor, "" if value is None else value, access.live)
    for old in runners:  # A second click must not pay twice.
        is_good = not old.done.is_set() or (old.run.results and not old.run.remaining())
        if (old.run.experiment, old.run.heading.live) == (new.experiment, access.live) and is_good:
            return
    wait_until_idle(turn.chat)
    access = state.allowing(access, [value] if factor == "model" else [])
    runners[:] = [*runners, start(new, access)][-_SIDE_BY_SIDE:]


def _draw_alternative(runner: ExperimentJob) -> None:
    run = runner.run
    assert isinstance(run, Alternative)
    title = f"{FACTORS[run.factor]}: {opening(str(run.value or 'none'), 60)}"
    if not runner.done.is_set():
        st.html(f'<b>{escape(title)}</b><div class="cp-live cp-quiet" aria-busy="true">Writing…</div>')
        return
    result, is_waiting = run.result, any(each.outcome == "waiting" for each in run.scratch.turns)
    problem = "" if is_waiting else result.error if result else run.heading.halted
    st.html(
        _reply_html(title, run.messages, result if run.scratch.calls else None)
        + (problem and notices.as_html(problem, "error"))
        + _difference_html(run)
    )
    if not problem and st.button("Keep this one", key=f"keep-{run.heading.id}"):
        wait_until_idle(run.turn.chat)
        run.keep()
        notices.later(f"Kept. This conversation now has {title}. Undo brings the old reply back.", "success")
        dialogs.close()


def _reply_html(title: str, messages: Sequence[Message], result: Result | None) -> str:
    replies = [each for each in messages if each.role == "assistant"][-10:]
    body = "".join(
        formatted(each.text[:_CHARACTERS]) + "".join(map(tool_call_html, each.tool_calls)) for each in replies
    )
    figures = '<div class="cp-quiet">No call of this turn is stored here, so it has no figures.</div>'
    if result:
        usage = result.usage
        cells = {
            f"in, {usage.cached:,} cached" if usage.cached else "tokens in": f"{usage.input:,}",
            "out": f"{usage.output:,}",
            f"cost ({result.standing})": dollars(result.cost),
            "in all": f"{result.seconds:.1f} s",
        }
        drawn = "".join(f"<div><b>{value}</b><span>{label}</span></div>" for label, value in cells.items())
        figures = f'<div class="cp-figures">{drawn}</div><div class="cp-quiet">{escape(result.remark)}</div>'
    return f'<b>{escape(title)}</b>{figures}<div class="cp-alternative" tabindex="0">{body}</div>'


def _difference_html(run: Alternative) -> str:
    """Between the two turns' first requests."""
    chat, turn = run.turn.chat, run.turn
    if not (new := _first_reply(run.scratch.calls)):
        return ""
    if old := _first_reply(turn.calls):
        before = stored_request(old, chat.workspace.body(old.id))
    else:
        asked = turn.seen.upto(turn.start)
        unchanged = Scratch(chat.workspace, chat.id, asked, chat.setup, chat.notes, chat.documents)
        before = preview(unchanged, state.access(chat.setup.model)).request
    changes = diff(before, stored_request(new, chat.workspace.body(new.id)))
    return f'<div class="cp-alternative" tabindex="0">{changes_html(changes, "In the request")}</div>'


def _first_reply(calls: Sequence[Call]) -> Call | None:
    return next((call for call in calls if call.purpose == "reply"), None)
