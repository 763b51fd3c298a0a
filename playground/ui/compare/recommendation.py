"""The savings plan, as Compare and Traces both show it."""

from dataclasses import replace
from functools import partial

import streamlit as st
from markupsafe import escape

from playground.features.compare.advice import SENT_NOT_SOLVED, SUGGESTED, cautions, losses_in, warnings
from playground.features.compare.suggesting import suggest_probes
from playground.features.experiments.experiment import Variant
from playground.savings.changes import Change
from playground.store import Scratch
from playground.text.wording import counted
from playground.ui.compare.policies import with_policies
from playground.ui.compare.question import CompareChoices
from playground.ui.compare.view import CompareView, work_out
from playground.ui.widgets import notices
from playground.ui.widgets.importer import show_skipped
from playground.ui.widgets.text import with_code

_WORST_NAMED = 3


def show_plan(question: CompareChoices, with_cautions: bool = True) -> CompareView:
    with st.container():
        view = with_policies(work_out(question))
        plan = view.plan
    changes = "".join(f"<li>{_change_html(each, plan.effect_of(each))}</li>" for each in plan.changes)
    is_well = plan.best and not any(each.kind == "history" for each in plan.changes)
    st.html(
        f'<div class="cp-advice cp-plan{"" if is_well else " cp-advice-wary"}">'
        f'<p role="status">{escape(plan.headline(question.per_day))}</p>{changes and f"<ol>{changes}</ol>"}'
        f"{escape(' '.join([*plan.remarks, _about_drafts(view)]))}"
        f'<div class="cp-quiet">{escape(" ".join(_remarks(view))) if with_cautions else ""}</div></div>'
    )
    with st.container():
        shown = [view.best] if view.best else []
        if with_cautions:
            show_skipped(view.kept(("warnings", *shown), partial(warnings, view.replayers, shown)))
        if plan.unvouched:
            with st.expander("Other savings, which we can price but not vouch for"):
                for change in plan.unvouched:
                    _show_unvouched(view, change)
    return view


def _change_html(change: Change, effect: str) -> str:
    name = f" <code>{escape(change.name)}</code>" if change.name else ""
    code = f'<div class="cp-mono">{escape(change.code)}</div>' if change.code else ""
    return (
        f"<details><summary><b>{escape(change.description)}</b> {escape(effect and f'{effect}.')}{name}"
        "</summary>"
        f"{escape(change.evidence)} {with_code(change.how)}{code}</details>"
    )


def _show_unvouched(view: CompareView, change: Change) -> None:
    from playground.features.experiments.starting import from_chat
    from playground.ui.experiments.draft import begin_draft

    with st.container(horizontal=True, vertical_alignment="center"):
        effect = view.plan.effect_of(change)
        st.html(f"<b>{escape(change.description)}</b> {escape(effect)}. {escape(change.evidence)}")
        if not st.button("Try it in an experiment", key=f"plan-try-{change.kind}"):
            return
    replayer, workspace = view.replayers[view.place], view.question.chat.workspace
    results = {
        replayer.tool_at(at): each.text for at, each in enumerate(replayer.conversation) if each.tool_result
    }
    tools = replayer.setup.tools
    custom = tuple(
        replace(each, result=each.result or results.get(each.tool.name) or "Done.") for each in tools.custom
    )
    if custom:
        notices.later("Here each tool always gives the last result that it gave in the run.")
    if replayer.biller.changed_prompts:
        notices.later("Here the system prompt stays as it first was, so a cache serves more than in the run.")
    scratch = Scratch(
        workspace, "", replayer.conversation, replace(replayer.setup, tools=replace(tools, custom=custom))
    )
    scratch.rename(replayer.title)
    draft = from_chat(scratch)
    if change.kind == "model":
        variants = (Variant("Original", model=replayer.setup.model), Variant("Cheaper", model=change.name))
    else:
        variants = (Variant("Original", system=draft.system), Variant("Shorter", system=draft.system))
        notices.later("Shorten the second variant's system prompt, and then run it.")
    begin_draft(workspace, replace(draft, variants=variants))
    st.switch_page("pages/experiments.py")


def _about_drafts(view: CompareView) -> str:
    def has_drafts() -> bool:
        own = [
            (each, probes) for each, probes in zip(view.replayers, view.work.probes, strict=True) if probes
        ]
        return any(
            not set(probes).isdisjoint(suggest_probes(each, len(view.replayers))) for each, probes in own
        )

    is_bundled = view.work.probes == [view.question.probes]
    return f"{SUGGESTED} Reword yours." if not is_bundled and view.kept("drafts", has_drafts) else ""


def _remarks(view: CompareView) -> list[str]:
    best, remarks = view.best, []
    if best and len(best.replays) > 1 and (worst := best.worst(_WORST_NAMED)):
        named = "; ".join(f"{part.replays[0].replayer.number} ({losses_in(part)})" for part in worst)
        remarks.append(f"The conversations that fare worst: {named}.")
    messages = counted(sum(len(replayer.conversation) for replayer in view.replayers), "message")
    basis = f"Simulated from {messages} and {counted(len(view.comparison.askings), 'probe')}."
    return [*remarks, basis, SENT_NOT_SOLVED, *cautions(view.found, view.chosen, suggested=False)]
