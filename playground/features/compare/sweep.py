"""The sweep: looks for the cheapest policy that meets a Goal, and the cheapest that loses nothing.

1. Full history is replayed, and then the policies that take no budget, such as `agent` and masking.
   Where masking hid something that a call used, it is tried again sparing the tools at fault.
2. Each kind of budgeted policy is bisected for the smallest budget that keeps enough: first by
   the probes, which are quick to ask, and then by replays, which check the Needs.
3. Larger budgets are replayed while they could still be cheaper, as they can be with a cache.
4. What is left of an allowance of work goes to policies that fill in the chart.

The allowance is counted and not timed, so every machine gives the same answer.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from playground.analysis.replay import FULL, Replayer
from playground.core.job import Progress, quietly
from playground.features.compare.comparison import Comparison
from playground.features.compare.goal import Goal
from playground.features.compare.outcome import Outcome
from playground.memory import PRESETS, Policy
from playground.text.wording import evenly

AGENT, LATEST = Policy(PRESETS["agent"]), Policy(PRESETS["latest"])
_RUNGS = (1, 1.5, 2, 3, 4, 5, 6, 8)
_SMALLEST, _USUAL = 300, 4000
_WINDOWS = (4, 10, 20, 40, 100)
_KEEP_AND_BATCH = ((3, 20), (10, 30), (40, 40), (3, 10), (10, 10))
_CAP = 2000
_MOST_SPARED = 3
_TOOL_NAME = re.compile(r"[\w.-]+")


class Candidates:
    def __init__(self, replayers: Sequence[Replayer]) -> None:
        self._replayers = replayers
        self._budgets = _ladder(replayers)
        self._results = max(sum(each.role == "tool" for each in one.conversation) for one in replayers)
        self._first = max(len(replayer.needs.opening) for replayer in replayers)
        """The opening turns that hold the task of an agent without tool calls."""

    def unsized(self) -> Iterator[Policy]:
        """Those that take no budget."""
        if self._results or self._first:
            yield AGENT
        if self._results:
            yield replace(FULL, mask=True)
        for keep, batch in _KEEP_AND_BATCH:
            if keep + batch < self._results:
                yield replace(FULL, mask=True, keep=keep, batch=batch)
        messages = [(each.counter, message) for each in self._replayers for message in each.conversation]
        if any(each.role == "tool" and counter.text(each.text) > 2 * _CAP for counter, each in messages):
            yield from (replace(FULL, cap=_CAP), replace(AGENT, cap=_CAP))
        if any(each.media for _, each in messages):
            yield replace(FULL, images=True)

    def plain(self, for_probes: bool = False) -> list[list[Policy]]:
        """Each kind without Notes at each budget, the likeliest kind first."""
        kinds = [self._kind("tokens", stepped=True), self._kind("retrieve")]
        if self._results or self._first:
            kinds.append(self._kind("agent"))
        kinds += [self._kind("tokens"), self._kind("lru"), self._kind("retrieve", stepped=True)]
        if self._results:
            kinds += [self._kind(name, stepped=True, mask=True) for name in ("tokens", "retrieve")]
        # A search brings back earlier turns, which an agent's run hardly has.
        has_turns = any(each.turn_at(max(each.pauses, default=0)) > 1 for each in self._replayers)
        is_chat = 2 * self._results < sum(len(each.pauses) for each in self._replayers)
        may_search = has_turns and (is_chat or for_probes)
        return [kind for kind in kinds if kind and (may_search or not kind[0].preset.rank)]

    def noted(self) -> list[list[Policy]]:
        return [kind for kind in (self._kind("summary"), self._kind("hybrid", stepped=True)) if kind]

    def filling(self) -> Iterator[Policy]:
        """For the chart. A middling budget of the familiar kinds comes first."""
        trims, budgets = [self._kind("tokens", stepped=True), self._kind("tokens")], self._budgets
        if budgets:
            usual = min(range(len(budgets)), key=lambda at: abs(budgets[at] - _USUAL))
            yield from (kind[min(usual, len(budgets) // 2 + 1)] for kind in (*trims, self._kind("summary")))
        yield replace(LATEST, first=self._first)
        yield from (policy for kind in trims for policy in evenly(kind, 4))
        longest = max(len(replayer.conversation) for replayer in self._replayers)
        yield from (Policy(PRESETS["window"], size, first=self._first) for size in _WINDOWS if size < longest)
        yield from (policy for kind in (*self.plain(), *self.noted()) for policy in evenly(kind, 5)[1:-1])

    def _kind(self, name: str, stepped: bool = False, mask: bool = False) -> list[Policy]:
        preset = PRESETS[name]
        return [
            Policy(preset, size, size // 4 if stepped else 0, self._first, mask) for size in self._budgets
        ]


def sparing(policy: Policy, outcome: Outcome) -> Iterator[Policy]:
    """The policy, sparing more and more of the tools whose output the calls of its outcome lacked."""
    lacked = Counter(
        name
        for lack in outcome.lacks
        for name in sorted({lack.replay.replayer.tool_at(need.source) for need in lack.needs})
        if _TOOL_NAME.fullmatch(name)
    )
    names = [name for name, _ in lacked.most_common(_MOST_SPARED)]
    return (replace(policy, spare="+".join(names[: n + 1])) for n in range(len(names)))


def _ladder(replayers: Sequence[Replayer]) -> list[int]:
    """Round budgets that cut something, leave room for more than the system prompt, and fit the window."""
    longest = max(replayers, key=lambda replayer: replayer.tokens)
    rooms = [each.window - each.setup.reply_reserve for each in replayers if each.window]
    top = min([longest.tokens - 1, *rooms])
    system = (message for message in longest.conversation if message.enabled and message.is_instruction)
    standing = sum(map(longest.counter.message, system)) + longest.counter.tools(
        longest.inputs(()).tools, True
    )
    rungs = [int(rung * 10**power) for power in range(2, 8) for rung in _RUNGS]
    if top in rooms:
        rungs.append(top)
    return sorted({size for size in rungs if max(_SMALLEST, standing + 100) <= size <= top})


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
