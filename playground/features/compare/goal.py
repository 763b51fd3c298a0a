"""A Goal: how much a policy must keep to be recommended."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from playground.analysis.replay import FULL
from playground.core.errors import InputError
from playground.features.compare.outcome import Outcome, Recall
from playground.features.compare.survival import SENT, State

LEAST_SAVING = Decimal("0.03")
"""A share of the bill. A replay of a log is no more exact than this."""


@dataclass(frozen=True, slots=True)
class Goal:
    share: float = 0.95
    """From 0 to 1: of the probes' facts, and of the calls that have Needs."""
    count_summaries: bool = False
    """Whether a fact that is only present in a summary counts as kept."""
    intact: float | None = None
    """Another share for the calls."""

    def __post_init__(self) -> None:
        for share in (self.share, self.intact or 0):
            if not 0 <= share <= 1:
                raise InputError(f"The share to keep is from 0 to 1, such as 0.95, not {share}.")

    @property
    def lossless(self) -> "Goal":
        return Goal(1, self.count_summaries)

    @property
    def eased(self) -> "Goal":
        """What a near miss meets."""
        return Goal(self.share * 0.97, self.count_summaries, self.share_of_calls * 0.97)

    @property
    def share_of_calls(self) -> float:
        return self.share if self.intact is None else self.intact

    @property
    def kept_states(self) -> tuple[State, ...]:
        return (*SENT, "present in a summary") if self.count_summaries else SENT

    def kept(self, recall: Recall) -> float | None:
        return recall.share(*self.kept_states)

    def score(self, outcome: Outcome) -> float | None:
        """The lower of its two measures. None if there is neither a probe nor a Need to measure by."""
        shares = (self.kept(outcome.recall), outcome.calls_intact)
        return min((share for share in shares if share is not None), default=None)

    def keeps_enough(self, outcome: Outcome) -> bool:
        shares = ((self.kept(outcome.recall), self.share), (outcome.calls_intact, self.share_of_calls))
        return not outcome.drops_task and all(share is None or share >= least for share, least in shares)

    def is_met(self, outcome: Outcome) -> bool:
        is_known = outcome.can_be_judged or outcome.policy == FULL
        # A budget that so many requests exceed is none: it only sends as little as it can.
        is_budget = sum(10 * each.over_budget - len(each.replies) for each in outcome.replays) <= 0
        return is_known and is_budget and outcome.first_overflow is None and self.keeps_enough(outcome)

    def lets_stand(self, baseline: Outcome) -> bool:
        """What the user has is good enough unless it overflows or fails their probes."""
        kept = self.kept(baseline.recall)
        return baseline.first_overflow is None and (kept is None or kept >= self.share)

    def qualifying(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        """Those that improve on the baseline, which is the first. The cheapest, or earliest, comes first."""
        baseline, *others = outcomes
        most = baseline.bill * (1 - LEAST_SAVING) if self.lets_stand(baseline) else math.inf
        return sorted((e for e in others if e.expense < most and self.is_met(e)), key=lambda e: e.expense)

    def best(self, outcomes: Sequence[Outcome]) -> Outcome | None:
        return next(iter(self.qualifying(outcomes)), outcomes[0] if self.lets_stand(outcomes[0]) else None)

    def nearest_miss(self, outcomes: Sequence[Outcome]) -> Outcome | None:
        """The one on the frontier that keeps most, though not enough. None if that is nothing."""
        misses = (each for each in reversed(self.frontier(outcomes)) if not self.is_met(each))
        return next((each for each in misses if self.score(each)), None)

    def frontier(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        """Those that fit the window, keep the task, and score above any that is as cheap, cheapest first."""
        found, most = [], -1.0
        for outcome in sorted(outcomes, key=lambda each: (each.expense, -(self.score(each) or 0))):
            score = self.score(outcome) or 0
            if outcome.first_overflow is None and not outcome.drops_task and score > most:
                found.append(outcome)
                most = score
        return found
