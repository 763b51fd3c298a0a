"""A run: its progress while it lasts, then the verdict, a row for each variant, and the replies."""

import time
from functools import partial

import streamlit as st

from playground.core.billing import dollars
from playground.features.experiments.cautions import cautions as experiment_cautions
from playground.features.experiments.report import MOCK_CAUTION, results_csv
from playground.features.experiments.report import report as experiment_report
from playground.features.experiments.run import Run, open_run
from playground.features.experiments.run import headings as experiment_headings
from playground.features.experiments.runner import ExperimentJob, running
from playground.store import Workspace
from playground.ui.experiments.draft import ExperimentDraft, begin_draft
from playground.ui.experiments.tables import replies_html, summary_html
from playground.ui.experiments.toolbar import launch
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.call import fitting_html, pick_view, show_call
from playground.ui.widgets.choices import select
from playground.ui.widgets.clickable import clickable
from playground.ui.widgets.downloads import download
from playground.ui.widgets.notices import show_errors
from playground.ui.widgets.text import counted, literal, opening, plain

_REPLIES_ON_A_PAGE = 120


def show_results(draft: ExperimentDraft) -> None:
    if runner := running(draft.workspace):
        _show_progress(runner)
    elif run := _pick_run(draft):
        _show_run(run)
    else:
        notices.show("Nothing has been run yet. Press Run, above: on the mock it is free.")


def _show_progress(runner: ExperimentJob) -> None:
    @st.fragment(run_every=0.7)
    def progress() -> None:
        if runner.done.is_set():
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center", key="experiment-progress"):
            said = f"{runner.finished:,} of {runner.total:,} trials. Each is saved, so you can leave."
            st.progress(runner.finished / runner.total, "Cancelling…" if runner.cancel.is_set() else said)
            st.button("Cancel", icon=":material/stop:", on_click=runner.cancel.set)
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
            if run.experiment != draft.experiment:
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


def _show_run(run: Run) -> None:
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
    said = [notices.as_html(report.verdict, "success" if report.winner else "info")]
    cautions = ([] if run.heading.live else [MOCK_CAUTION]) + experiment_cautions(experiment)
    st.html(
        "".join(said + [notices.as_html(each, "warning") for each in cautions]) + summary_html(run, report)
    )
    spent = f"Spent on this run: {dollars(run.spent())}." if run.heading.live else ""
    spent = f"{run.judging()} {spent}" if experiment.has_rubrics else spent
    st.caption(
        literal(
            "The interval is the 95% range for inputs like these: more inputs narrow it, and repeats do not. "
            f"Tokens and cost are totals; times are medians. {spent}"
        )
    )
    _show_replies(run)


def _show_replies(run: Run) -> None:
    experiment = run.experiment
    troubled = {
        trial.input for trial, result in run.results.items() if result.error or result.passed is False
    }
    inputs = list(range(len(experiment.inputs)))
    size = max(1, _REPLIES_ON_A_PAGE // (len(experiment.variants) * experiment.repeats))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Replies, side by side**", width="content")
        if 0 < len(troubled) < len(inputs) and st.toggle(
            f"Only the {counted(len(troubled), 'input')} with a failure or an error"
        ):
            inputs = sorted(troubled)
        pages = -(-len(inputs) // size)
        page = st.pagination(pages, key=f"experiment-page-{run.heading.id}-{pages}") if pages > 1 else 1
    html = replies_html(run, inputs[(page - 1) * size : page * size])
    clickable(html, "experiment-replies", partial(_open_payload, run.workspace))


def _open_payload(workspace: Workspace, call_id: str) -> None:
    dialogs.open_dialog(
        "What was sent, and what came back", partial(_draw_payload, workspace, call_id), "large"
    )


def _draw_payload(workspace: Workspace, call_id: str) -> None:
    body, call = workspace.body(call_id), workspace.call(call_id)
    assert call
    st.html(fitting_html(call.remarks) + plain(call.reply.text if call.reply else "There was no reply."))
    view = pick_view("experiment-view", views=("Payload", "Details", "Copy"))
    show_call(view, call, lambda: body, None, list)
