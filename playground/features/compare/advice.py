"""The recommendation, in a few sentences. In each function, the first of the outcomes is the baseline."""

import math
from collections.abc import Sequence
from decimal import Decimal

from playground.analysis.replay import AS_RECORDED, FULL, SAME_REQUESTS
from playground.core.billing import DAYS_IN_MONTH, dollars
from playground.features.compare.goal import Goal
from playground.features.compare.outcome import Outcome
from playground.text.wording import counted


def percent(share: float | None) -> str:
    """Rounded down, so that a near miss never reads as the goal."""
    return "–" if share is None else f"{math.floor(share * 100 + 1e-9)}%"


def monthly(outcome: Outcome, per_day: int | None) -> Decimal | None:
    if outcome.cost_each is None or per_day is None:
        return None
    return outcome.cost_each * per_day * DAYS_IN_MONTH


def recommend(outcomes: Sequence[Outcome], goal: Goal, per_day: int | None = None) -> str:
    return " ".join(advice(outcomes, goal, per_day))


def advice(outcomes: Sequence[Outcome], goal: Goal, per_day: int | None = None) -> list[str]:
    """What to use and what it costs, what it would lose, and what it costs to lose nothing."""
    baseline, best = outcomes[0], goal.best(outcomes)
    if goal.score(baseline) is None:
        return ["There is no recommendation without probes: add some, to say which facts must be kept."]
    wanted = _wanted(baseline, goal)
    if best is None:
        return [f"No policy tried keeps {wanted} and fits the window{_nearest(outcomes, goal)}."]
    price = _price(best)
    if (month := monthly(best, per_day)) is not None:
        price += f" ({dollars(month)} a month at {per_day:,} a day)"
    if best is baseline:
        cheaper = "smaller" if best.cost is None else "cheaper"
        advice = "Send the full history" if _is_full(best) else "Change nothing"
        return [f"{advice}: it {price}, and nothing {cheaper} that was tried keeps {wanted}."]
    if baseline.first_overflow is not None:
        against = f"while {_name(baseline)} overflows the window at turn {baseline.first_overflow:,}"
    elif best.expense > baseline.expense:
        against = f"{_against(best, baseline)}, which keeps {_kept(baseline, goal)}"
    else:
        against = _against(best, baseline)
    return [f"Use {best.label}: it {price}, {against}.", _losses(best, goal), _safest(outcomes, goal)]


def runner_up(outcomes: Sequence[Outcome], goal: Goal) -> str:
    """What settling for less would save. Empty unless something qualifies and a cheaper one keeps a fact."""
    best, miss = goal.best(outcomes), goal.nearest_miss(outcomes)
    if not (best and miss):
        return ""
    saving = _share(1 - miss.expense / best.expense if best.expense else Decimal(0))
    return f"The nearest miss, {miss.label}, costs {saving} less and keeps {_kept(miss, goal)}."


def best_case(outcomes: Sequence[Outcome], goal: Goal) -> str:
    """For suggested probes: a warning if the winner searches by words, which they make easy. Else empty."""
    best = goal.best(outcomes)
    if not (best and _searches(best)):
        return ""
    warning = f"Its recall is a best case, as {best.policy} finds old messages by their words."
    if plain := goal.best([each for each in outcomes if not _searches(each)]):
        warning += f" The cheapest that qualifies without searching is {_name(plain)}."
    return f"{warning} Reword the probes as your users would ask before you ship it."


def worth_showing(outcomes: Sequence[Outcome], goal: Goal) -> list[Outcome]:
    """Those that the advice names: the best, the cheapest that loses nothing, and the baseline."""
    named = (goal.best(outcomes), goal.lossless.best(outcomes), outcomes[0])
    return list(dict.fromkeys(filter(None, named)))


def losses_in(part: Outcome) -> str:
    """Of one conversation, such as "2 of 9 calls lacked something, 1 of 8 facts lost"."""
    calls, facts = len(part.lacks), part.facts_lost
    said = [f"{calls:,} of {counted(part.calls_with_needs, 'call')} lacked something"] if calls else []
    return ", ".join(
        said + ([f"{facts:,} of {counted(len(part.recall.states), 'fact')} lost"] if facts else [])
    )


def _price(outcome: Outcome) -> str:
    if outcome.cost is not None:
        return f"costs {dollars(outcome.cost_each)} a conversation"
    replayers = [replay.replayer for replay in outcome.replays]
    unpriced = outcome.ledger.unpriced[0]
    tokens = outcome.usage.input // len(replayers)
    return f"sends {tokens:,} tokens a conversation (the price of {unpriced.model} is unknown)"


def _losses(best: Outcome, goal: Goal) -> str:
    checked, said = best.calls_with_needs, []
    if best.recall.states:
        said.append(f"it keeps {percent(goal.kept(best.recall))} of the facts")
        if goal.count_summaries and best.recall.in_summary:
            said[0] += f" ({percent(best.recall.in_summary)} only in a summary)"
    if checked:
        lacking = f"{len(best.lacks):,}" if best.lacks else "none"
        said.append(f"{lacking} of the {counted(checked, 'call')} checked would have lacked something")
    sentence = ", and ".join(said)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _safest(outcomes: Sequence[Outcome], goal: Goal) -> str:
    best, safest = goal.best(outcomes), goal.lossless.best(outcomes)
    if safest is None:
        return "Nothing tried both fits the window and loses nothing."
    if safest is best:
        return "It is also the cheapest that loses nothing."
    if safest is outcomes[0]:
        return f"The cheapest that loses nothing is {_name(safest)}, which {_price(safest)}."
    return f"The cheapest that loses nothing is {safest.label}, {_against(safest, outcomes[0])}."


def _searches(outcome: Outcome) -> bool:
    return bool(outcome.policy and outcome.policy.preset.rank)


def _is_full(outcome: Outcome) -> bool:
    return outcome.label == str(FULL)


def _name(baseline: Outcome) -> str:
    names = {
        str(FULL): "full history",
        AS_RECORDED: "the run as recorded",
        SAME_REQUESTS: "the run's own requests",
    }
    return names.get(baseline.label, baseline.label)


def _against(outcome: Outcome, baseline: Outcome) -> str:
    change = outcome.expense / baseline.expense - 1 if baseline.expense else Decimal(0)
    return f"{_share(abs(change))} {'more' if change > 0 else 'less'} than {_name(baseline)}"


def _share(share: Decimal) -> str:
    return percent(float(share)) if share >= Decimal("0.01") else "under 1%"


def _wanted(baseline: Outcome, goal: Goal) -> str:
    facts = [f"{goal.share * 100:g}% of the facts"] if baseline.recall.states else []
    calls = [f"{goal.share_of_calls * 100:g}% of the calls intact"] if baseline.calls_with_needs else []
    return " and ".join(facts + calls)


def _kept(outcome: Outcome, goal: Goal) -> str:
    facts = [f"{percent(goal.kept(outcome.recall))} of the facts"] if outcome.recall.states else []
    calls = [f"{percent(outcome.calls_intact)} of the calls intact"] if outcome.calls_with_needs else []
    return " and ".join(facts + calls)


def _nearest(outcomes: Sequence[Outcome], goal: Goal) -> str:
    if not (frontier := goal.frontier(outcomes)):
        return ": every one overflows it"
    return f": the nearest is {frontier[-1].label}, which keeps {_kept(frontier[-1], goal)}"
