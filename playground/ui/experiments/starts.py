"""Ways to begin: the current conversation, a ready-made experiment, or a file."""

from dataclasses import replace

import streamlit as st

from playground.features.experiments.experiment import Experiment
from playground.features.experiments.file import read_experiment
from playground.features.experiments.starting import BLANK, READY_MADE, from_chat, ready_made, with_chat
from playground.features.experiments.table import finished
from playground.ui import state
from playground.ui.experiments.draft import begin_draft, open_draft, upload_megabytes
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.text import literal, opening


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
        "Or open an experiment file", ["yaml", "yml", "json"], max_upload_size=upload_megabytes()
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
    dialogs.close()
