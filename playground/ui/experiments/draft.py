"""The experiment being edited. It is stored on every change, so a refresh loses nothing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.setup import Setup
from playground.features.experiments.experiment import Experiment
from playground.features.experiments.factors import FACTORS
from playground.store import Scratch, Workspace

SET_UP, RESULTS = "Set up", "Results"
_RECORD = ("experiment-draft", "current")
_UNDO_STEPS = 50


class ExperimentDraft(Scratch):
    """It is a Chat only so that Chat's own Model drawer can edit its setup."""

    def __init__(self, workspace: Workspace, experiment: Experiment) -> None:
        super().__init__(workspace, "", Conversation(), experiment.setup)
        self.experiment = experiment

    def latest(self) -> Experiment:
        """Two widgets' callbacks can run in a row, and the second must build on the first."""
        return self.workspace.get(*_RECORD, Experiment) or self.experiment

    def unchanged(self, *names: str) -> Experiment:
        """The latest, for an edit that rewrites these fields whole."""
        latest = self.latest()
        if any(getattr(latest, name) != getattr(self.experiment, name) for name in names):
            raise InputError("Another tab has changed this table, so your edit was not saved. Make it again.")
        return latest

    def edit(self, **changes: Any) -> None:
        self.save(replace(self.latest(), **changes))

    def save(self, experiment: Experiment) -> None:
        _replace_draft(self.workspace, experiment)
        self.experiment, self.setup = experiment, experiment.setup

    def configure(self, setup: Setup) -> None:
        self.edit(setup=setup)

    def vary(self, factors: Sequence[str]) -> None:
        """A factor that is switched off keeps its variants' values, for when it is switched on again."""
        before = self.latest()
        after = before.varying(factors)
        for factor in set(before.varied()) - set(factors):
            self.workspace.put(_RECORD[0], factor, Experiment(variants=before.variants), of=before.sources)
        for factor in set(factors) - set(before.varied()):
            if earlier := self.workspace.get(_RECORD[0], factor, Experiment):
                after = after.restoring(factor, earlier.variants)
        self.save(after)

    def follow_name(self, old: str, new: str) -> None:
        """The values that are kept for factors that are switched off go with a variant that is renamed."""
        for factor in set(self.workspace.keys(_RECORD[0])) & FACTORS.keys():
            if kept := self.workspace.get(_RECORD[0], factor, Experiment):
                names = {old: new, new: old}
                variants = tuple(
                    replace(each, name=names.get(each.name, each.name)) for each in kept.variants
                )
                self.workspace.put(
                    _RECORD[0], factor, Experiment(variants=variants), of=self.experiment.sources
                )


def _changes() -> list[tuple[Experiment, Experiment]]:
    """What this tab has done to the draft, as it was before and after."""
    changes: list[tuple[Experiment, Experiment]] = st.session_state.setdefault("experiment-changes", [])
    return changes


def _replace_draft(workspace: Workspace, experiment: Experiment) -> None:
    before = workspace.get(*_RECORD, Experiment)
    workspace.put(*_RECORD, experiment, of=experiment.sources)
    if before and before != experiment:
        # Each reading has its own copy of every image, and fifty steps must not hold a hundred.
        known = {each: each for _, after in _changes()[-1:] for each in after.inputs}
        before, experiment = (
            replace(one, inputs=tuple(known.setdefault(each, each) for each in one.inputs))
            for one in (before, experiment)
        )
        _changes().append((before, experiment))
        del _changes()[:-_UNDO_STEPS]


def forget_changes() -> None:
    _changes().clear()


def can_undo() -> bool:
    return bool(_changes())


def undo(workspace: Workspace) -> None:
    if not _changes():
        return
    before, after = _changes().pop()
    if workspace.get(*_RECORD, Experiment) != after:
        _changes().clear()
        raise InputError("Nothing was undone, because another tab has changed this experiment since.")
    workspace.put(*_RECORD, before, of=before.sources)


def open_draft(workspace: Workspace) -> ExperimentDraft | None:
    experiment = workspace.get(*_RECORD, Experiment)
    return ExperimentDraft(workspace, experiment) if experiment and experiment.is_showable else None


def begin_draft(workspace: Workspace, experiment: Experiment) -> None:
    _replace_draft(workspace, experiment)
    for factor in FACTORS:
        workspace.drop(_RECORD[0], factor)
    st.session_state.pop("experiment-columns", None)
    go_to(SET_UP)


def upload_megabytes() -> int:
    return min(10, int(st.get_option("server.maxUploadSize")))


def go_to(tab: str) -> None:
    st.session_state["experiment-next-tab"] = tab
