"""The row above an experiment: ways to begin, its name, its model, its file, and the button that runs it."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from playground.core.billing import dollars
from playground.core.errors import InputError
from playground.core.model import SMALL_MODEL, Model
from playground.engine import Access
from playground.features.experiments.checking import cautions, check
from playground.features.experiments.estimate import Estimate, estimate_rest
from playground.features.experiments.experiment import (
    MAX_NAME_CHARACTERS,
    MAX_REPEATS,
    MAX_TRIALS,
    Experiment,
)
from playground.features.experiments.file import read_experiment
from playground.features.experiments.run import Run, headings, new_run, open_run
from playground.features.experiments.runner import CONCURRENCY, running, start
from playground.features.experiments.saving import write_experiment
from playground.features.experiments.starting import BLANK, READY_MADE, from_chat, ready_made, with_chat
from playground.features.experiments.table import finished
from playground.text.wording import counted, opening
from playground.ui import state
from playground.ui.chat.toolbar import show_model_button
from playground.ui.experiments.draft import (
    RESULTS,
    SET_UP,
    ExperimentDraft,
    begin_draft,
    can_undo,
    go_to,
    open_draft,
    undo,
    upload_megabytes,
)
from playground.ui.experiments.variants import add_or_remove
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.choices import bound, empty_upload, upload_key
from playground.ui.widgets.downloads import download
from playground.ui.widgets.model_picker import is_offered, make_ready
from playground.ui.widgets.text import literal


def show_starts() -> None:
    chat = state.chat()
    about = "Write two prompts, and paste in some inputs."
    starts = [("Your own prompts", about, "Start", BLANK.with_model(chat.setup.model))]
    if chat.conversation:
        draft, title = open_draft(chat.workspace), opening(chat.title, 40)
        if draft and any(message.role == "user" for message in chat.conversation):
            about = f"Adds your turns in “{title}” to what you have."
            experiment = with_chat(finished(draft.experiment), chat)
        else:
            about, experiment = (
                f"Send your turns in “{title}” again, with something changed.",
                from_chat(chat),
            )
        starts.append(("This conversation", about, "Start from it", experiment))
    starts += [
        (each.name, each.about, "Open", each.with_model(chat.setup.model))
        for each in map(ready_made, READY_MADE)
    ]
    for at, (column, (title, about, action, experiment)) in enumerate(
        zip(st.columns(len(starts), border=True), starts, strict=True)
    ):
        column.markdown(f"**{literal(title)}**")
        column.container(height="stretch").caption(literal(about))
        if column.button(action, key=f"experiment-start-{at}", type="secondary" if at else "primary"):
            _begin(experiment)
    upload = st.file_uploader(
        "Or open an experiment file",
        ["yaml", "yml", "json"],
        key=upload_key("experiment"),
        max_upload_size=upload_megabytes(),
    )
    if upload:
        with notices.shown_here():
            _begin(read_experiment(upload.getvalue(), unfinished=True)[0])


def draw_restart() -> None:
    st.caption(
        "A new one replaces what is under Set up, which Undo brings back. Earlier runs stay under Results."
    )
    show_starts()


def _begin(experiment: Experiment) -> None:
    begin_draft(state.workspace(), replace(experiment, name=experiment.name or "Experiment"))
    empty_upload("experiment")
    dialogs.close()


def show_toolbar(draft: ExperimentDraft) -> None:
    add_or_remove(draft)
    with st.empty(), notices.shown_here():
        # Not a callback, which could run before that of a prompt edited just ahead of the click.
        if st.session_state.get("experiment-run"):
            _run(draft)
    experiment = finished(draft.experiment)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button(
            "New",
            icon=":material/add:",
            on_click=dialogs.opener("New experiment", draw_restart, "large"),
        )
        st.text_input(
            "Name",
            max_chars=MAX_NAME_CHARACTERS,
            label_visibility="collapsed",
            **bound(
                "experiment-name", experiment.name, lambda name: draft.edit(name=name.strip() or "Experiment")
            ),
        )
        st.button(
            "Undo",
            icon=":material/undo:",
            disabled=not can_undo(),
            on_click=notices.show_errors(undo),
            args=(draft.workspace,),
        )
        show_model_button(draft)
        stem = re.sub(r"\W+", "-", experiment.name).strip("-").lower() or "experiment"
        download(
            "Save as file",
            f"{stem}.yaml",
            lambda: write_experiment(finished(draft.latest())),
            "experiment-file",
        )
        st.html('<span class="cp-label">Repeats</span>', width="content")
        st.number_input(
            "Repeats",
            1,
            MAX_REPEATS,
            required=True,
            label_visibility="collapsed",
            width=125,
            **bound("experiment-repeats", experiment.repeats, lambda count: draft.edit(repeats=count)),
        )
        trials = len(experiment.variants) * len(experiment.inputs) * experiment.repeats
        st.button(
            f"Run {counted(trials, 'trial')}" if trials else "Run",
            key="experiment-run",
            type="primary",
            icon=":material/play_arrow:",
            help=f"One for each variant, input and repeat: {MAX_TRIALS:,} at most.",
        )


def tabs(draft: ExperimentDraft) -> Any:
    """After a refresh, it opens on the results of this very experiment if there are any."""
    if wanted := st.session_state.pop("experiment-next-tab", None):
        st.session_state["experiment-tab"] = wanted
    elif "experiment-tab" not in st.session_state:
        latest = next(iter(headings(draft.workspace)), None)
        run = latest and open_run(draft.workspace, latest)
        has_results = running(draft.workspace) or (run and run.experiment == finished(draft.experiment))
        st.session_state["experiment-tab"] = RESULTS if has_results else SET_UP
    return st.tabs([SET_UP, RESULTS], key="experiment-tab", on_change="rerun")


def _run(draft: ExperimentDraft) -> None:
    experiment = finished(draft.latest())
    if not experiment.inputs:
        raise InputError("There is nothing to send yet. Add a test input under Set up.")
    launch(new_run(draft.workspace, check(experiment), state.access(experiment.setup.model).live))


def launch(run: Run) -> None:
    """At once on the mock. A live run first shows what it would cost."""
    if run.heading.live and (access := _access(run)).live:
        estimate = estimate_rest(run, access)
        dialogs.open_dialog("Run on a real model", partial(_draw_estimate, run, estimate))
    else:
        _start(run)


def _access(run: Run) -> Access:
    """A live run begins only from the dialog that names its models and their servers."""
    return state.allowing(state.access(run.experiment.setup.model), run.experiment.models)


def offer_small_model(draft: ExperimentDraft, experiment: Experiment) -> None:
    """For an experiment that ran on the mock."""

    def draw() -> None:
        st.caption(f"{SMALL_MODEL} needs no key and costs nothing. It is far weaker than a hosted model.")
        if make_ready(Model.parse(SMALL_MODEL)) and st.button(
            "Run it", type="primary", icon=":material/bolt:"
        ):
            local = replace(experiment.with_model(SMALL_MODEL), judge="")
            state.set_live(SMALL_MODEL, True)
            _start(new_run(draft.workspace, local, live=True), 1)
            draft.save(local)
            dialogs.close()

    if is_offered() and not any(each.model for each in experiment.variants):
        st.button("Run it on the small real model", on_click=dialogs.opener("A real model with no key", draw))


def _start(run: Run, concurrency: int = CONCURRENCY) -> None:
    start(run, _access(run), concurrency)
    st.session_state["experiment-shown"] = run.heading.id
    go_to(RESULTS)


def _draw_estimate(run: Run, estimate: Estimate) -> None:
    experiment, caps = run.experiment, run.workspace.settings().caps
    models = dict.fromkeys(experiment.value("model", each) for each in experiment.variants)
    notices.show(f"{counted(len(run.remaining()), 'trial')} on {', '.join(models)}. {estimate}")
    st.caption(
        literal(
            f"It calls {', and '.join(dict.fromkeys(str(state.server_of(m)) for m in experiment.models))}."
        )
    )
    for caution in (*estimate.problems, *cautions(experiment)):
        notices.show(caution, "warning")
    limits = {"for this run": caps.per_conversation, "a day": caps.per_day}
    said = " and ".join(f"{dollars(limit)} {span}" for span, limit in limits.items() if limit is not None)
    st.caption(
        literal(
            f"It stops before passing your cap of {said}." if said else "No spend cap is set in Settings."
        )
    )
    concurrency = st.slider(
        "Calls at a time",
        1,
        8,
        CONCURRENCY,
        help="Use 1 for a low rate limit, or to time a local server.",
    )
    if st.button("Send them", type="primary", icon=":material/bolt:"):
        _start(run, concurrency)
        dialogs.close()
