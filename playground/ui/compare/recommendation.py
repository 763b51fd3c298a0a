"""The one sentence, what to do with it, and which policies to look at side by side."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from html import escape

import streamlit as st

from playground.core.errors import InputError
from playground.features.compare import FULL, Outcome, best_case, cautions, recommend, runner_up, summary_row
from playground.memory import Policy, parse_policy
from playground.text.spreadsheet import as_csv
from playground.ui import state
from playground.ui.compare.charts import POLICY_COLOURS
from playground.ui.compare.question import CompareChoices
from playground.ui.compare.view import CompareView, work_out
from playground.ui.widgets import notices
from playground.ui.widgets.dialogs import open_dialog
from playground.ui.widgets.downloads import download
from playground.ui.widgets.progress import showing_progress
from playground.ui.widgets.text import counted


def show_recommendation(question: CompareChoices) -> CompareView:
    """Works it out. The sentence is drawn once the search is over, ahead of what fills in the charts."""
    # Emptied only once there is something to put in it, or each click would make the page jump.
    slot = cache(st.container().empty)

    def show_early(outcomes: Sequence[Outcome]) -> None:
        if question.goal.best(outcomes):
            slot().html(
                _advice(question, outcomes, ["The best so far. A few more policies are being tried."])
            )

    view = _with_policies(work_out(question, show_early))
    best, basis = (
        view.best,
        (
            f"Simulated from {counted(len(view.scenario.conversation), 'message')} and "
            f"{counted(len(view.comparison.askings), 'probe')}: questions that need an earlier message."
        ),
    )
    remarks = [
        runner_up(view.outcomes, question.goal),
        basis,
        *cautions(view.found, view.chosen, view.suggested),
    ]
    if best and best.policy != FULL:
        remarks.insert(0, f"{best.policy.preset.label}: {_lowered(best.policy.preset.tradeoff)}")
    doubt = best_case(view.outcomes, question.goal) if view.suggested else ""
    slot().html(_advice(question, view.outcomes, remarks, doubt))
    return view


def _advice(
    question: CompareChoices, outcomes: Sequence[Outcome], remarks: Sequence[str], doubt: str = ""
) -> str:
    sentence = escape(recommend(outcomes, question.goal, question.per_day))
    best = question.goal.best(outcomes)
    if best and best.policy != FULL:
        sentence = sentence.replace(str(best.policy), f"<code>{best.policy}</code>", 1)
    return (
        f'<div class="cp-advice{"" if best and not doubt else " cp-advice-wary"}">'
        f'<p role="status">{sentence}</p>{escape(doubt)}'
        f'<div class="cp-quiet">{escape(" ".join(filter(None, remarks)))}</div></div>'
    )


def _with_policies(view: CompareView) -> CompareView:
    """Adds the policies to show side by side: the user's, or else some that set off the best."""
    chosen = []
    with showing_progress() as progress:
        for name in st.session_state.get("compare-own-policies", ()):
            with notices.shown_here():
                chosen.append(view.comparison.outcome(_allowed(name), progress))
    return replace(view, chosen=tuple(chosen or _usual(view)))


def pick_policies(view: CompareView) -> None:
    st.session_state["compare-policies"] = names = [str(outcome.policy) for outcome in view.chosen]
    picker, actions = st.columns([6.3, 3.9], vertical_alignment="bottom")
    picker.multiselect(
        "Side by side",
        list(dict.fromkeys((*names, *(str(outcome.policy) for outcome in view.found.outcomes)))),
        accept_new_options=True,
        max_selections=len(POLICY_COLOURS),
        help="Choose from those tried, or type any policy, such as window:20 or tokens:4000,step=1000.",
        key="compare-policies",
        on_change=notices.show_errors(_save_policies),
    )
    with actions.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        _show_actions(view)


def _use_in_chat(view: CompareView, policy: Policy) -> None:
    chat = view.question.chat
    # The replay's cost counted on Anthropic's cache, which Chat must then ask for too.
    marked = view.scenario.marks_cache
    chat.configure(replace(chat.setup, policy=str(policy), cache_control=chat.setup.cache_control or marked))
    notices.later(f"This conversation now uses {policy}.", "success")
    st.switch_page("pages/chat.py")


def _show_actions(view: CompareView) -> None:
    if best := view.best:
        if st.button("Use this policy in Chat", type="primary", help=f"Sets {best.policy}."):
            _use_in_chat(view, best.policy)
        code = view.scenario.snippet(best.policy)
        st.button(
            "Python",
            icon=":material/code:",
            on_click=open_dialog,
            args=(f"{best.policy.preset.label}, in your own code", partial(st.code, code, "python"), "large"),
        )
    outcomes, per_day = view.outcomes, view.question.per_day

    def table() -> bytes:
        rows = [summary_row(outcome, per_day) for outcome in outcomes]
        return as_csv(list(rows[0]), (list(row.values()) for row in rows))

    download("CSV", "policies.csv", table)


def _allowed(name: str) -> Policy:
    policy = parse_policy(name)
    if policy.embed and not state.access().may_embed:
        raise InputError("This shared server has no local embedding model. Leave the embed option out.")
    return policy


def _save_policies() -> None:
    policies = map(_allowed, st.session_state["compare-policies"])
    st.session_state["compare-own-policies"] = list(dict.fromkeys(map(str, policies)))


def _usual(view: CompareView) -> list[Outcome]:
    """The best, the nearest miss, full history, and two trims and a summary at one budget."""
    outcomes = view.found.outcomes
    summary = next((each for each in outcomes if each.policy.name == "summary"), None)
    trims = [each for each in outcomes if each.policy.name == "tokens" and not each.policy.mask]
    size = summary.policy.size if summary else trims[len(trims) // 2].policy.size if trims else None
    alike = sorted((each for each in trims if each.policy.size == size), key=lambda each: each.policy.step)
    miss = view.question.goal.nearest_miss(outcomes)
    usual = (view.best, miss, outcomes[0], *(alike or outcomes[1:2]), summary)
    return list(dict.fromkeys(filter(None, usual)))


def _lowered(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]
