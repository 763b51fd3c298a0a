"""A Run: an experiment as it was when started, and the Result of each trial so far. Both are stored."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from playground.core.billing import Standing, Usage, dollars, total_cost
from playground.core.call import Call, RequestFingerprint, Turn
from playground.core.errors import Fault, StoreError
from playground.core.message import Message, ToolCall, new_id
from playground.core.note import Note
from playground.features.experiments.checking import check
from playground.features.experiments.experiment import Experiment, Trial
from playground.features.experiments.trial import Question, opening_of, script_of
from playground.store import Scratch, Workspace
from playground.text.wording import counted


@dataclass(frozen=True, slots=True)
class Result:
    reply: str = ""
    passed: bool | None = None
    """None if nothing was expected of it, or there is an `error`."""
    misses: tuple[str, ...] = ()
    error: str = ""
    """Why there is no reply to judge. That is no failure of an expectation."""
    fault: Fault | None = None
    refused: bool = False
    """It was not sent, and nor would any other be: a spend cap, say."""
    remark: str = ""
    usage: Usage = field(default_factory=Usage)
    """Of all the turn's calls, as are `cost` and `seconds`."""
    standing: Standing = "estimated"
    cost: Decimal | None = None
    first_token_seconds: float | None = None
    """Of the call that wrote the reply."""
    seconds: float = 0
    call_id: str = ""
    uncached_cost: Decimal | None = None
    """What it would have cost with no prompt cache."""
    judge_call_ids: tuple[str, ...] = ()
    judge_cost: Decimal | None = Decimal(0)
    """Of judging its rubrics. That is no part of what the variant costs to run."""
    turns: tuple["Result", ...] = ()
    """Those that it sums up, for a scripted conversation."""

    @property
    def by_turn(self) -> tuple["Result", ...]:
        return self.turns or (self,)

    @property
    def failed_turn(self) -> int | None:
        """The first, counted from 1."""
        return next((at for at, each in enumerate(self.by_turn, 1) if each.passed is False), None)


@dataclass(frozen=True, slots=True)
class Branch:
    """The turns that a trial has finished, with all that it needs to carry on from them."""

    results: tuple[Result, ...] = ()
    messages: tuple[Message, ...] = ()
    """Those after its opening."""
    notes: tuple[Note, ...] = ()
    turns: tuple[Turn, ...] = ()
    fingerprint: RequestFingerprint | None = None
    error: str = ""
    """Why it got no further."""
    unjudged: Result | None = None
    """A reply after `results` that had arrived when its judge was stopped."""


def summed(turns: Sequence[Result]) -> Result:
    """A conversation that has failed a turn has failed, whatever becomes of its later ones."""
    last, checked = turns[-1], [each.passed for each in turns if each.passed is not None]
    standings = {each.standing for each in turns if each.usage.input}
    return replace(
        last,
        passed=False if False in checked else True if checked and not last.error else None,
        misses=tuple(f"Turn {at}: {miss}" for at, each in enumerate(turns, 1) for miss in each.misses),
        error=last.error and f"Turn {len(turns)}: {last.error}",
        usage=sum((each.usage for each in turns), Usage()),
        standing=standings.pop() if len(standings) == 1 else "estimated",
        cost=total_cost(each.cost for each in turns),
        uncached_cost=total_cost(each.uncached_cost for each in turns),
        seconds=sum(each.seconds for each in turns),
        judge_call_ids=tuple(id for each in turns for id in each.judge_call_ids),
        judge_cost=total_cost(each.judge_cost for each in turns),
        turns=tuple(turns),
    )


def measured(turn: Turn, calls: Sequence[Call]) -> Result:
    last = next((call for call in reversed(calls) if call.purpose == "reply"), None)
    remarks = (
        "A guard blocked it, and this is the fallback." if turn.outcome == "blocked" else "",
        "Cut off at the reply limit." if last and last.stop_reason == "length" else "",
        last.warning if last else "",
        images_left_out(calls),
    )
    standings = {call.standing for call in calls}
    return Result(
        reply=turn.reply,
        remark=" ".join(filter(None, remarks)),
        usage=sum((call.usage for call in calls), Usage()),
        standing="estimated" if len(standings) > 1 else next(iter(standings), "exact"),
        cost=total_cost(call.cost for call in calls),
        first_token_seconds=last.first_token_seconds if last else None,
        seconds=sum(call.seconds or 0 for call in calls),
        call_id=last.id if last else "",
        uncached_cost=total_cost(
            call.prices.cost(Usage(call.usage.input, output=call.usage.output)) if call.prices else None
            for call in calls
        ),
    )


def images_left_out(calls: Sequence[Call]) -> str:
    """A model that cannot read an image is sent a placeholder, and then its reply means little."""
    changes = (each.text for call in calls for each in call.remarks if each.kind == "change")
    return " ".join(dict.fromkeys(text for text in changes if "image" in text))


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

    def check(self) -> None:
        check(self.experiment)

    def trials(self) -> list[Trial]:
        return self.experiment.trials()

    def remaining(self) -> list[Trial]:
        """Trials not yet made, then those that gave no reply to judge."""
        trials, results = self.trials(), self.results
        failed = [trial for trial in trials if trial in results and results[trial].error]
        return [trial for trial in trials if trial not in results] + failed

    def opening(self, trial: Trial, branch: Branch) -> Scratch:
        """The conversation before the trial's script, which knows the Turns of `branch`."""
        experiment = self.experiment
        variant, case = experiment.variants[trial.variant], experiment.inputs[trial.input]
        setup = replace(experiment.setup_of(variant), mock=replace(experiment.setup.mock, words_per_second=0))
        notes = [Note("facts", text) for text in experiment.facts]
        messages, billed_to = opening_of(experiment, variant, case), self.heading.billed_to
        return Scratch(self.workspace, billed_to, messages, setup, notes, experiment.documents, branch.turns)

    def script(self, trial: Trial) -> Sequence[Question]:
        experiment = self.experiment
        return script_of(experiment, experiment.variants[trial.variant], experiment.inputs[trial.input])

    def asked_at(self, question: Question, chat: Scratch) -> float:
        """For the mock's cache. A pause between stopping and resuming is no part of the conversation."""
        return chat.calls[-1].at if chat.calls else 0

    def recorded_result(self, call: ToolCall) -> Message | None:
        """What answered a tool call like this one before, for a tool that cannot be run here."""
        return None

    def branch(self, trial: Trial) -> Branch:
        return self.workspace.get(_results_of(self.heading.id), f"branch-{_key(trial)}", Branch) or Branch()

    def save_branch(self, trial: Trial, branch: Branch) -> None:
        if len(branch.results) <= len(self.experiment.inputs[trial.input].earlier):
            self._put(_results_of(self.heading.id), f"branch-{_key(trial)}", branch)

    def turns_of(self, trial: Trial) -> tuple[Result, ...]:
        """Those that it has made, even if it stopped before its last."""
        if result := self.results.get(trial):
            return result.by_turn
        if not (self.experiment.inputs[trial.input].earlier or self.experiment.has_rubrics):
            return ()
        branch = self.branch(trial)
        return (*branch.results, branch.unjudged) if branch.unjudged else branch.results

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
        self._put(_results_of(self.heading.id), _key(trial), result)
        if (result.turns or self.experiment.has_rubrics) and not result.error:
            self.workspace.drop(_results_of(self.heading.id), f"branch-{_key(trial)}")

    def save_heading(self, heading: Heading) -> None:
        self.heading = heading
        self._put(_HEADINGS, heading.id, heading)

    def _put(self, kind: str, key: str, value: object) -> None:
        if self.workspace.open(self.heading.billed_to) is None:
            # A trial that was under way must not write itself back into an erased workspace.
            raise StoreError("This run's data was deleted while it ran. Start it again.")
        self.workspace.put(kind, key, value, of=self.experiment.sources)

    def prepare(self) -> None:
        """Readies it to be carried on, even if its conversation was deleted or restored under a new id."""
        billed = self.workspace.open(self.heading.billed_to) or self.workspace.create(
            title=f"Experiment: {self.experiment.name}",
            setup=self.experiment.setup,
            kind="experiment",
            of=self.experiment.sources,
        )
        self.workspace.put(_EXPERIMENTS, self.heading.id, self.experiment, of=self.experiment.sources)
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
        if _key(trial) in keys and (result := workspace.get(kind, _key(trial), Result)):
            yield trial, result


def _key(trial: Trial) -> str:
    return "-".join(map(str, trial))


def _results_of(id: str) -> str:
    return f"experiment-result:{id}"
