"""One recorded call: its budget bar, what changed since the call before, and what it was sent."""

from collections import Counter
from html import escape

import streamlit as st

from playground.analysis.diff import shown
from playground.analysis.payloads import lines_of
from playground.core.billing import dollars
from playground.features.traces.calls import PricedCall
from playground.features.traces.changes import Change, changes_in
from playground.features.traces.items import gist
from playground.features.traces.payload import PIECED_TOGETHER, as_chat, body_of
from playground.store import Scratch
from playground.ui import state
from playground.ui.chat.budget import bar_html
from playground.ui.chat.payload import payload_html
from playground.ui.traces.view import TraceView
from playground.ui.widgets import notices
from playground.ui.widgets.binding import bound
from playground.ui.widgets.downloads import download
from playground.ui.widgets.text import counted, opening, plain

_CHANGES_SHOWN, _CHARACTERS_SHOWN, _REPLY_SHOWN = 8, 600, 20_000
"""The first is of each kind."""
_CLASSES = {"added": "cp-fresh", "dropped": "cp-gone-line", "rewritten": "cp-rewritten"}


def show_call(view: TraceView, at: int) -> None:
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
        part = st.segmented_control(
            "View",
            ("Changes", "Payload", "Reply"),
            default="Changes",
            required=True,
            key="traces-call-view",
            label_visibility="collapsed",
            width="stretch",
        )
        action = st.menu_button("Try a change", ["In Chat", "In Experiments"], key="traces-try")
    if action:
        _try(view, call, action == "In Chat")
    st.html(_bar_html(call))
    with st.container(key="traces-payload", gap="xsmall"):
        if part == "Changes":
            st.html(_changes_html(call))
        elif part == "Reply":
            reply = call.recorded.reply
            st.html(plain(shown(reply)[:_REPLY_SHOWN] if reply else "The log holds no reply to this call."))
        else:
            if call.recorded.body is None:
                st.caption(PIECED_TOGETHER)
            download("Download", f"call-{call.number}.json", lambda: body_of(call), key="download-call")
            before = lines_of(body_of(call.before)) if call.before else None
            st.html(payload_html(lines_of(body_of(call)), before))


def _bar_html(call: PricedCall) -> str:
    usage, window = call.usage, call.facts.window
    standing = "recorded" if call.standing == "reported" else call.standing
    title = f"<b>Call {call.number:,}</b> {counted(usage.input, 'token')} ({standing})"
    facts = [
        opening(call.recorded.model_name),
        f"{usage.cached:,} cached",
        f"{usage.output:,} out",
        f"cost {dollars(call.cost)}",
        opening(call.recorded.place, 60),
    ]
    error = call.recorded.error and notices.as_html(
        f"It failed: {opening(call.recorded.error, 300)}", "error"
    )
    # A call that was answered did fit, whatever window is listed for its model.
    bar = bar_html(title, call.by_kind.items(), window if window and window >= usage.input else None)
    return f'{bar}<div class="cp-quiet">{escape(" · ".join(filter(None, facts)))}</div>{error}'


def _changes_html(call: PricedCall) -> str:
    changes = changes_in(call)
    counts = Counter[str](change.kind for change in changes)
    listed = ", ".join(f"{counts[kind]:,} {kind}" for kind in _CLASSES if counts[kind]) or "nothing changed"
    if call.before:
        summary = f"Since call {call.before.number:,}: {listed}."
        summary += " The model changed too." * (call.before.facts.model != call.facts.model)
    else:
        summary = "This call goes on from no other, so all of it is new."
    drawn, seen = [], Counter[str]()
    for change in changes:
        seen[change.kind] += 1
        left = counts[change.kind] - seen[change.kind]
        if seen[change.kind] <= 2 or left < _CHANGES_SHOWN - 2:
            drawn.append(_change_html(change))
        elif seen[change.kind] == 3:
            drawn.append(f"<em>… {counts[change.kind] - _CHANGES_SHOWN:,} more {change.kind}.</em>")
    return f'<div>{summary}</div><div class="cp-diff">{"".join(drawn)}</div>'


def _change_html(change: Change) -> str:
    def cut(text: str) -> str:
        return escape(text[:_CHARACTERS_SHOWN]) + "…" * (len(text) > _CHARACTERS_SHOWN)

    if change.kind == "rewritten":
        (ahead, was, behind), (_, now, _) = change.texts
        text = f"{escape(ahead)}<del>{cut(was)}</del><ins>{cut(now)}</ins>{escape(behind)}"
    else:
        text = escape(gist(change.old, 200)) if change.old else cut(change.texts[0][1])
    return f'<span class="cp-entry {_CLASSES[change.kind]}"><b>{escape(change.place)}</b> {text}</span>'


def _try(view: TraceView, call: PricedCall, in_chat: bool) -> None:
    from playground.features.experiments import from_chat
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
    begin_draft(workspace, from_chat(scratch))
    st.switch_page("pages/experiments.py")
