"""The sweep: looks for the cheapest policy that meets a Goal, and the cheapest that loses nothing.

1. Full history is replayed, and then the policies that take no budget, such as `agent` and masking.
   Where masking hid something that a call used, it is tried again sparing the tools at fault.
2. Each kind of budgeted policy is bisected for the smallest budget that keeps enough: first by
   the probes, which are quick to ask, and then by replays, which check the Needs.
3. Larger budgets are replayed while they could still be cheaper, as they can be with a cache.
4. What is left of an allowance of work goes to policies that fill in the chart.

The allowance is counted and not timed, so every machine gives the same answer.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from playground.analysis.replay import FULL
from playground.core.job import Progress, quietly
from playground.features.compare.candidates import AGENT, Candidates, sparing
from playground.features.compare.comparison import Comparison
from playground.features.compare.goal import Goal
from playground.features.compare.outcome import Outcome
from playground.memory import Policy

SEARCH_WORK, FILLING_WORK = 45_000, 4_000
"""With probes. Work is counted in calls replayed under `tokens`."""
QUICK_WORK, QUICK_REPLAYS = 1_200, 9
"""With Needs alone, so much and so many replays, which take about as long as reading the file."""


@dataclass(frozen=True, slots=True)
class Sweep:
    outcomes: tuple[Outcome, ...]
    """The baseline first."""
    untried: tuple[Policy, ...] = ()
    """Policies that might have met the goal, which the allowance did not reach."""


def sweep(
    comparison: Comparison,
    goal: Goal,
    progress: Progress = quietly,
) -> Sweep:
    baseline, candidates = comparison.baseline(progress), Candidates(comparison.replayers)
    run = _Sweeping(comparison, baseline, progress)

    full = run.outcome(FULL)
    run.try_all(candidates.unsized())
    for policy in (AGENT, replace(FULL, mask=True)):
        if policy in run.outcomes and run.outcomes[policy].expense < full.expense:
            run.climb(list(sparing(policy, run.outcomes[policy])), goal.lossless)
    for each in dict.fromkeys((goal, goal.lossless)) if full.can_be_judged else ():
        for policies in candidates.plain(for_probes=bool(comparison.askings)):
            run.search(policies, each)
        for policies in candidates.noted() if goal.count_summaries else ():
            run.climb(policies, each)
    run.fill(candidates.filling())
    outcomes = tuple(dict.fromkeys((baseline, *run.outcomes.values())))
    return Sweep(outcomes, tuple(dict.fromkeys(p for p in run.untried if p not in run.outcomes)))


class _Sweeping:
    def __init__(self, comparison: Comparison, baseline: Outcome, progress: Progress) -> None:
        self.comparison, self.baseline, self.progress = comparison, baseline, progress
        self.outcomes: dict[Policy, Outcome] = {}
        self.untried: list[Policy] = []
        self.work = 0.0
        calls = sum(len(each.pauses) for each in comparison.replayers)
        is_quick = not comparison.askings and baseline.first_overflow is None
        self._searching = QUICK_WORK + QUICK_REPLAYS * calls if is_quick else SEARCH_WORK
        self._filling = QUICK_WORK / 2 + calls if is_quick else FILLING_WORK

    def outcome(self, policy: Policy) -> Outcome:
        if policy not in self.outcomes:
            self.outcomes[policy] = self.comparison.outcome(policy, self.progress)
            self.work += self._work(policy)
        return self.outcomes[policy]

    def try_all(self, policies: Iterable[Policy]) -> None:
        for policy in policies:
            if self._affords(policy):
                self.outcome(policy)
            else:
                self.untried.append(policy)

    def search(self, policies: Sequence[Policy], goal: Goal) -> None:
        """For a kind without Notes, whose recall needs no replay and tends to grow with its budget."""

        def recalls_enough(policy: Policy) -> bool:
            return self.comparison.recalls_enough(policy, goal, self.progress)

        def is_large_enough(policy: Policy) -> bool:
            if not self._affords(policy):
                return True
            return goal.keeps_enough(self.outcome(policy)) or self._is_beaten(policy, goal)

        policies = policies[bisect_left(policies, True, key=recalls_enough) :]
        if policies and not is_large_enough(policies[0]):
            policies = policies[bisect_left(policies, True, 1, key=is_large_enough) :]
        self.climb(policies, goal)

    def climb(self, policies: Sequence[Policy], goal: Goal) -> None:
        """A larger budget can be cheaper: it may reach the cache's minimum, or trim less often."""
        has_met = False
        for policy in policies:
            if not self._affords(policy):
                if not has_met:
                    self.untried += [policy]
                return
            has_met |= goal.is_met(self.outcome(policy))
            if self._is_beaten(policy, goal):
                return

    def fill(self, policies: Iterable[Policy]) -> None:
        limit = self.work + self._filling
        for policy in policies:
            if self.work + self._work(policy) <= limit:
                self.outcome(policy)

    def _is_beaten(self, policy: Policy, goal: Goal) -> bool:
        """Whether it costs so much more than the best that no larger budget of its kind is worth trying."""
        best = goal.best([self.baseline, *self.outcomes.values()])
        caches = self.comparison.replayers[0].facts.cache is not None
        may_get_cheaper = caches and bool(policy.step or policy.summarises or policy.preset.clears)
        return bool(best and self.outcome(policy).expense > best.expense * (1 + may_get_cheaper))

    def _affords(self, policy: Policy) -> bool:
        """The first try of `agent`, a trim and retrieval are made however long the conversation is."""
        if policy.name in ("agent", "tokens", "retrieve") and all(
            p.name != policy.name for p in self.outcomes
        ):
            return True
        return policy in self.outcomes or self.work + self._work(policy) <= self._searching

    def _work(self, policy: Policy) -> float:
        """Roughly in proportion to the time that a replay takes."""
        work, budget = 0.0, policy.budget or 0
        for replayer in self.comparison.replayers:
            calls, cut = len(replayer.pauses), max(0, replayer.tokens - budget)
            work += calls * (3 if policy.preset.clears else 1)
            if policy.preset.rank:
                turns_sent = min(calls, calls * budget / replayer.tokens)
                each = 8 + calls / 400 + turns_sent / (1.5 if policy.step else 4)
                work += calls * cut / replayer.tokens * each
            if policy.summarises:
                passes = min(calls, cut / (policy.step or budget / 4))
                work += passes * (60 + min(budget, 10_000) / 20) * (1 + policy.keeps_facts)
        return work
