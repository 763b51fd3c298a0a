"""One replayed request, byte for byte. It is assembled again and encoded only when it is opened."""

from functools import partial
from html import escape

import streamlit as st

from playground.core.billing import dollars
from playground.core.context import Context
from playground.features.chat.payloads import lines_of
from playground.features.compare import Outcome
from playground.ui.compare.view import CompareView
from playground.ui.widgets import notices
from playground.ui.widgets.colours import SOURCE_COLOURS, swatch
from playground.ui.widgets.dialogs import open_dialog
from playground.ui.widgets.downloads import download
from playground.wire import encode

_LINES_AT_EACH_END, _LINE_CHARACTERS, _MOST_RANGES = 150, 4000, 30


def open_turn(view: CompareView, outcome: Outcome, turn: int) -> None:
    st.session_state["compare-payload-turn"] = turn
    st.session_state["compare-payload-policy"] = str(outcome.policy)
    open_dialog("What the model was sent", partial(_show_turn, view), "large")


def open_probe(view: CompareView, outcome: Outcome, number: int) -> None:
    def draw() -> None:
        context = view.comparison.asked(view.comparison.askings[number], outcome.policy)
        _show_request(view, context, f"Probe {number + 1} under {outcome.policy}: {context.tokens:,} tokens.")

    open_dialog("What the model would be sent", draw, "large")


def _show_turn(view: CompareView) -> None:
    outcomes = {str(each.policy): each for each in view.chosen}
    left, right = st.columns([3, 1])
    outcome = outcomes[left.selectbox("Policy", list(outcomes), key="compare-payload-policy")]
    replies = {each.call.cue.turn: each for each in outcome.charges[0] if each.call.purpose == "reply"}
    turn = right.number_input("Turn", 1, max(replies), key="compare-payload-turn")
    # A user message that another follows at once is sent with that one's turn.
    call, usage, cost = next(charge for number, charge in replies.items() if number >= turn)
    about = (
        f"Turn {call.cue.turn:,}, last request: {usage.input:,} tokens, {usage.cached:,} of them cached. "
        f"Cost with its reply: {dollars(cost)}."
    )
    _show_request(view, outcome.replays[0].context(call), about)


def _show_request(view: CompareView, context: Context, about: str) -> None:
    body = encode(view.scenario.request(context)).body
    sources = (swatch(SOURCE_COLOURS[name], f"{name} {n:,}") for name, n in context.by_source.items() if n)
    st.html(f'<div>{escape(about)}</div>{"".join(sources)}<div class="cp-quiet">{_left_out(context)}</div>')
    for warning in filter(None, (context.overflow, context.over_budget, context.shortened)):
        notices.show(warning, "warning")
    lines = [_line(line.text) for line in lines_of(body)]
    if (hidden := len(lines) - 2 * _LINES_AT_EACH_END) > 0:
        lines[_LINES_AT_EACH_END:-_LINES_AT_EACH_END] = [f"<em>… {hidden:,} more lines in the download.</em>"]
    st.html(f'<div class="cp-replayed cp-mono" tabindex="0" aria-label="Request body">{"".join(lines)}</div>')
    download("Download", "request.json", lambda: body, key="compare-request")


def _line(text: str) -> str:
    over = len(text) - _LINE_CHARACTERS
    rest = f"<em>… {over:,} more characters in the download.</em>" if over > 0 else ""
    return f"<span>{escape(text[:_LINE_CHARACTERS])}{rest}</span>"


def _left_out(context: Context) -> str:
    ranges: list[list[int]] = []
    for span in (span for span in context.spans if not span.sent):
        if ranges and ranges[-1][1] == span.start:
            ranges[-1][1] = span.stop
        else:
            ranges.append([span.start, span.stop])
    named = [f"{start + 1}–{stop}" if stop - start > 1 else str(stop) for start, stop in ranges]
    more = " and more" * (len(named) > _MOST_RANGES)
    return f"Messages left out: {', '.join(named[:_MOST_RANGES]) or 'none'}{more}."
