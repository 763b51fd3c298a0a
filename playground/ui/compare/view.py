"""All that the page shows. The work behind it is kept for the visit, so that a click redoes none."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from playground.features.compare import (
    Comparison,
    Goal,
    Outcome,
    Probe,
    Scenario,
    Sweep,
    suggest_probes,
    sweep,
)
from playground.ui.compare.question import CompareChoices
from playground.ui.compare.shared import shared_sweep
from playground.ui.widgets.progress import showing_progress

Value = TypeVar("Value")
_KEPT_COMPARISONS, _KEPT_RESULTS = 4, 32


@dataclass(slots=True)
class Work:
    comparison: Comparison
    results: dict[Hashable, Any] = field(default_factory=dict)
    """What was worked out from it with its present probes."""


@dataclass(frozen=True, slots=True)
class CompareView:
    question: CompareChoices
    work: Work
    found: Sweep
    suggested: bool
    """Whether any probe is still worded as it was suggested."""
    chosen: tuple[Outcome, ...] = ()
    """The policies shown side by side."""

    @property
    def comparison(self) -> Comparison:
        return self.work.comparison

    @property
    def scenario(self) -> Scenario:
        return self.comparison.scenarios[0]

    @property
    def outcomes(self) -> list[Outcome]:
        """Those of the sweep, and any that the user added."""
        return list(dict.fromkeys((*self.found.outcomes, *self.chosen)))

    @property
    def best(self) -> Outcome | None:
        return self.question.goal.best(self.outcomes)

    def kept(self, key: Hashable, make: Callable[[], Value]) -> Value:
        return _kept(self.work.results, key, make, _KEPT_RESULTS)


def work_out(question: CompareChoices, searched: Callable[[Sequence[Outcome]], object]) -> CompareView:
    """`searched` is given the first outcomes, if a sweep has to be made."""
    transcript, chat = question.transcript, question.chat
    settings = chat.workspace.settings()
    version = (
        question.content,
        tuple(at for at, message in enumerate(transcript.conversation) if message.pinned),
        tuple(message.at for message in transcript.conversation),
        replace(transcript.as_setup(), policy=""),
        (transcript.documents, tuple(note for note in transcript.notes if not note.upto)),
        (question.model, question.cache_control, tuple(settings.overrides.items())),
    )

    def start() -> Work:
        scenario = Scenario.of(transcript, question.model, settings, cache_control=question.cache_control)
        return Work(Comparison([scenario], [()]))

    with showing_progress() as progress:
        work = _kept(st.session_state.setdefault("compare-work", {}), version, start, _KEPT_COMPARISONS)
        probes = own_probes().get(question.content, question.probes)
        suggestions = st.session_state.setdefault("compare-suggested", {})
        if probes is None:
            probes = _kept(
                suggestions,
                question.content,
                lambda: suggest_probes(work.comparison.scenarios[0], 1, progress),
                _KEPT_RESULTS,
            )
        offered = {probe.question for probe in suggestions.get(question.content, ())}
        suggested = any(probe.question in offered for probe in probes)
        if probes != work.comparison.probes:
            work.comparison.set_probes([probes])
            work.results.clear()
        goal = question.goal

        def search(comparison: Comparison) -> Sweep:
            return sweep(comparison, goal, progress, searched)

        is_bundled = probes == question.probes and goal == Goal() and not settings.overrides
        found = _kept(
            work.results,
            goal,
            lambda: shared_sweep(work.comparison, search) if is_bundled else search(work.comparison),
            _KEPT_RESULTS,
        )
    return CompareView(question, work, found, suggested)


def own_probes() -> dict[Hashable, tuple[Probe, ...]]:
    """Those edited or uploaded during this visit, by the content of their transcript."""
    probes: dict[Hashable, tuple[Probe, ...]] = st.session_state.setdefault("compare-probes", {})
    return probes


def _kept(results: dict[Hashable, Any], key: Hashable, make: Callable[[], Value], most: int) -> Value:
    """The least recently used goes first."""
    value: Value = results.pop(key) if key in results else make()
    results[key] = value
    if len(results) > most:
        del results[next(iter(results))]
    return value
