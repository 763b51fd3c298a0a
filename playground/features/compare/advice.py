"""The recommendation, in one sentence, and what a reader must know before trusting it."""

import math
from collections.abc import Sequence
from decimal import Decimal

from playground.core.billing import dollars
from playground.features.compare.comparison import Outcome
from playground.features.compare.sweep import FULL, Goal, Sweep
from playground.features.costs.forecast import DAYS_IN_MONTH
from playground.text.wording import counted

SUGGESTED = "Suggested probes share words with their evidence, and so flatter retrieval."
MOCK_SUMMARIES = "Summaries and lists of facts are the mock's, not a real model's."


def percent(share: float | None) -> str:
    """Rounded down, so that a near miss never reads as the goal."""
    return "–" if share is None else f"{math.floor(share * 100 + 1e-9)}%"


def monthly(outcome: Outcome, per_day: int) -> Decimal | None:
    return None if outcome.cost_each is None else outcome.cost_each * per_day * DAYS_IN_MONTH


def recommend(outcomes: Sequence[Outcome], goal: Goal, per_day: int) -> str:
    """`outcomes` include full history's."""
    full = next(outcome for outcome in outcomes if outcome.policy == FULL)
    wanted, best = f"{goal.share * 100:g}%", goal.best(outcomes)
    if not full.recall.states:
        return "There is no recommendation without probes: add some, to say which facts must be kept."
    if best is None:
        return f"No policy tried keeps {wanted} of the facts and fits the window{_nearest(outcomes, goal)}."
    if best.cost is None:
        price = f"sends {best.usage.input:,} tokens (the price of {_unpriced(best)} is unknown)"
    else:
        price = f"costs {dollars(monthly(best, per_day))} a month at {counted(per_day, 'conversation')} a day"
    if best is full:
        cheaper = "smaller" if best.cost is None else "cheaper"
        why = f"nothing {cheaper} that was tried keeps {wanted} of the facts"
        return f"Send the full history: it {price}, and {why}."
    kept = f"keeps {percent(goal.kept(best.recall))} of the facts"
    if goal.count_summaries and best.recall.in_summary:
        kept += f" ({percent(best.recall.in_summary)} only in a summary)"
    if full.first_overflow is not None:
        against = f"while full history overflows the window at turn {full.first_overflow:,}"
    else:
        against = f"{_saving(best.expense, full.expense)} less than full history"
    return f"Use {best.policy}: it {kept} and {price}, {against}."


def runner_up(outcomes: Sequence[Outcome], goal: Goal) -> str:
    """What settling for less would save. Empty unless something qualifies and a cheaper one keeps a fact."""
    best, miss = goal.best(outcomes), goal.nearest_miss(outcomes)
    if not (best and miss):
        return ""
    saving = _saving(miss.expense, best.expense)
    return f"The nearest miss, {miss.policy}, keeps {percent(goal.kept(miss.recall))} for {saving} less."


def best_case(outcomes: Sequence[Outcome], goal: Goal) -> str:
    """For suggested probes: a warning if the winner searches by words, which they make easy. Else empty."""
    best = goal.best(outcomes)
    if not (best and best.policy.preset.rank):
        return ""
    warning = f"This is a best case, as {best.policy} finds old messages by their words."
    if plain := goal.best([each for each in outcomes if not each.policy.preset.rank]):
        warning += f" The cheapest that qualifies without searching is {plain.policy}."
    return f"{warning} Reword the probes as your users would ask before you ship it."


def cautions(found: Sweep, suggested: bool) -> list[str]:
    scenario, said = found.outcomes[0].replays[0].scenario, [SUGGESTED] * suggested
    if any(outcome.notes for outcome in found.outcomes):
        said.append(MOCK_SUMMARIES)
    if scenario.window is None:
        said.append(f"The window of {scenario.facts.model} is unknown, so every request is taken to fit.")
    if found.untried:
        said.append(f"Not tried, to keep this quick: {'; '.join(map(str, found.untried))}.")
    return said


def _saving(cost: Decimal, full: Decimal) -> str:
    share = float(1 - cost / full) if full else 0
    return percent(share) if share >= 0.01 else "under 1%"


def _unpriced(outcome: Outcome) -> str:
    scenario = outcome.replays[0].scenario
    return str((scenario.summariser if scenario.facts.prices else scenario.facts).model)


def _nearest(outcomes: Sequence[Outcome], goal: Goal) -> str:
    if not (frontier := goal.frontier(outcomes)):
        return ": every one overflows it"
    return f": the nearest is {frontier[-1].policy}, which keeps {percent(goal.kept(frontier[-1].recall))}"
