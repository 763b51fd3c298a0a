"""The calls one by one: a search, a chart, and whichever call is picked."""

from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from html import escape
from itertools import accumulate

import streamlit as st

from playground.analysis.breakdown import Breakdown
from playground.core.billing import dollars
from playground.features.traces.analysis import PIECED_TOGETHER, as_chat, body_of, changes_in
from playground.features.traces.example import EXAMPLE_SEARCH
from playground.features.traces.search import Sighting, search
from playground.store import Scratch
from playground.text.wording import counted, opening
from playground.ui import state
from playground.ui.chat.charts import Mark, draw_chart
from playground.ui.chat.watch import bar_html
from playground.ui.traces.sources import EXAMPLE
from playground.ui.traces.view import TraceView
from playground.ui.widgets import notices
from playground.ui.widgets.call import pick_view, show_call
from playground.ui.widgets.choices import bound
from playground.ui.widgets.dialogs import close, open_dialog
from playground.ui.widgets.downloads import download_csv


def show_one_call(view: TraceView, at: int) -> None:
    calls = view.analysis.calls
    call = calls[at]

    def step(number: int) -> None:
        """One conversation's numbers may have gaps, so this goes on to the next that it has."""
        onward = calls[at:] if number >= call.number else reversed(calls[: at + 1])
        is_far_enough = (
            each for each in onward if abs(each.number - call.number) >= abs(number - call.number)
        )
        view.pick_call(next(is_far_enough, call).number)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.number_input(
            "Call",
            calls[0].number,
            calls[-1].number,
            width=130,
            **bound(view.key(f"call-{calls[0].number}"), call.number, step),
        )
        part = pick_view("traces-call-view", ("Changes", "Payload", "Details", "Copy"))
        action = st.menu_button(
            "Try a change", ["In Chat", "In Experiments"], key="traces-try", disabled=not call.length
        )
    if action:
        _try(view, call, action == "In Chat")
    st.html(_bar_html(call))
    with st.container(key="traces-payload", gap="xsmall"):
        if part in ("Payload", "Copy") and call.request.body is None:
            st.caption(PIECED_TOGETHER)
        before = partial(body_of, call.before) if call.before else None
        show_call(part, call.call, partial(body_of, call), before, partial(changes_in, call))


def _bar_html(call: Breakdown) -> str:
    usage = call.usage
    standing = "recorded" if call.call.standing == "reported" else call.call.standing
    title = f"<b>Call {call.number:,}</b> {counted(usage.input, 'token')} ({standing})"
    facts = [
        opening(call.request.model_name),
        f"{usage.cached:,} cached",
        f"{usage.output:,} out",
        f"cost {dollars(call.call.cost)}",
        f"goes on from call {call.before.number:,}" if call.before else "",
    ]
    error = call.call.error and notices.as_html(f"It failed: {opening(call.call.error, 300)}", "error")
    bar = bar_html(title, call.call.by_source.items(), call.call.window)
    return f'{bar}<div class="cp-quiet">{escape(" · ".join(filter(None, facts)))}</div>{error}'


def _try(view: TraceView, call: Breakdown, in_chat: bool) -> None:
    from playground.features.experiments.starting import from_chat
    from playground.ui.experiments.draft import begin_draft

    workspace, (conversation, setup) = state.workspace(), as_chat(call)
    title = f"Call {call.number:,} of {view.log.name}"
    if call.missing:
        notices.later(f"About {call.missing:,} tokens of this call are not in the log, and so are not here.")
    if in_chat:
        state.open_chat(workspace.create(conversation, title=title, setup=setup))
        st.switch_page("pages/chat.py")
    scratch = Scratch(workspace, "", conversation, setup)
    scratch.rename(title)
    begin_draft(workspace, from_chat(scratch, since=len(conversation) - 1))
    st.switch_page("pages/experiments.py")


_CHARTS = {"Tokens": "Tokens", "Resent": "Cached", "Cost": "Cost"}
_CALLS_CHARTED = 250


def show_calls(view: TraceView) -> None:
    calls = view.analysis.calls
    left, right = st.columns(2, gap="medium")
    with left:
        _show_search(view)
        picked = st.session_state.get(view.key("picked"))
        last = max(range(len(calls)), key=lambda at: (bool(calls[at].length), at))
        at = next((at for at, call in enumerate(calls) if call.number == picked), last)
        _show_chart(view, at)
    with right:
        show_one_call(view, at)


def _show_search(view: TraceView) -> None:
    text = st.text_input(
        "When did the model stop seeing this?",
        placeholder=f"Try {EXAMPLE_SEARCH}" if view.log.id == EXAMPLE else "A name, a number or a phrase",
        icon=":material/search:",
        key=view.key("search"),
        persist_state="session",
    )
    if not text.strip():
        return
    asked, found = st.session_state.get("traces-found", (None, None))
    if asked != (view.analysis, text):
        found = search(view.analysis.calls, text)
        st.session_state["traces-found"] = (view.analysis, text), found
        if (not asked or asked[1] != text) and (found.lost_at or found.calls):
            view.pick_call(found.lost_at or found.calls[0])
    assert isinstance(found, Sighting)
    notices.show(found.answer, "warning" if found.lost_at else "info")


def _show_chart(view: TraceView, at: int) -> None:
    calls = view.analysis.calls
    start = max(0, min(at - _CALLS_CHARTED // 2, len(calls) - _CALLS_CHARTED))
    shown = calls[start : start + _CALLS_CHARTED]
    with st.container(horizontal=True, vertical_alignment="center", gap="small", wrap=False):
        chart = st.segmented_control(
            "Chart",
            list(_CHARTS),
            default="Tokens",
            required=True,
            format_func=_CHARTS.__getitem__,
            key="traces-chart",
            label_visibility="collapsed",
            size="small",
        )
        part = f"Calls {shown[0].number:,} to {shown[-1].number:,}. " if len(shown) < len(calls) else ""
        st.caption(f"{part}Click a bar for its call.")
        st.button(
            "Table",
            size="small",
            on_click=open_dialog,
            args=("Every call", lambda: _show_table(view), "large"),
        )
    totals = list(accumulate(call.call.cost or Decimal(0) for call in calls))[start:]
    marks = {call.number: _marks(chart, call, total) for call, total in zip(shown, totals, strict=False)}
    with st.container(key="traces-chart-box"):
        draw_chart(chart, marks, view.key(f"chart-{chart}"), view.pick_call, "call")


def _marks(chart: str, call: Breakdown, total: Decimal) -> Iterator[Mark]:
    usage = call.usage
    if chart == "Tokens":
        yield from (("bar", kind, tokens, f"{tokens:,}") for kind, tokens in call.call.by_source.items())
    elif chart == "Resent":
        for part, tokens in (("resent, cached", usage.cached), ("not cached", usage.input - usage.cached)):
            yield "bar", part, tokens, f"{tokens:,} ({tokens / max(1, usage.input):.0%})"
    elif call.call.cost is not None:
        yield (
            "bar",
            "this call",
            float(call.call.cost),
            f"{dollars(call.call.cost)} ({dollars(total)} so far)",
        )


def _show_table(view: TraceView) -> None:
    import pandas as pd

    calls = view.analysis.calls
    table = pd.DataFrame(
        {
            "call": call.number,
            "conversation": call.conversation,
            "model": call.request.model_name,
            "input": call.usage.input,
            "cached": call.usage.cached,
            "not in the log": call.missing,
            "output": call.usage.output,
            "usage": call.call.standing,
            "cost (USD)": None if call.call.cost is None else float(call.call.cost),
        }
        for call in calls
    )
    chosen = st.dataframe(
        table,
        hide_index=True,
        column_config={"cost (USD)": st.column_config.NumberColumn(format="$%.6f")},
        on_select="rerun",
        selection_mode="single-row",
    )
    for row in chosen.selection.rows:
        view.pick_call(calls[row].number)
        close()
    download_csv("calls.csv", lambda: table)
