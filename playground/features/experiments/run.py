"""A Run: an experiment as it was when started, and the Results that it has so far. Both are stored."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

from playground.core.billing import dollars, total_cost
from playground.core.errors import StoreError
from playground.core.message import new_id
from playground.features.experiments.experiment import Experiment, Trial
from playground.features.experiments.result import Result
from playground.features.experiments.trial import scratch_for
from playground.store import Scratch, Workspace
from playground.text.wording import counted

_HEADINGS, _EXPERIMENTS = "experiment-run", "experiment-as-run"


@dataclass(frozen=True, slots=True)
class Heading:
    """Enough to list a run without loading it."""

    name: str
    live: bool
    billed_to: str
    """The stored conversation that holds its Calls."""
    halted: str = ""
    """Why it last stopped early."""
    at: float = field(default_factory=time.time)
    id: str = field(default_factory=new_id)


@dataclass
class Run:
    workspace: Workspace
    heading: Heading
    experiment: Experiment
    results: dict[Trial, Result] = field(default_factory=dict)
    """Replaced whole on each save, so that a reader on another thread never sees it change."""

    @property
    def lane(self) -> str:
        """Only one run at a time is made in a lane."""
        return self.workspace.id

    def chat_for(self, trial: Trial) -> Scratch:
        experiment = self.experiment
        variant, case = experiment.variants[trial.variant], experiment.inputs[trial.input]
        return scratch_for(experiment, variant, case, self.workspace, self.heading.billed_to)

    def remaining(self) -> list[Trial]:
        """Trials not yet made, then those that gave no reply to judge."""
        trials, results = self.experiment.trials(), self.results
        failed = [trial for trial in trials if trial in results and results[trial].error]
        return [trial for trial in trials if trial not in results] + failed

    def spent(self) -> Decimal | None:
        """On every call, those that were cancelled or made again included. None if a price is unknown."""
        rows = [row for row in self.workspace.spend() if row.conversation_id == self.heading.billed_to]
        return None if any(row.unpriced for row in rows) else sum((row.cost for row in rows), Decimal(0))

    def judging(self) -> str:
        """Who judged the rubrics, and what that cost."""
        results = self.results.values()
        calls = counted(sum(len(each.judge_call_ids) for each in results), "call")
        cost = dollars(total_cost(each.judge_cost for each in results))
        if not self.heading.live:
            return (
                f"The mock cannot judge, so rubrics are not counted. Judging: {calls}, simulated cost {cost}."
            )
        return (
            f"{self.experiment.judge_model} judged the rubrics: {calls}, cost {cost}, apart from the table."
        )

    def save(self, trial: Trial, result: Result) -> None:
        self.results = {**self.results, trial: result}
        self._put(_results_of(self.heading.id), "-".join(map(str, trial)), result)

    def save_heading(self, heading: Heading) -> None:
        self.heading = heading
        self._put(_HEADINGS, heading.id, heading)

    def _put(self, kind: str, key: str, value: object) -> None:
        if self.workspace.open(self.heading.billed_to) is None:
            # A trial that was under way must not write itself back into an erased workspace.
            raise StoreError("This run's data was deleted while it ran. Start it again.")
        self.workspace.put(kind, key, value, of=[self.experiment.chat_id])

    def prepare(self) -> None:
        """Readies it to be carried on, even if its conversation was deleted or restored under a new id."""
        billed = self.workspace.open(self.heading.billed_to) or self.workspace.create(
            title=f"Experiment: {self.experiment.name}",
            setup=self.experiment.setup,
            kind="experiment",
            of=self.experiment.chat_id,
        )
        self.workspace.put(_EXPERIMENTS, self.heading.id, self.experiment, of=[self.experiment.chat_id])
        self.save_heading(replace(self.heading, billed_to=billed.id, halted=""))

    def delete(self) -> None:
        """With its replies and payloads. What it spent still counts."""
        workspace, id = self.workspace, self.heading.id
        workspace.drop(_HEADINGS, id)
        workspace.drop(_EXPERIMENTS, id)
        for key in workspace.keys(_results_of(id)):
            workspace.drop(_results_of(id), key)
        workspace.delete(self.heading.billed_to)


def new_run(workspace: Workspace, experiment: Experiment, live: bool) -> Run:
    """Nothing is stored until it is started."""
    return Run(workspace, Heading(experiment.name, live, ""), experiment)


def headings(workspace: Workspace) -> list[Heading]:
    """Latest first."""
    found = (workspace.get(_HEADINGS, key, Heading) for key in workspace.keys(_HEADINGS))
    return sorted(filter(None, found), key=lambda heading: -heading.at)


def open_run(workspace: Workspace, heading: Heading) -> Run | None:
    experiment = workspace.get(_EXPERIMENTS, heading.id, Experiment)
    if experiment is None or not experiment.is_showable:
        return None
    return Run(workspace, heading, experiment, dict(_stored(workspace, heading, experiment)))


def latest_run(workspace: Workspace, experiment: Experiment, live: bool) -> Run | None:
    """The latest of exactly this experiment."""
    for heading in headings(workspace):
        if heading.live == live and workspace.get(_EXPERIMENTS, heading.id, Experiment) == experiment:
            return open_run(workspace, heading)
    return None


def _stored(workspace: Workspace, heading: Heading, experiment: Experiment) -> Iterator[tuple[Trial, Result]]:
    kind = _results_of(heading.id)
    keys = set(workspace.keys(kind))
    for trial in experiment.trials():
        if (key := "-".join(map(str, trial))) in keys and (result := workspace.get(kind, key, Result)):
            yield trial, result


def _results_of(id: str) -> str:
    return f"experiment-result:{id}"
