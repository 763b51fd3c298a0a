"""Ways to begin: the current conversation, a ready-made experiment, or a file."""

from dataclasses import replace

import streamlit as st

from playground.features.experiments.experiment import Experiment, from_chat
from playground.features.experiments.file import read_experiment
from playground.features.experiments.ready_made import READY_MADE, STARTER, ready_made
from playground.ui import state
from playground.ui.experiments.draft import begin_draft, upload_megabytes
from playground.ui.widgets import dialogs, notices
from playground.ui.widgets.text import counted, literal, opening


def show_starts() -> None:
    chat = state.chat()
    if chat.conversation:
        size = counted(len(chat.conversation), "message")
        about = f"Vary the system prompt, policy or model of “{opening(chat.title, 40)}” ({size})."
        starts = [("The current conversation", about, "Start from it", from_chat(chat))]
    else:
        about = "The current conversation is empty, so begin with two short system prompts, and edit them."
        starts = [("Your own prompts", about, "Start", ready_made(STARTER).with_model(chat.setup.model))]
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
    st.caption("This replaces what is under Set up, which Undo brings back. Earlier runs stay under Results.")
    show_starts()


def _begin(experiment: Experiment) -> None:
    begin_draft(state.workspace(), replace(experiment, name=experiment.name or "Experiment"))
    dialogs.close()
