"""The experiment being edited. It is stored on every change, so a refresh loses nothing."""

from dataclasses import replace
from typing import Any

import streamlit as st

from playground.core.conversation import Conversation
from playground.core.setup import Setup
from playground.features.experiments import Experiment
from playground.store import Scratch, Workspace

SET_UP, RESULTS = "Set up", "Results"
_RECORD = ("experiment-draft", "current")


class ExperimentDraft(Scratch):
    """It is a Chat only so that Chat's own Model drawer can edit its setup."""

    def __init__(self, workspace: Workspace, experiment: Experiment) -> None:
        super().__init__(workspace, "", Conversation(), experiment.setup)
        self.experiment = experiment

    def latest(self) -> Experiment:
        """Two widgets' callbacks can run in a row, and the second must build on the first."""
        return self.workspace.get(*_RECORD, Experiment) or self.experiment

    def edit(self, **changes: Any) -> None:
        self.save(replace(self.latest(), **changes))

    def save(self, experiment: Experiment) -> None:
        self.workspace.put(*_RECORD, experiment)
        self.experiment, self.setup = experiment, experiment.setup

    def configure(self, setup: Setup) -> None:
        self.edit(setup=setup)


def open_draft(workspace: Workspace) -> ExperimentDraft | None:
    experiment = workspace.get(*_RECORD, Experiment)
    return ExperimentDraft(workspace, experiment) if experiment and experiment.is_showable else None


def begin_draft(workspace: Workspace, experiment: Experiment) -> None:
    workspace.put(*_RECORD, experiment)
    go_to(SET_UP)


def upload_megabytes() -> int:
    return min(10, int(st.get_option("server.maxUploadSize")))


def go_to(tab: str) -> None:
    st.session_state["experiment-next-tab"] = tab
