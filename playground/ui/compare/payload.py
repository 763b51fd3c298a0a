"""One replayed request, byte for byte. It is assembled again and encoded only when it is opened."""

from collections.abc import Sequence
from functools import partial
from html import escape

import streamlit as st

from playground.analysis.colours import SOURCE_COLOURS
from playground.analysis.payloads import lines_of
from playground.core.billing import dollars
from playground.core.context import Context
from playground.features.compare.comparison import Comparison
from playground.features.compare.outcome import Outcome
from playground.features.compare.scenario import Scenario
from playground.features.compare.survival import Asking
from playground.memory import Policy
from playground.ui.widgets import notices
from playground.ui.widgets.dialogs import open_dialog
from playground.ui.widgets.downloads import download
from playground.ui.widgets.legend import swatch
from playground.wire import encode

_LINES_AT_EACH_END, _LINE_CHARACTERS, _MOST_RANGES = 150, 4000, 30


def open_call(parts: Sequence[Outcome], shown: Outcome, number: int) -> None:
    """`parts` are one conversation's outcomes, to choose between."""
    st.session_state["compare-payload-call"] = number
    st.session_state["compare-payload-policy"] = shown.label
    open_dialog("What the model was sent", partial(_show_call, parts), "large")


def open_probe(comparison: Comparison, asking: Asking, policy: Policy) -> None:
    def draw() -> None:
        context = comparison.asked(asking, policy)
        show_request(asking.scenario, context, f"The probe under {policy}: {context.tokens:,} tokens.")

    open_dialog("What the model would be sent", draw, "large")


def _show_call(parts: Sequence[Outcome]) -> None:
    outcomes = {each.label: each for each in parts}
    left, right = st.columns([3, 1])
    outcome = outcomes[left.selectbox("Policy", list(outcomes), key="compare-payload-policy")]
    replies = [each for each in outcome.charges[0] if each.call.purpose == "reply"]
    call, usage, cost = replies[right.number_input("Call", 1, len(replies), key="compare-payload-call") - 1]
    about = (
        f"In turn {call.cue.turn:,}: {usage.input:,} tokens, {usage.cached:,} of them cached. "
        f"Cost with its reply: {dollars(cost)}."
    )
    show_request(outcome.replays[0].scenario, outcome.replays[0].context(call), about)


def show_request(scenario: Scenario, context: Context, about: str) -> None:
    body = encode(scenario.request(context)).body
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
