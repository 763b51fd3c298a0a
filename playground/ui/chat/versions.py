"""Versions of the conversation side by side, which get the same messages until one is kept."""

from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from playground.core.billing import dollars
from playground.core.errors import InputError
from playground.core.job import Job
from playground.core.message import Message
from playground.features.experiments.factors import FACTORS
from playground.features.experiments.run import Result, summed
from playground.features.experiments.runner import ExperimentJob, start
from playground.features.experiments.side_by_side import CHANGES, SideBySide
from playground.features.experiments.tries import lane_of
from playground.store import Chat
from playground.text.wording import counted, opening
from playground.ui import state
from playground.ui.chat.composer import show_box, show_outcome
from playground.ui.chat.sending import send, show_live_reply, wait_until_idle
from playground.ui.chat.view import ChatView
from playground.ui.experiments.draft import begin_draft, open_draft
from playground.ui.experiments.replies import Reply, asked_html, open_payload, turns_html
from playground.ui.experiments.variants import show_field
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.notices import show_errors
from playground.ui.widgets.scripts import clickable
from playground.ui.widgets.text import literal

_TURNS_SHOWN = 30
_ON_THE_MOCK = (
    "A real model wrote this reply, and the mock is answering now, so two things would differ. "
    "First switch to the real model with the model button."
)


def ask_what_to_change(versions: SideBySide) -> None:
    values: dict[str, Any] = {"policy": "window:4" if versions.value("policy") == "full" else "full"}

    def draw() -> None:
        asked = versions.record.asked
        st.html(f'<div class="cp-quiet">“{escape(opening(asked[0][-1].text, 200))}”</div>')
        factor = st.segmented_control(
            "Change one thing", CHANGES, default="policy", required=True, format_func=FACTORS.__getitem__
        )
        show_field(
            factor, "version", values.get(factor, versions.value(factor)), partial(values.__setitem__, factor)
        )
        if state.access(versions.chat.setup.model).live:
            model = values.get("model") if factor == "model" else None
            st.caption(
                literal(
                    f"It sends {counted(len(asked), 'turn')} to the real {model or versions.value('model')}."
                )
            )
        elif versions.was_real:
            notices.show(_ON_THE_MOCK, "warning")
            return
        if st.button("Try it", type="primary"):
            _wait(versions.chat)
            _start(versions.adding(factor, values.get(factor)))
            dialogs.close()

    dialogs.open_dialog(f"Try message {versions.record.start + 1} another way", draw)


def show_versions(view: ChatView, versions: SideBySide) -> None:
    chat, job = view.chat, ExperimentJob.running(lane_of(view.chat))
    is_busy = bool(job or view.worker)
    with st.container(key="compose", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if versions.later:
                st.caption("Keep one version of this turn, or carry on with them all.")
                label = f"Send the {counted(versions.later, 'later message')} too"
                carry_on = show_errors(lambda: _start(versions.caught_up()))
                st.button(label, size="small", type="primary", disabled=is_busy, on_click=carry_on)
            else:
                st.caption("Each new message goes to every version, until you keep one.")
            st.button(
                "Add a version", size="small", disabled=is_busy, on_click=ask_what_to_change, args=(versions,)
            )
            if st.button("Make it an experiment", size="small", icon=":material/science:"):
                if open_draft(chat.workspace):
                    notices.later("This replaces the experiment that you had, which Undo brings back.")
                begin_draft(chat.workspace, versions.as_experiment())
                st.switch_page("pages/experiments.py")
        with st.container(key="transcript"), st.container(gap="xsmall"), notices.shown_here():
            ended = (
                "" if is_busy else "-".join([*(each.id for each in view.turns[-1:]), str(len(chat.aside))])
            )
            html = f'<div class="cp-list" data-turn="{ended}">{_as_html(versions, is_busy)}</div>'
            clickable(html, "versions", partial(_act, versions), f"{len(versions.record.asked)}{is_busy}")
            if view.worker:
                show_live_reply(view.worker, view.revision)
            elif job:
                st.html('<div class="cp-live cp-quiet" aria-busy="true">Writing…</div>')
                st.fragment(lambda: job.done.is_set() and st.rerun(), run_every=0.2)()
        with st.container(key="ending"), notices.shown_here():
            show_outcome(view)
        if is_busy:
            st.button("Stop", icon=":material/stop:", size="small", on_click=_stop, args=(job, view.worker))
        elif any(len(each.results) < len(versions.record.asked) for each in versions.branches):
            st.button("Try again", icon=":material/refresh:", on_click=show_errors(_start), args=(versions,))
        if not versions.later:
            show_box(chat, partial(_send_to_all, chat))


def _as_html(versions: SideBySide, is_busy: bool) -> str:
    asked, branches, turns = versions.record.asked, versions.branches, []
    is_mixed = len({each.standing == "simulated" for b in branches for each in b.results if each.call_id}) > 1
    for at, messages in list(enumerate(asked))[-_TURNS_SHOWN:]:
        cells = []
        for branch in branches:
            results = [*branch.results, *([Result(error=branch.error)] if branch.error else [])]
            cells.append([Reply(each) for each in results[at : at + 1] if not (each.error and is_busy)])
        if is_mixed:
            cells = [[Reply(_marked(each.result)) for each in cell] for cell in cells]
        turns.append((asked_html("user", messages[-1]), cells))
    heads = [_head(versions, at, is_busy) for at in range(len(branches))]
    return turns_html(heads, turns, "…" if is_busy else "Not sent")


def _marked(result: Result) -> Result:
    return (
        replace(result, remark=f"Written by the mock. {result.remark}")
        if result.standing == "simulated"
        else result
    )


def _head(versions: SideBySide, at: int, is_busy: bool) -> str:
    branch, chat = versions.branches[at], versions.chat
    is_whole = len(branch.results) == len(versions.record.asked)
    figures = "It has not answered every message."
    if is_whole and not (total := summed(branch.results)).usage.input:
        figures = "No call of it is stored here."
    elif is_whole and not any(each.error for each in branch.results):
        figures = f"{counted(total.usage.input, 'token')} sent, cost {dollars(total.cost)}"
        if total.uncached_cost not in (None, total.cost):
            figures += f", or {dollars(total.uncached_cost)} with no cache"
        calls = {call.id: call for call in (*chat.calls, *chat.aside)}
        made = [calls[each.call_id] for each in branch.results if each.call_id in calls]
        figures += " (real)" if any(call.live for call in made) else " (simulated)"
        if len({call.live for call in made}) > 1:
            figures = "Real replies and the mock's are not added up."
    keep = f'<button class="cp-keep" data-action="keep:{at}">Keep this one</button>'
    return (
        f"{escape(_title(versions, at))}{keep if not is_busy and (is_whole or not at) else ''}"
        f'<div class="cp-quiet">{"…" if is_busy else figures}</div>'
    )


def _title(versions: SideBySide, at: int) -> str:
    def values(factor: str) -> str:
        each_turn = (getattr(setup, factor) for setup in versions.record.setups)
        own = [versions.value(factor, at)] if at or factor == "system" else dict.fromkeys(each_turn)
        return ", then ".join(opening(str(each or "none"), 40) for each in own)

    return ("" if at else "As it is · ") + " · ".join(
        f"{FACTORS[each]}: {values(each)}" for each in versions.changed(at)
    )


def _act(versions: SideBySide, action: str) -> None:
    chat, (verb, _, number) = versions.chat, action.partition(":")
    if verb != "keep":
        own = versions.branches[0].results
        beside = (
            a.call_id
            for each in versions.branches
            for a, b in zip(own, each.results, strict=False)
            if b.call_id == action
        )
        open_payload(chat.workspace, action, next(beside, ""))
        return
    _wait(chat)
    if SideBySide.open(chat) != versions:
        raise InputError("These versions have been changed in another tab, so nothing was kept. Look again.")
    later = "The later replies stay as they were. " if versions.later else ""
    said = f"Kept “{_title(versions, int(number))}”. {later}Undo brings the old replies back."
    versions.keep(int(number), state.access(chat.setup.model))
    if int(number):
        notices.later(said, "success")


def _stop(*jobs: Job | None) -> None:
    for job in filter(None, jobs):
        job.cancel.set()


def _wait(chat: Chat) -> None:
    wait_until_idle(chat)
    if (job := ExperimentJob.running(lane_of(chat))) and not job.done.wait(1.5):
        raise InputError("A reply is still being written. Wait for it, or press Stop.")


def _start(versions: SideBySide) -> None:
    access = state.access(versions.chat.setup.model)
    tries = versions.tries(access.live)
    job = start(tries, state.allowing(access, tries.experiment.models))
    if not (access.live or versions.chat.setup.mock.words_per_second):
        job.done.wait(3)


def _send_to_all(chat: Chat, message: Message) -> None:
    _wait(chat)
    versions = SideBySide.open(chat)
    is_level = versions is not None and not versions.later
    send(chat, [message])
    if versions and is_level:
        show_errors(_start)(versions.asking(message))
