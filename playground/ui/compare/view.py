"""All that the page shows. The work behind it is kept for the visit, so that a click redoes none."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache

from playground.analysis.assumptions import Assumptions
from playground.analysis.replay import Replayer
from playground.core.settings import Settings
from playground.features.compare.comparison import Comparison
from playground.features.compare.goal import Goal
from playground.features.compare.outcome import Outcome
from playground.features.compare.probes import Probe
from playground.features.compare.sweep import Sweep, sweep
from playground.savings.plan import SavingsPlan, plan_for
from playground.transcripts import Transcript
from playground.ui.compare.own_probes import own_probes
from playground.ui.compare.question import OPEN, CompareChoices
from playground.ui.widgets.choices import select
from playground.ui.widgets.importer import import_label
from playground.ui.widgets.notices import showing_progress

Value = TypeVar("Value")
_KEPT_COMPARISONS, _KEPT_RESULTS = 4, 32
_LOOKED_AT = "compare-conversation"


@dataclass(slots=True)
class Work:
    transcripts: Sequence[Transcript]
    """Held on to, since the Work is found by their identity."""
    comparison: Comparison
    probes: list[tuple[Probe, ...]] = field(default_factory=list)
    """Each conversation's present ones."""
    results: LRUCache[Hashable, Any] = field(default_factory=lambda: LRUCache(_KEPT_RESULTS))
    """What was worked out with those."""


@dataclass(frozen=True, slots=True)
class CompareView:
    question: CompareChoices
    work: Work
    found: Sweep
    chosen: tuple[Outcome, ...] = ()
    """The policies shown side by side, the best first."""

    @property
    def comparison(self) -> Comparison:
        return self.work.comparison

    @property
    def replayers(self) -> Sequence[Replayer]:
        return self.comparison.replayers

    @property
    def outcomes(self) -> list[Outcome]:
        """Those of the sweep, the baseline first, and any that the user added."""
        return list(dict.fromkeys((*self.found.outcomes, *self.chosen)))

    @property
    def best(self) -> Outcome | None:
        return self.plan.best

    @property
    def plan(self) -> SavingsPlan:
        goal, outcomes = self.question.goal, self.outcomes

        def make() -> SavingsPlan:
            with showing_progress() as progress:
                return plan_for(self.comparison, outcomes, goal, progress)

        return self.kept(("plan", goal, *outcomes), make)

    @property
    def place(self) -> int:
        """Of the conversation that is looked at closely: the one picked, or else the one that fares worst."""
        shown = [replayer.number for replayer in self.replayers]
        worst = (part.replays[0].replayer.number for part in self.chosen[0].worst(1))
        wanted = (st.session_state.get(_LOOKED_AT), *worst, shown[0])
        return shown.index(next(number for number in wanted if number in shown))

    def pick_place(self) -> int:
        """Offers a choice of `place`, if there is one to make."""
        if len(self.replayers) > 1:
            labels = {each.number: import_label(each) for each in self.question.transcripts}
            save = partial(st.session_state.__setitem__, _LOOKED_AT)
            select(
                "In the conversation",
                labels,
                "compare-place",
                self.replayers[self.place].number,
                save,
                width=560,
            )
        return self.place

    def kept(self, key: Hashable, make: Callable[[], Value]) -> Value:
        return _kept(self.work.results, key, make)


def work_out(question: CompareChoices) -> CompareView:
    transcripts, goal, assumptions = question.transcripts, question.goal, question.assumptions
    version = (
        tuple(map(_version if question.source == OPEN else id, transcripts)),
        question.model,
        repr(assumptions),
    )

    def start() -> Work:
        replayers = [Replayer(each, assumptions, question.model) for each in transcripts]
        return Work(transcripts, Comparison(replayers, [()] * len(replayers)))

    with st.container():
        own = own_probes(question)
    with showing_progress() as progress:
        work = _kept(st.session_state.setdefault("compare-work", LRUCache(_KEPT_COMPARISONS)), version, start)
        probes = [question.probes or () if edited is None else edited for edited in own]
        if probes != work.probes:
            work.comparison.set_probes(probes)
            work.probes = probes
            work.results.clear()

        def search(comparison: Comparison) -> Sweep:
            return sweep(comparison, goal, progress)

        is_bundled = probes == [question.probes] and goal == Goal() and assumptions.settings == Settings()
        found = _kept(
            work.results,
            goal,
            lambda: (
                shared_sweep(work.comparison, (assumptions, question.model), search)
                if is_bundled
                else search(work.comparison)
            ),
        )
    return CompareView(question, work, found)


def _version(transcript: Transcript) -> Hashable:
    """Equal for two states of the open conversation that replay alike."""
    messages = transcript.conversation
    return (
        messages.digest(len(messages)),
        tuple((message.pinned, message.at) for message in messages),
        transcript.setup,
        (transcript.documents, tuple(note for note in transcript.notes if not note.upto)),
    )


def _kept(results: LRUCache[Hashable, Any], key: Hashable, make: Callable[[], Value]) -> Value:
    value: Value = results[key] if key in results else results.setdefault(key, make())
    return value


sweeps = LRUCache[Hashable, Sweep](12)
_lock = threading.Lock()


def shared_sweep(
    comparison: Comparison, chosen: tuple[Assumptions, str], make: Callable[[Comparison], Sweep]
) -> Sweep:
    """For a bundled example with its own probes, the usual goal and the published prices."""
    replayer, probes = comparison.replayers[0], comparison.probes
    key = (replayer.title, probes, replayer.setup, replayer.facts, replayer.summariser)
    with _lock:
        found = sweeps.get(key)
    if found is None:
        # Outside the lock: no visit waits for another, whose work a click may interrupt.
        found = make(Comparison([Replayer(replayer.transcript, *chosen)], [probes]))
        with _lock:
            sweeps[key] = found
    return replace(found, outcomes=comparison.adopt(found.outcomes))
