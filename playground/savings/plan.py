"""A SavingsPlan: each change priced on its own by replay, and then the chosen ones together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from playground.analysis.replay import FULL, Alterations, Replay
from playground.core.billing import DAYS_IN_MONTH, dollars
from playground.core.job import Progress, quietly
from playground.features.compare.advice import what_it_keeps, why_it_fails, why_no_policy
from playground.features.compare.comparison import Comparison
from playground.features.compare.goal import LEAST_SAVING, Goal
from playground.features.compare.outcome import Outcome, Recall
from playground.memory import Policy
from playground.savings.changes import Change, lossless_changes, policy_change, together
from playground.savings.mending import mending
from playground.savings.unvouched import unvouched
from playground.text.wording import counted

_WORTH_MAKING = Decimal("0.01")
"""The share of the bill that a change must take off the total."""
_MOST_COMBINED = 6


@dataclass(frozen=True, slots=True)
class SavingsPlan:
    baseline: Outcome
    best: Outcome | None
    """The policy to use, or the baseline. None if that fails, and so does every policy."""
    changes: Sequence[Change]
    """By what each saves on its own."""
    together: Decimal
    """The bill once all of them are made: dollars, or input tokens where the price is unknown."""
    remarks: Sequence[str]
    unvouched: Sequence[Change] = ()

    @property
    def together_cost(self) -> Decimal | None:
        return None if self.baseline.cost is None else self.together

    def headline(self, per_day: int | None = None) -> str:
        now, then = self.baseline.bill, self.together
        if self.baseline.cost is None:
            amounts = [f"{each:,.0f} tokens" for each in (now, then)]
        else:
            amounts = [dollars(now), dollars(then)]
        month = ""
        if per_day and self.baseline.cost is not None:
            each = then / len(self.baseline.replays) * per_day * DAYS_IN_MONTH
            month = f" That is {dollars(each)} a month at {per_day:,} conversations a day."
        if not self.changes:
            verdict = "Keep what you have" if self.best else "There is no advice yet"
            return f"{verdict}. The bill is {amounts[0]}.{month}"
        figures = f"The bill would go from {amounts[0]} to {amounts[1]}.{month}"
        if self.changes[0].kind == "history":
            return "Mend the lost history first." + (
                f" {figures}" if self.changes[0].saving is not None else ""
            )
        made = f"{counted(len(self.changes), 'change')} together" if self.changes[1:] else "One change"
        effect = f"would save {1 - then / now:.0%}" if then < now else "would mend what fails"
        return f"{made} {effect}. {figures}"

    def in_words(self, per_day: int | None = None) -> str:
        return " ".join([self.headline(per_day), *(each.description for each in self.changes), *self.remarks])

    def rows(self) -> list[dict[str, str]]:
        return [
            {
                "Change": each.description,
                "Effect": self.effect_of(each),
                "Why": each.evidence,
                "How": f"{each.how} {each.code}",
            }
            for each in self.changes
        ]

    def effect_of(self, change: Change) -> str:
        if change.saving is None:
            return ""
        alone = " on its own" if len(self.changes) > 1 and change in self.changes else ""
        if change.saving < 0 and alone:
            return f"Costs {dollars(-change.saving)} more on its own, and pays with the others"
        if not change.saving and alone:
            return "Saves nothing on its own, and pays with the others"
        return f"{'Saves' if change.saving >= 0 else 'Adds'} {dollars(abs(change.saving))}{alone}"


def plan_for(
    comparison: Comparison, outcomes: Sequence[Outcome], goal: Goal, progress: Progress = quietly
) -> SavingsPlan:
    """The first of the outcomes is the baseline."""
    baseline, replayers = outcomes[0], comparison.replayers
    if mend := mending(replayers, baseline.cost):
        remark = "Then record the program again, for a plan that is priced on the mended run."
        return SavingsPlan(
            baseline, comparison.outcome(FULL), [mend], baseline.bill - (mend.saving or 0), [remark]
        )

    price, least = _Pricing(comparison, baseline, progress), baseline.bill * _WORTH_MAKING
    found = lossless_changes(replayers)

    def chosen_with(policy: Policy | None) -> list[Change]:
        """Some pay only together, so it starts from all of them, and leaves out those that add nothing."""
        chosen = found
        for change in reversed(found):
            others = [each for each in chosen if each is not change]
            adds = price(policy, others) - price(policy, chosen)
            pays_alone = baseline.bill - price(None, [change]) > least
            chosen = chosen if adds > (-least if pays_alone else least) else others
        return chosen if policy or price(None, chosen) < baseline.bill else []

    best, chosen = (baseline if goal.lets_stand(baseline) else None), chosen_with(None)
    if qualifying := goal.qualifying(outcomes):
        # What is cheapest alone may break a cache that the other changes mend.
        tried = _likeliest(qualifying) if chosen else qualifying[:1]
        winner = min(tried, key=lambda each: price(each.policy, chosen))
        if not best or price(winner.policy, chosen) < price(None, chosen) * (1 - LEAST_SAVING):
            best = winner
            chosen = min(chosen_with(best.policy), chosen, key=lambda some: price(winner.policy, some))
    policy = best.policy if best and best is not baseline else None

    def saving(policy: Policy | None, changes: Sequence[Change]) -> Decimal | None:
        return None if baseline.cost is None else baseline.bill - price(policy, changes)

    changes = [replace(each, saving=saving(None, [each])) for each in chosen]
    if best and policy:
        change = policy_change(policy, what_it_keeps(best, goal), replayers)
        changes.append(replace(change, saving=saving(policy, ())))
    changes.sort(key=lambda each: -(each.saving or 0))
    remarks = [why_it_fails(baseline, goal), "" if policy else why_no_policy(outcomes, goal)]
    remarks += [
        f"Tokens stand for money, as the price of {call.model} is unknown."
        for call in baseline.ledger.unpriced[:1]
    ]
    return SavingsPlan(
        baseline, best, changes, price(policy, chosen), [*filter(None, remarks)], [*unvouched(baseline)]
    )


def _likeliest(qualifying: Sequence[Outcome]) -> list[Outcome]:
    """The cheapest, and those that change their opening seldom, which suits a cache."""
    steady = [each for each in qualifying if (p := each.policy) and (p.preset.clears or p.batch or p.step)]
    steady.sort(key=lambda each: each.label != "agent")
    return list(dict.fromkeys((qualifying[0], *steady)))[:_MOST_COMBINED]


class _Pricing:
    """The bill under some changes and a policy. None is the policy that the run has."""

    def __init__(self, comparison: Comparison, baseline: Outcome, progress: Progress) -> None:
        self._comparison, self._baseline, self._progress = comparison, baseline, progress
        self._replayed = cache(self._replay)

    def __call__(self, policy: Policy | None, changes: Sequence[Change]) -> Decimal:
        if policy is None:  # Where our count and a log's part, that is no saving.
            saved = self._replayed(None, ()) - self._replayed(None, tuple(changes)) if changes else 0
            return self._baseline.bill - saved
        if not changes and all(each.marks_cache == each.was_marked for each in self._comparison.replayers):
            return self._comparison.outcome(policy).expense
        return self._replayed(policy, tuple(changes))

    def _replay(self, policy: Policy | None, changes: tuple[Change, ...]) -> Decimal:
        replays: list[Replay] = []
        for own in self._baseline.replays:
            self._progress("Pricing the changes", len(replays) / len(self._baseline.replays))
            altered = together(changes, Alterations(cache=own.replayer.was_marked))
            replays.append(own.replayer.replay(policy or own.policy, check=bool(policy), altered=altered))
        return Outcome("", policy, replays, Recall(()), ()).expense
