"""One recorded call: its budget bar, what changed since the call before, and what it was sent."""

from functools import partial
from html import escape

import streamlit as st

from playground.analysis.breakdown import Breakdown
from playground.core.billing import dollars
from playground.features.traces.analysis import changes_in
from playground.features.traces.payload import PIECED_TOGETHER, as_chat, body_of
from playground.store import Scratch
from playground.ui import state
from playground.ui.chat.budget import bar_html
from playground.ui.traces.view import TraceView
from playground.ui.widgets import notices
from playground.ui.widgets.binding import bound
from playground.ui.widgets.call import pick_view, show_call
from playground.ui.widgets.text import counted, opening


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
        action = st.menu_button("Try a change", ["In Chat", "In Experiments"], key="traces-try")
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
