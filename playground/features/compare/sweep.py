"""The sweep: tries policies at a ladder of budgets, for the cheapest that meets a Goal.

Asking the probes is quick and replaying is not. So each kind of policy is first searched for the
smallest budget that keeps enough, and only budgets from there up are replayed, for as long as they
get cheaper. What is left of a fixed allowance of work goes to the policies that fill in the picture.
The allowance is counted and not timed, so every machine gives the same answer.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from playground.core.errors import InputError
from playground.features.compare.comparison import Comparison, Outcome, Recall
from playground.features.compare.progress import Progress, quietly
from playground.features.compare.suggesting import evenly
from playground.memory import PRESETS, Policy

FULL, LATEST = Policy(PRESETS["full"]), Policy(PRESETS["latest"])
SEARCH_WORK, FILLING_WORK = 45_000, 15_000
"""Counted in calls replayed under `tokens`."""
_RUNGS = (1, 1.5, 2, 3, 4, 5, 6, 8)
_SMALLEST = 300
_WINDOWS = (4, 10, 20, 40, 100)


@dataclass(frozen=True, slots=True)
class Goal:
    share: float = 0.95
    """Of the probes' facts, from 0 to 1."""
    count_summaries: bool = False
    """Whether a fact that is only present in a summary counts as kept."""

    def __post_init__(self) -> None:
        if not 0 <= self.share <= 1:
            raise InputError(f"The share of facts to keep is from 0 to 1, such as 0.95, not {self.share}.")

    def kept(self, recall: Recall) -> float | None:
        if self.count_summaries:
            return recall.share("sent whole", "retrieved", "present in a summary")
        return recall.sent

    def is_kept(self, recall: Recall) -> bool:
        return (kept := self.kept(recall)) is not None and kept >= self.share

    def is_met(self, outcome: Outcome) -> bool:
        return outcome.first_overflow is None and self.is_kept(outcome.recall)

    def best(self, outcomes: Sequence[Outcome]) -> Outcome | None:
        """Of equals the earliest, so that full history beats a budget that changes nothing."""
        return min(filter(self.is_met, outcomes), key=lambda outcome: outcome.expense, default=None)

    def nearest_miss(self, outcomes: Sequence[Outcome]) -> Outcome | None:
        """The one on the frontier that keeps most, though not enough. None if that is nothing."""
        misses = (each for each in reversed(self.frontier(outcomes)) if not self.is_met(each))
        return next((each for each in misses if self.kept(each.recall)), None)

    def frontier(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        """Those that fit the window and keep more than any that is as cheap, cheapest first."""
        found, most = [], -1.0
        for outcome in sorted(outcomes, key=lambda each: (each.expense, -(self.kept(each.recall) or 0))):
            if outcome.first_overflow is None and (kept := self.kept(outcome.recall) or 0) > most:
                found.append(outcome)
                most = kept
        return found


@dataclass(frozen=True, slots=True)
class Sweep:
    outcomes: tuple[Outcome, ...]
    """Full history first."""
    untried: tuple[Policy, ...] = ()
    """Policies that might have met the goal, which the allowance did not reach."""


def sweep(
    comparison: Comparison,
    goal: Goal,
    progress: Progress = quietly,
    searched: Callable[[Sequence[Outcome]], object] | None = None,
) -> Sweep:
    """`searched` is given the outcomes so far once the search is over. The filling seldom beats them."""
    run = _Sweeping(comparison, goal, progress)
    budgets = ladder(comparison)
    masks = any(each.role == "tool" for scenario in comparison.scenarios for each in scenario.conversation)
    for policy in (FULL, LATEST, *[replace(FULL, mask=True)] * masks):
        run.outcome(policy)

    def kind(name: str, stepped: bool = False, mask: bool = False) -> list[Policy]:
        return [Policy(PRESETS[name], size, size // 4 * stepped, mask=mask) for size in budgets]

    plain = [kind("tokens", True), kind("tokens"), kind("retrieve"), kind("retrieve", True)]
    if masks:
        plain += [kind("tokens", True, mask=True), kind("retrieve", True, mask=True)]
    plain += [kind("lru")]
    noted = [kind("summary"), kind("hybrid", True)]
    if comparison.askings:
        for policies in plain:
            run.search(policies)
        for policies in noted if goal.count_summaries else ():
            run.climb(policies)
    if searched:
        searched(list(run.outcomes.values()))
    run.fill(_filling(comparison, plain, noted))
    return Sweep(tuple(run.outcomes.values()), tuple(p for p in run.untried if p not in run.outcomes))


def ladder(comparison: Comparison) -> list[int]:
    """Round budgets that cut something, leave room for more than the system prompt, and fit the window."""
    longest = max(comparison.scenarios, key=lambda scenario: scenario.tokens)
    rooms = [each.window - each.setup.reply_reserve for each in comparison.scenarios if each.window]
    top = min([longest.tokens - 1, *rooms])
    system = (message for message in longest.conversation if message.enabled and message.is_instruction)
    standing = sum(map(longest.counter.message, system)) + longest.counter.tools(
        longest.inputs(()).tools, True
    )
    rungs = [int(rung * 10**power) for power in range(2, 8) for rung in _RUNGS]
    if top in rooms:
        rungs.append(top)
    return sorted({size for size in rungs if max(_SMALLEST, standing + 100) <= size <= top})


def _filling(
    comparison: Comparison, plain: list[list[Policy]], noted: list[list[Policy]]
) -> Iterator[Policy]:
    """A middling budget of every kind first, so that each is seen whatever the allowance."""
    if stepped := plain[0]:
        usual = min(range(len(stepped)), key=lambda at: abs((stepped[at].size or 0) - 4000))
        yield from (kind[min(usual, len(stepped) // 2 + 1)] for kind in (*plain[:2], *noted))
    for most in (4, 8):
        yield from (policy for kind in plain[:2] for policy in evenly(kind, most))
    longest = max(len(scenario.conversation) for scenario in comparison.scenarios)
    yield from (Policy(PRESETS["window"], size) for size in _WINDOWS if size < longest)
    yield from (policy for kind in (*plain[2:4], plain[-1], noted[0]) for policy in evenly(kind, 6)[1:-1])


class _Sweeping:
    def __init__(self, comparison: Comparison, goal: Goal, progress: Progress) -> None:
        self.comparison, self.goal, self.progress = comparison, goal, progress
        self.outcomes: dict[Policy, Outcome] = {}
        self.untried: list[Policy] = []
        self.work = 0.0

    def outcome(self, policy: Policy) -> Outcome:
        if policy not in self.outcomes:
            self.outcomes[policy] = self.comparison.outcome(policy, self.progress)
            self.work += self._work(policy)
        return self.outcomes[policy]

    def search(self, policies: Sequence[Policy]) -> None:
        """For a kind without Notes, whose recall needs no replay and tends to grow with its budget."""

        def keeps_enough(policy: Policy) -> bool:
            return self.goal.is_kept(self.comparison.recall(policy, self.progress))

        least = bisect_left(policies, True, key=keeps_enough)
        # If none keeps enough, the nearest miss is worth showing.
        self.climb(policies[least:] or policies[-1:])

    def climb(self, policies: Sequence[Policy]) -> None:
        """A larger budget can be cheaper: it may reach the cache's minimum, or trim less often."""
        cheapest: Outcome | None = None
        for policy in policies:
            if self.work + self._work(policy) > SEARCH_WORK and not self._is_essential(policy):
                self.untried += [policy] * (cheapest is None)
                return
            outcome = self.outcome(policy)
            best = self.goal.best(list(self.outcomes.values()))
            if best and outcome.expense > best.expense * (2 if self._may_get_cheaper(policy) else 1):
                return
            if self.goal.is_met(outcome) and (cheapest is None or outcome.expense < cheapest.expense):
                cheapest = outcome

    def fill(self, policies: Iterator[Policy]) -> None:
        limit = self.work + FILLING_WORK
        for policy in policies:
            if self.work + self._work(policy) <= limit:
                self.outcome(policy)

    def _is_essential(self, policy: Policy) -> bool:
        """The first try of a trim and of retrieval are made however long the conversation is."""
        return policy.name in ("tokens", "retrieve") and all(p.name != policy.name for p in self.outcomes)

    def _may_get_cheaper(self, policy: Policy) -> bool:
        return bool(policy.step or policy.summarises) and self.comparison.scenarios[0].facts.cache is not None

    def _work(self, policy: Policy) -> float:
        """Roughly in proportion to the time that a replay takes."""
        work, budget = 0.0, policy.budget or 0
        for scenario in self.comparison.scenarios:
            calls, cut = len(scenario.cues), max(0, scenario.tokens - budget)
            work += calls
            if policy.preset.rank:
                turns_sent = min(calls, calls * budget / scenario.tokens)
                work += (
                    calls
                    * cut
                    / scenario.tokens
                    * (8 + calls / 400 + turns_sent / (1.5 if policy.step else 4))
                )
            if policy.summarises:
                passes = min(calls, cut / (policy.step or budget / 4))
                work += passes * (60 + min(budget, 10_000) / 20) * (1 + policy.keeps_facts)
        return work
