"""The optional run on a real model: its estimate, its progress, and how the probes were answered."""

from functools import partial
from html import escape

import streamlit as st

from playground.core.billing import dollars
from playground.features.compare.advice import percent
from playground.features.compare.live import VERDICTS, ProbeEstimate, ProbeJob, estimate
from playground.memory import Policy
from playground.text.wording import counted, opening
from playground.ui import state
from playground.ui.compare.question import OPEN
from playground.ui.compare.results import table
from playground.ui.compare.view import CompareView
from playground.ui.widgets import notices
from playground.ui.widgets.notices import showing_progress
from playground.ui.widgets.text import literal

_RUN = "compare-run"
_MOST_ANSWERS = 200


def show_real_model(view: CompareView) -> None:
    st.caption(
        "The other tabs say whether a fact was sent. Whether a model uses it takes real calls: it writes "
        "the summaries and answers each probe, under the policies side by side."
    )
    run, preview = st.session_state.get(_RUN, (None, None))
    if run and not run.done.is_set():
        _show_progress(run, preview)
        return
    _offer(view)
    if run:
        _show_results(run, _what_changed(run, view))


def _offer(view: CompareView) -> None:
    policies, model = _policies(view), ", ".join(dict.fromkeys(_models(view)))
    with showing_progress() as progress:
        preview = view.kept(("estimate", view.chosen), partial(estimate, view.comparison, policies, progress))
    if not preview.calls:
        notices.show("There is nothing to ask. Add probes, or a policy that summarises.")
        return
    price = "The price is unknown" if preview.cost is None else f"Estimated cost: {dollars(preview.cost)}"
    st.html(
        f"<b>{price}</b>, for about {counted(preview.calls, 'call')} and {preview.input:,} input tokens to "
        f"{escape(model)}. Your spend caps apply."
    )
    if mocked := [each for each in _models(view) if not state.access(each).live]:
        notices.show(
            f"The mock is answering for {mocked[0]}. To run this, choose that model under the model button "
            "in Chat, and switch to the real model."
        )
    elif st.button("Run on the real model", type="primary"):
        of = view.question.chat.id if view.question.source == OPEN else ""
        run = ProbeJob(view.comparison, policies, state.workspace(), state.access(_models(view)[0]), of)
        st.session_state[_RUN] = run, preview
        run.start()
        st.rerun()


@st.fragment(run_every=0.5)
def _show_progress(run: ProbeJob, preview: ProbeEstimate) -> None:
    if run.done.is_set():
        st.rerun()
    done = len(run.calls)
    said = f"{done:,} of about {counted(preview.calls, 'call')}, {dollars(run.spent)} so far"
    st.progress(min(1.0, done / preview.calls), literal(said))
    st.button("Cancel", on_click=run.cancel.set, disabled=run.cancel.is_set())


def _what_changed(run: ProbeJob, view: CompareView) -> str:
    if run.comparison is not view.comparison:
        return f"they are for “{opening(run.comparison.replayers[0].title)}”, and it or the model has changed"
    if [each.probe for each in run.askings] != list(view.comparison.probes):
        return "the probes have changed"
    return "" if set(run.policies) == set(_policies(view)) else "other policies have been chosen"


def _models(view: CompareView) -> list[str]:
    return [each.setup.model for each in view.replayers]


def _policies(view: CompareView) -> list[Policy]:
    return [each.policy for each in view.chosen if each.policy]


def _show_results(run: ProbeJob, changed: str) -> None:
    replayer = run.comparison.replayers[0]
    spent = f"{counted(len(run.calls), 'call')} to {replayer.facts.model} cost {run.spent_in_words}."
    if changed:
        notices.show(f"These results are out of date: {changed} since. Run it again.", "warning")
    if run.error:
        notices.show(f"{run.error} {spent}", "error")
    else:
        notices.show(f"Cancelled. {spent}" if run.cancel.is_set() else spent, "info")
    if not run.outcomes:
        return
    tallies = [run.tally(policy) for policy in run.policies[: len(run.outcomes)]]
    verdicts = [each for at, each in enumerate(VERDICTS) if at < 3 or any(tally[each] for tally in tallies)]
    rows = (
        [
            each.label,
            *(str(tally[verdict]) for verdict in verdicts),
            percent(each.recall.sent),
            percent(each.recall.in_summary),
            dollars(each.cost_each),
        ]
        for each, tally in zip(run.outcomes, tallies, strict=True)
    )
    header = ("Policy", *map(str.capitalize, verdicts), "Recall", "In a summary", "Replayed cost")
    st.html(table(header, rows))
    answers = sorted(run.answers, key=lambda each: each.verdict == "answered rightly")[:_MOST_ANSWERS]
    with st.expander("The answers, misses first"):
        cells = (
            (str(each.policy), each.probe.question, each.probe.answer, opening(each.reply, 300), each.verdict)
            for each in answers
        )
        names = ("Policy", "Question", "Expected", "Reply", "Verdict")
        st.html(table(names, cells, "cp-worded"))
