"""A run: its progress while it lasts, then the verdict, a row for each variant, and the replies."""

import time
from functools import partial

import streamlit as st

from playground.core.billing import dollars
from playground.features.experiments.cautions import cautions as experiment_cautions
from playground.features.experiments.report import MOCK_CAUTION, Summary, results_csv
from playground.features.experiments.report import report as experiment_report
from playground.features.experiments.run import Run, open_run
from playground.features.experiments.run import headings as experiment_headings
from playground.features.experiments.runner import ExperimentJob, running
from playground.features.experiments.table import finished
from playground.ui.experiments.draft import ExperimentDraft, begin_draft
from playground.ui.experiments.replies import open_payload
from playground.ui.experiments.tables import replies_html, summary_html, verdict_html
from playground.ui.experiments.toolbar import launch, offer_small_model
from playground.ui.widgets import notices
from playground.ui.widgets.choices import select
from playground.ui.widgets.clickable import clickable
from playground.ui.widgets.downloads import download
from playground.ui.widgets.notices import show_errors
from playground.ui.widgets.text import literal, opening

_REPLIES_ON_A_PAGE = 120


def show_results(draft: ExperimentDraft) -> None:
    if runner := running(draft.workspace):
        _show_progress(runner)
    elif run := _pick_run(draft):
        _show_run(draft, run)
    else:
        notices.show("Nothing has been run yet. Press Run, above: on the mock it is free.")


def _show_progress(runner: ExperimentJob) -> None:
    @st.fragment(run_every=0.7)
    def progress() -> None:
        if runner.done.is_set():
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center", key="experiment-progress"):
            said = f"{runner.finished:,} of {runner.total:,} trials. Each is saved, so you can leave."
            st.progress(runner.finished / runner.total, "Stopping…" if runner.cancel.is_set() else said)
            st.button("Stop", icon=":material/stop:", on_click=runner.cancel.set)
        st.html(summary_html(runner.run, experiment_report(runner.run)))

    progress()


def _pick_run(draft: ExperimentDraft) -> Run | None:
    workspace = draft.workspace
    headings = {heading.id: heading for heading in experiment_headings(workspace)}
    if not headings:
        return None
    shown = st.session_state.get("experiment-shown")
    heading = headings[shown] if shown in headings else next(iter(headings.values()))
    labels = {
        id: f"Run {len(headings) - at}: {opening(each.name, 50)}, {'real model' if each.live else 'mock'}, "
        + time.strftime("%d %b %H:%M UTC", time.gmtime(each.at))
        for at, (id, each) in enumerate(headings.items())
    }
    run = open_run(workspace, heading)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        save = partial(st.session_state.__setitem__, "experiment-shown")
        select("Run shown", labels, "experiment-pick", heading.id, save, label_visibility="collapsed")
        if run:
            if run.experiment != finished(draft.experiment):
                st.button(
                    "Bring back its set-up",
                    help="This run's set-up is not the one now under Set up.",
                    on_click=show_errors(begin_draft),
                    args=(workspace, run.experiment),
                )
            download("Replies as CSV", "experiment-results.csv", partial(results_csv, run))
            with st.popover("Delete", key=f"delete-run-{heading.id}"):
                st.button(
                    "Delete this run and its replies for good",
                    key=f"delete-{heading.id}",
                    on_click=show_errors(run.delete),
                )
    return run


def _show_run(draft: ExperimentDraft, run: Run) -> None:
    report, experiment = experiment_report(run), run.experiment
    if left := run.remaining():
        why = run.heading.halted or next((each.error for each in run.results.values() if each.error), "")
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            total = len(experiment.trials())
            notices.show(
                f"{len(left):,} of {total:,} trials have no reply yet. {why or 'The app was stopped.'}",
                "warning",
            )
            st.button("Run the rest", icon=":material/resume:", on_click=show_errors(launch), args=(run,))
    shown = f"experiment-only-{run.heading.id}"
    clickable(verdict_html(report), "experiment-verdict", partial(st.session_state.__setitem__, shown))
    if not run.heading.live:
        with st.container(horizontal=True, vertical_alignment="center"):
            notices.show(MOCK_CAUTION, "warning")
            offer_small_model(draft, experiment)
    st.html(
        "".join(notices.as_html(each, "warning") for each in experiment_cautions(experiment))
        + summary_html(run, report)
    )
    spent = f"Spent on this run: {dollars(run.spent())}." if run.heading.live else ""
    spent = f"{run.judging()} {spent}" if experiment.has_rubrics else spent
    st.caption(
        literal(
            "The interval is the 95% range for inputs like these: more inputs narrow it, and repeats do not. "
            f"Tokens and cost are totals; times are medians. {spent}"
        )
    )
    _show_replies(run, report, shown)


def _show_replies(run: Run, report: Summary, shown: str) -> None:
    experiment = run.experiment
    troubled = {trial.input for trial, each in run.results.items() if each.error or each.passed is False}
    choices = {
        "all": ("All inputs", range(len(experiment.inputs))),
        "troubled": ("With a failure or an error", sorted(troubled)),
    }
    for at, row in enumerate(report.rows):
        choices[f"broke:{at}"] = (f"Those that {row.name} breaks", row.broke)
        choices[f"fixed:{at}"] = (f"Those that {row.name} fixes", row.fixed)
    labels = {key: f"{label} ({len(inputs)})" for key, (label, inputs) in choices.items() if inputs}
    chosen = st.session_state[shown] if st.session_state.get(shown) in labels else "all"
    inputs, turns = choices[chosen][1], max(len(each.turns) for each in experiment.inputs)
    size = max(1, _REPLIES_ON_A_PAGE // (len(experiment.variants) * experiment.repeats * turns))
    with st.container(horizontal=True, vertical_alignment="center", key="experiment-filter"):
        st.markdown("**Replies, side by side**", width="content")
        save = partial(st.session_state.__setitem__, shown)
        select(
            "Inputs shown", labels, "experiment-only", chosen, save, label_visibility="collapsed", width=280
        )
        pages = -(-len(inputs) // size)
        page = st.pagination(pages, key=f"experiment-page-{run.heading.id}-{pages}") if pages > 1 else 1
    html = replies_html(run, inputs[(page - 1) * size : page * size])
    clickable(html, "experiment-replies", partial(open_payload, run.workspace))
