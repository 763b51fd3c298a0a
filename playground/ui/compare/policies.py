"""The policies to set beside the recommended one, and what can be done with that one."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from playground.analysis.take_home import snippet
from playground.core.errors import InputError
from playground.core.sources import POLICY_COLOURS
from playground.features.compare.advice import SENT_NOT_SOLVED, cautions, warnings, worth_showing
from playground.features.compare.outcome import Outcome
from playground.features.compare.report import summary_row
from playground.memory import Policy, parse_policy
from playground.savings.changes import policy_change
from playground.text.tables import as_csv
from playground.ui import state
from playground.ui.compare.question import OPEN
from playground.ui.compare.view import CompareView
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.choices import recall, remember
from playground.ui.widgets.dialogs import open_dialog
from playground.ui.widgets.downloads import download
from playground.ui.widgets.notices import showing_progress
from playground.ui.widgets.sharing import show_share_button
from playground.ui.widgets.text import literal

if TYPE_CHECKING:
    from playground.analysis.report.report import Report

LOSSES = "What is lost"
_OWN, _PICKER = "compare-own-policies", "compare-policies"


def with_policies(view: CompareView) -> CompareView:
    """Adds those to show side by side: the best, and then the user's or some that set it off."""
    others = []
    with showing_progress() as progress:
        for name in _own():
            with notices.shown_here():
                others.append(view.comparison.outcome(_allowed(name), progress))
    best = replace(view, chosen=tuple(others)).best
    recorded = (each for each in view.found.outcomes if each.policy is None)
    chosen = dict.fromkeys(filter(None, (best, *recorded, *(others or _usual(view)))))
    return replace(view, chosen=tuple(chosen)[: len(POLICY_COLOURS)])


def pick_policies(view: CompareView) -> None:
    best = view.best
    shown, tried = (
        [each.label for each in some if each.policy and each is not best]
        for some in (view.chosen, view.found.outcomes)
    )
    st.session_state[_PICKER] = shown
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.multiselect(
            "Compare it with",
            list(dict.fromkeys(shown + tried)),
            accept_new_options=True,
            max_selections=len(POLICY_COLOURS) - len(view.chosen) + len(shown),
            help="Choose from those tried, or type any policy, such as window:20 or tokens:4000,step=1000.",
            key=_PICKER,
            on_change=notices.show_errors(partial(_save_policies, best)),
        )
        if best and best.lacks:
            st.button("See what is lost", on_click=st.session_state.update, args=({"compare-tab": LOSSES},))
        if best and best.policy:
            st.button("Code", icon=":material/code:", on_click=open_policy, args=(view, best.policy))
            _offer_chat(view, best.policy, "compare-to-chat")
        show_share_button(
            partial(_report, view), view.question.chat if view.question.source == OPEN else None
        )


def download_table(view: CompareView) -> None:
    outcomes, per_day = view.outcomes, view.question.per_day

    def table() -> bytes:
        rows = [summary_row(outcome, per_day) for outcome in outcomes]
        return as_csv(list(rows[0]), (list(row.values()) for row in rows))

    download(f"All {len(outcomes)} as CSV", "policies.csv", table)


def _report(view: CompareView) -> "Report":
    from playground.features.compare.report import compare_report

    question, plan = view.question, view.plan
    notes = [
        *plan.remarks,
        SENT_NOT_SOLVED,
        *cautions(view.found, view.chosen, suggested=False),
        *warnings(view.replayers, view.chosen[:1]),
    ]
    return compare_report(
        view.outcomes,
        view.chosen,
        question.goal,
        plan.headline(question.per_day),
        plan.rows(),
        notes,
        view.place,
    )


def open_policy(view: CompareView, policy: Policy) -> None:
    open_dialog(literal(policy.in_words), partial(_show_policy, view, policy), "large")


def _show_policy(view: CompareView, policy: Policy) -> None:
    replayer = view.replayers[view.place]
    _offer_chat(view, policy, "compare-row-to-chat")
    if command := policy_change(policy, "", view.replayers).code:
        st.caption("For a program in any language, with no change to it:")
        st.code(command, "bash", wrap_lines=True)
    st.caption("Or in your own Python:")
    st.code(
        snippet(policy, replayer.setup, replayer.inputs(()).tools, replayer.conversation, replayer.notes),
        "python",
    )


def _offer_chat(view: CompareView, policy: Policy, key: str) -> None:
    which = (
        f"conversation {view.replayers[view.place].number}" if len(view.replayers) > 1 else "the conversation"
    )
    if st.button(
        "Use this policy in Chat", key, type="primary", help=literal(f"Opens {which} under {policy}.")
    ):
        dialogs.forget()
        _use_in_chat(view, policy)


def _use_in_chat(view: CompareView, policy: Policy) -> None:
    chat, replayer = view.question.chat, view.replayers[view.place]
    # The replay's cost may have counted on a cache that Chat must then ask for too.
    setup = replace(replayer.setup, policy=str(policy))
    if view.question.source == OPEN:
        chat.configure(replace(chat.setup, policy=setup.policy, cache_control=setup.cache_control))
    else:
        transcript = replayer.transcript.sendable()
        if (chat.conversation, chat.setup) != (transcript.conversation, setup):  # Or it is a second click.
            chat = state.open_chat(
                chat.workspace.create(
                    transcript.conversation,
                    title=transcript.title,
                    setup=setup,
                    notes=transcript.notes,
                    documents=transcript.documents,
                )
            )
    other = f" Its model is still {chat.setup.model}." if chat.setup.model != setup.model else ""
    notices.later(f"This conversation now uses {policy}.{other}", "success")
    st.switch_page("pages/chat.py")


def _own() -> list[str]:
    return recall(_OWN, list[str](), list[str])


def _allowed(name: str) -> Policy:
    policy = parse_policy(name)
    if policy.embed and not state.access().may_embed:
        raise InputError("This shared server has no local embedding model. Leave the embed option out.")
    return policy


def _save_policies(best: Outcome | None) -> None:
    """The best is not in the picker, but stays if it was the user who thought of it."""
    names = [str(_allowed(name)) for name in st.session_state[_PICKER]]
    names += [name for name in _own() if best and name == best.label]
    remember(_OWN, list(dict.fromkeys(names)))


def _usual(view: CompareView) -> list[Outcome | None]:
    """Those that the advice names, the nearest miss, and a plain trim, which is what people try first."""
    outcomes, goal = view.found.outcomes, view.question.goal
    sizes = {
        each: p.size or 0 for each in outcomes if (p := each.policy) and p.name == "tokens" and not p.step
    }
    trims = sorted(sizes, key=sizes.__getitem__)
    return [*worth_showing(outcomes, goal), goal.nearest_miss(outcomes), *trims[len(trims) // 2 :][:1]]
