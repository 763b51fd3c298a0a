"""A run: its progress while it lasts, then the verdict, a row for each variant, and the replies."""

import time
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import partial
from html import escape

import streamlit as st
from markupsafe import Markup

from playground.core.billing import dollars
from playground.features.experiments.checking import cautions as experiment_cautions
from playground.features.experiments.experiment import Experiment, Trial, Variant
from playground.features.experiments.factors import FACTORS, PARAMETER_FACTORS
from playground.features.experiments.report import MOCK_CAUTION, Row, Summary, results_csv
from playground.features.experiments.report import report as experiment_report
from playground.features.experiments.run import Run, open_run, summed
from playground.features.experiments.run import headings as experiment_headings
from playground.features.experiments.runner import ExperimentJob, running
from playground.features.experiments.table import finished
from playground.text.tables import table_html
from playground.text.wording import counted, opening
from playground.ui.experiments.draft import ExperimentDraft, begin_draft
from playground.ui.experiments.replies import Reply, asked_html, open_payload, turns_html
from playground.ui.experiments.toolbar import launch, offer_small_model
from playground.ui.experiments.variants import POSITIONS, as_text
from playground.ui.widgets import notices
from playground.ui.widgets.choices import select
from playground.ui.widgets.downloads import download
from playground.ui.widgets.notices import show_errors
from playground.ui.widgets.scripts import clickable
from playground.ui.widgets.text import literal

_WORDS_COMPARED = 600
_STRETCHES_SHOWN = 12
_VALUES_SHOWN = 6


def verdict_html(report: Summary) -> str:
    def link(action: str, inputs: Sequence[int], verb: str) -> str:
        label = f"Show the {counted(len(inputs), 'input')} that it {verb}"
        return (
            f' <button class="cp-link" data-action="{action}" data-shows=".st-key-experiment-filter">{label}'
            "</button>"
            if inputs
            else ""
        )

    facts = (
        f"<p><b>{escape(fact)}</b>{link(f'broke:{at}', row.broke, 'breaks')}"
        f"{link(f'fixed:{at}', row.fixed, 'fixes')}</p>"
        for at, (fact, row) in enumerate(zip(report.facts, report.rows[1:], strict=True), 1)
    )
    return f'<div class="cp-verdict" role="status">{"".join(facts)}<p>{escape(report.certainty)}</p></div>'


def summary_html(run: Run, report: Summary) -> str:
    differences = run.experiment.differences()
    differs = ", ".join(FACTORS[factor].lower() for factor in differences) or "nothing"
    header: tuple[str, ...] = (
        "Variant",
        f"What differs: {differs}",
        "Pass rate, with its interval",
        "Passed",
        "Errors",
    )
    header += ("Tokens in", "Cached", "Out", "Cost")
    if run.heading.live:  # The mock's times say nothing.
        header += ("First token", "Total time")
    lines = [
        [
            row.name + Markup(" <em>winner</em>" if row.name == report.winner else ""),
            Markup("<br>".join(_difference(run.experiment, variant, factor) for factor in differences)),
            Markup(_rate(row)),
            *_figures(row),
        ][: len(header)]
        for row, variant in zip(report.rows, run.experiment.variants, strict=True)
    ]
    return f'<div class="cp-wide">{table_html(header, lines, "cp-variants", headed=True)}</div>'


def _difference(experiment: Experiment, variant: Variant, factor: str) -> str:
    value, first = experiment.value(factor, variant), experiment.value(factor, experiment.variants[0])
    if factor not in ("system", "instruction"):
        shown = "model's default" if value in (None, "", ()) else POSITIONS.get(value, as_text(value))
        named = PARAMETER_FACTORS.get(factor, "").lower()
        return escape(f"{named} {opening(shown, 140)}".strip())
    return _changes(first, value) if value != first else escape(opening(value, 140) or "(none)")


def _changes(before: str, after: str) -> str:
    """Against the first variant, word by word. Long stretches are cut to their ends."""
    old, new = before.split(), after.split()
    if old == new:
        return "Only its spacing or line breaks"
    same = next(
        (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]),
        min(len(old), len(new)),
    )
    skip = max(0, same - 8)
    is_cut = max(len(old), len(new)) > skip + _WORDS_COMPARED
    old, new = old[skip : skip + _WORDS_COMPARED], new[skip : skip + _WORDS_COMPARED]
    pieces = ["…"] if skip else []
    stretches = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    for change, a, b, c, d in stretches[:_STRETCHES_SHOWN]:
        sides = [("span", old[a:b])] if change == "equal" else [("del", old[a:b]), ("ins", new[c:d])]
        for tag, words in sides:
            kept = words if len(words) <= 20 else [*words[:8], "…", *words[-8:]]
            if words:
                pieces += [f"<{tag}>{escape(opening(' '.join(kept), 200))}</{tag}>"]
    return " ".join(pieces + (["…"] if is_cut or len(stretches) > _STRETCHES_SHOWN else []))


def _rate(row: Row) -> str:
    if row.rate is None or row.interval is None:
        return "–"
    low, high = row.interval
    bar = f'<i style="left:{low:.1%};width:{high - low:.1%}"></i><u style="left:{row.rate:.1%}"></u>'
    return (
        f'<div class="cp-rate"><b>{row.rate:.0%}</b><span class="cp-interval">{bar}</span>'
        f'<span class="cp-quiet">{low:.0%} to {high:.0%}</span></div>'
    )


def _figures(row: Row) -> list[str]:
    about, judged = "~" if row.estimated else "", row.passed + row.failed
    return [
        f"{row.passed:,} of {judged:,}" if judged else "–",
        f"{row.errors:,}",
        f"{about}{row.usage.input:,}",
        f"{row.usage.cached:,}",
        f"{about}{row.usage.output:,}",
        (about if row.cost is not None else "") + dollars(row.cost),
        *("–" if each is None else f"{each:.2f} s" for each in (row.first_token_seconds, row.seconds)),
    ]


def replies_html(run: Run, inputs: Sequence[int]) -> str:
    experiment, turns = run.experiment, []
    for at in inputs:
        case = experiment.inputs[at]
        results = [
            [run.turns_of(Trial(variant, at, each)) for each in range(experiment.repeats)]
            for variant in range(len(experiment.variants))
        ]
        values = "".join(
            f'<span class="cp-value"><small>{escape(opening(name, 30))}</small> {escape(opening(value, 80))}'
            "</span>"
            for name, value in case.vars[:_VALUES_SHOWN]
        )
        for turn, asked in enumerate(experiment.asked(case)):
            place = f"Input {at + 1}" + (f", turn {turn + 1}" if case.earlier else "")
            cells = [
                [
                    Reply(made[turn], bool(case.earlier) and summed(made).failed_turn == turn + 1)
                    for made in repeats
                    if turn < len(made)
                ]
                for repeats in results
            ]
            turns.append((asked_html(place, asked) + ("" if turn else values), cells))
    return turns_html([escape(each.name) for each in experiment.variants], turns)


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
                f"{len(left):,} of {total:,} trials are not finished, so the verdict leaves them out. "
                f"{why or 'The app was stopped.'}",
                "warning",
            )
            st.button("Run the rest", icon=":material/resume:", on_click=show_errors(launch), args=(run,))
    shown = f"experiment-only-{run.heading.id}"
    clickable(verdict_html(report), "experiment-verdict", partial(st.session_state.__setitem__, shown))
    if not (is_present := experiment == finished(draft.experiment)):
        st.caption("This run's set-up is not the one now under Set up.")
    if not run.heading.live:
        with st.container(horizontal=True, vertical_alignment="center"):
            notices.show(MOCK_CAUTION, "warning")
            if is_present:
                offer_small_model(draft, experiment)
    st.html(
        "".join(notices.as_html(each, "warning") for each in experiment_cautions(experiment))
        + summary_html(run, report)
    )
    spent = ""
    if run.heading.live:
        answered = ", ".join(dict.fromkeys(row.model for row in report.rows))
        unfinished = ", with the trials that did not finish" if left else ""
        spent = f"Times are medians. Answered by {answered}. "
        spent += f"Spent on this run{unfinished}: {dollars(run.spent())}."
    spent = f"{run.judging()} {spent}" if experiment.has_rubrics and run.results else spent
    st.caption(
        literal(
            "The interval is the 95% range for inputs like these: more inputs narrow it, and repeats do not. "
            f"Tokens and cost are totals. {spent}"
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
