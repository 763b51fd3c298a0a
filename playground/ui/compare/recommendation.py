"""The advice, and what a reader must know before taking it."""

from collections.abc import Sequence
from functools import cache, partial
from html import escape

import streamlit as st

from playground.features.compare.advice import advice, best_case, losses_in, runner_up
from playground.features.compare.cautions import SENT_NOT_SOLVED, cautions, warnings
from playground.features.compare.outcome import Outcome
from playground.memory import Policy
from playground.ui.compare.policies import with_policies
from playground.ui.compare.question import CompareChoices
from playground.ui.compare.view import CompareView, work_out
from playground.ui.widgets.importer import show_skipped
from playground.ui.widgets.text import counted

_WORST_NAMED = 3


def show_recommendation(question: CompareChoices) -> CompareView:
    """Works it out. The advice is drawn once the search is over, ahead of what fills in the charts."""
    # Emptied only once there is something to put in it, or each click would make the page jump.
    slot = cache(st.container().empty)

    def show_early(outcomes: Sequence[Outcome]) -> None:
        if question.goal.best(outcomes):
            slot().html(_html(question, outcomes, ["The best so far. A few more policies are being tried."]))

    view = with_policies(work_out(question, show_early))
    doubt = best_case(view.outcomes, question.goal) if view.suggested else ""
    slot().html(_html(question, view.outcomes, _remarks(view), doubt))
    with st.container():
        shown = [view.best] if view.best else []
        show_skipped(view.kept(("warnings", *shown), partial(warnings, view.replayers, shown)))
    return view


def _remarks(view: CompareView) -> list[str]:
    best, remarks = view.best, []
    if best is view.outcomes[0]:
        remarks.append(runner_up(view.outcomes, view.question.goal))
    elif best and best.policy:
        remarks.append(_explained(best.policy))
    if best and len(best.replays) > 1 and (worst := best.worst(_WORST_NAMED)):
        named = "; ".join(f"{part.replays[0].replayer.number} ({losses_in(part)})" for part in worst)
        remarks.append(f"The conversations that fare worst: {named}.")
    messages = sum(len(replayer.conversation) for replayer in view.replayers)
    basis = (
        f"Simulated from {counted(messages, 'message')} and {counted(len(view.comparison.askings), 'probe')}."
    )
    return [*remarks, basis, SENT_NOT_SOLVED, *cautions(view.found, view.chosen, view.suggested)]


def _explained(policy: Policy) -> str:
    """Full history's own description would belie the options that mask or cap it."""
    if policy.name != "full":
        return f"{policy.preset.label}: {policy.preset.tradeoff[0].lower()}{policy.preset.tradeoff[1:]}"
    chosen = "; ".join(each.label.lower() for each in policy.options if getattr(policy, each.name))
    return f"It sends every message, with these options: {chosen}." if chosen else "It sends every message."


def _html(
    question: CompareChoices, outcomes: Sequence[Outcome], remarks: Sequence[str], doubt: str = ""
) -> str:
    first, *rest = map(escape, advice(outcomes, question.goal, question.per_day))
    best = question.goal.best(outcomes)
    if best and best is not outcomes[0]:
        first = first.replace(escape(best.label), f"<code>{escape(best.label)}</code>", 1)
    return (
        f'<div class="cp-advice{"" if best and not doubt else " cp-advice-wary"}">'
        f'<p role="status">{first}</p>{" ".join([*rest, escape(doubt)])}'
        f'<div class="cp-quiet">{escape(" ".join(filter(None, remarks)))}</div></div>'
    )
