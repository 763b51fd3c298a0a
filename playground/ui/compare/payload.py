"""One replayed request, byte for byte. It is assembled again and encoded only when it is opened."""

from collections.abc import Sequence
from functools import partial
from html import escape

import streamlit as st

from playground.analysis.diff import Change, diff, lines_of
from playground.analysis.replay import Replay
from playground.core.billing import dollars
from playground.core.context import Context
from playground.core.sources import SOURCE_COLOURS
from playground.features.compare.comparison import Comparison
from playground.features.compare.outcome import Outcome
from playground.features.compare.report import body_of
from playground.features.compare.survival import Asking
from playground.ui.widgets import notices
from playground.ui.widgets.call import payload_html, pick_view, show_call
from playground.ui.widgets.dialogs import open_dialog
from playground.ui.widgets.text import swatch
from playground.wire import encode

_MOST_RANGES = 30


def open_call(parts: Sequence[Outcome], shown: Outcome, number: int) -> None:
    """`parts` are one conversation's outcomes, to choose between."""
    st.session_state["compare-payload-call"] = number
    st.session_state["compare-payload-policy"] = shown.label
    open_dialog("What the model was sent", partial(_show_call, parts), "large")


def open_probe(comparison: Comparison, asking: Asking, outcome: Outcome) -> None:
    def draw() -> None:
        context = comparison.asked_after(asking, outcome.replays[0])
        _show_context(context, f"The probe under {outcome.label}: {context.tokens:,} tokens.")
        st.html(payload_html(lines_of(encode(asking.replayer.request(context)).body), []))

    open_dialog("What the model would be sent", draw, "large")


def _show_call(parts: Sequence[Outcome]) -> None:
    outcomes = {each.label: each for each in parts}
    left, right = st.columns([3, 1])
    outcome = outcomes[left.selectbox("Policy", list(outcomes), key="compare-payload-policy")]
    positions = list(outcome.replays[0].replies)
    number = right.number_input("Call", 1, len(positions), key="compare-payload-call")
    show_replayed(outcome.replays[0], positions[number - 1])


def show_replayed(replay: Replay, position: int) -> None:
    call, replayer, context = replay.replies[position], replay.replayer, replay.context(position)
    earlier = max((each for each in replay.replies if each < position), default=None)

    def changes() -> list[Change]:
        return diff(replayer.request(replay.context(earlier or 0)), replayer.request(context))

    _show_context(
        context,
        f"In turn {replayer.turn_at(position):,}: {call.usage.input:,} tokens, {call.usage.cached:,} of them "
        f"cached. Cost with its reply: {dollars(call.cost)}.",
    )
    view, before = pick_view("compare-view"), None if earlier is None else partial(body_of, replay, earlier)
    with st.container(key="replayed"):
        show_call(view, call, partial(body_of, replay, position), before, changes)


def _show_context(context: Context, about: str) -> None:
    sources = (swatch(SOURCE_COLOURS[name], f"{name} {n:,}") for name, n in context.by_source.items() if n)
    st.html(f'<div>{escape(about)}</div>{"".join(sources)}<div class="cp-quiet">{_left_out(context)}</div>')
    for warning in filter(None, (context.overflow, context.over_budget, context.shortened)):
        notices.show(warning, "warning")


def _left_out(context: Context) -> str:
    ranges: list[list[int]] = []
    for span in (span for span in context.spans if not span.sent):
        if ranges and ranges[-1][1] == span.start:
            ranges[-1][1] = span.stop
        else:
            ranges.append([span.start, span.stop])
    named = [f"{start + 1}–{stop}" if stop - start > 1 else str(stop) for start, stop in ranges]
    more = " and more" if len(named) > _MOST_RANGES else ""
    return f"Messages left out: {', '.join(named[:_MOST_RANGES]) or 'none'}{more}."
