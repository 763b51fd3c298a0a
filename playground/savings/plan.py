"""A SavingsPlan: each change priced on its own by replay, and then the chosen ones together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from playground.analysis.replay import FULL, Alterations, Replay
from playground.analysis.report.report import Table
from playground.core.billing import DAYS_IN_MONTH, dollars, total_cost
from playground.core.call import Call
from playground.core.job import Progress, quietly
from playground.core.model import Model
from playground.families import family_of
from playground.features.compare.advice import about_other_policies, what_it_keeps, why_it_fails
from playground.features.compare.comparison import Comparison
from playground.features.compare.goal import LEAST_SAVING, Goal
from playground.features.compare.outcome import Outcome, Recall
from playground.memory import Policy
from playground.pricing import FAVOURITES, facts_for
from playground.savings.changes import Change, lossless_changes, mending, policy_change, together
from playground.text.wording import counted

_TRY = "Try it in an experiment first."


def unvouched(baseline: Outcome) -> Iterator[Change]:
    if not (cost := baseline.cost):
        return
    calls, maker = baseline.ledger.calls, family_of(baseline.replays[0].replayer.facts.model).maker
    savings = {}
    for name in FAVOURITES:
        if family_of(model := Model.parse(name)).maker == maker and (prices := facts_for(model).prices):
            savings[name] = cost - sum(prices.cost(call.usage) for call in calls)
    if cheaper := [name for name in savings if savings[name] > cost / 3]:
        name = min(cheaper, key=savings.__getitem__)
        evidence = (
            "This prices the same tokens on it, for every call. It may answer worse, or take more calls."
        )
        yield Change(
            "model", f"Use a cheaper model, {name}.", evidence, _TRY, name=name, saving=savings[name]
        )
    saving = total_cost(map(_half_the_prompt, calls))
    if saving and saving > cost * LEAST_SAVING:
        evidence = "This is what half of it costs. The model may need what you cut."
        yield Change("system-prompt", "Halve the system prompt.", evidence, _TRY, saving=saving)


def _half_the_prompt(call: Call) -> Decimal:
    """It stands at the front, where a cache is read and then written."""
    usage, half = call.usage, call.by_source.get("system", 0) // 2
    read = min(half, usage.cached)
    written = min(half - read, usage.cache_write)
    less = replace(
        usage, input=usage.input - half, cached=usage.cached - read, cache_write=usage.cache_write - written
    )
    return call.prices.cost(usage) - call.prices.cost(less) if call.prices else Decimal(0)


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
        amounts = [_amount(self.baseline, each) for each in (now, then)]
        month = ""
        if per_day and self.baseline.cost is not None:
            each = then / len(self.baseline.replays) * per_day * DAYS_IN_MONTH
            month = f" That is {dollars(each)} a month at {per_day:,} conversations a day."
        if not self.changes:
            verdict = "Keep what you have" if self.best else "There is no advice yet"
            return f"{verdict}. The bill is {amounts[0]}.{month}"
        is_mending = self.changes[0].kind == "history"
        bill = "With every change, the bill" if is_mending and self.changes[1:] else "The bill"
        figures = f"{bill} would go from {amounts[0]} to {amounts[1]}.{month}"
        if is_mending:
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
                "Change": ("Not vouched for: " if each in self.unvouched else "") + each.description,
                "Effect": self.effect_of(each),
                "Why": each.evidence,
                "How": f"{each.how} {each.code}".replace("`", ""),
            }
            for each in (*self.changes, *self.unvouched)
        ]

    def as_table(self) -> Table:
        return Table("The savings plan", self.rows(), " ".join([self.headline(), *self.remarks]))

    def effect_of(self, change: Change) -> str:
        if change.saving is None:
            return ""
        alone = (
            " on its own" if self.changes[1:] and change in self.changes and change.kind != "history" else ""
        )
        if change.saving < 0 and alone:
            return f"Costs {dollars(-change.saving)} more on its own, but saves money with the other changes"
        if not change.saving and alone:
            return "Saves nothing on its own, but does with the other changes"
        return f"{'Saves' if change.saving >= 0 else 'Adds'} {dollars(abs(change.saving))}{alone}"


def plan_for(
    comparison: Comparison, outcomes: Sequence[Outcome], goal: Goal, progress: Progress = quietly
) -> SavingsPlan:
    """The first of the outcomes is the baseline."""
    baseline, replayers = outcomes[0], comparison.replayers
    price, found = _Pricing(comparison, baseline, progress), lossless_changes(replayers)
    lossless, under_policy = (
        price.worth_making(None, found),
        any(each.transcript.under_policy for each in replayers),
    )

    def priced(changes: Sequence[Change]) -> list[Change]:
        return [replace(each, saving=price.saving(None, [each])) for each in changes]

    if not under_policy and (mend := mending(baseline.replays)):
        mended = _Pricing(comparison, _outcome(mend.replays), progress)
        saving = None if baseline.cost is None else baseline.bill - mended(None, ())
        chosen = mended.worth_making(None, found) if mend.is_certain else lossless
        remark = "Record the mended program for advice on a memory policy."
        if not mend.is_certain:
            rest = (
                f", and the other changes bring the bill to {_amount(baseline, price(None, chosen))}"
                if chosen
                else ""
            )
            remark = f"If these calls are not turns of one conversation, there is nothing to mend{rest}."
        changes = [replace(mend.change, saving=saving), *_ranked(priced(chosen))]
        return SavingsPlan(baseline, comparison.outcome(FULL), changes, mended(None, chosen), [remark])

    best, chosen = (baseline if goal.lets_stand(baseline) else None), lossless
    qualifying = [] if under_policy else goal.qualifying(outcomes)
    # Moved text joins the history, so a policy that drops messages would no longer keep what was checked.
    is_in_doubt = any(each.kind == "move-text" for each in found) and any(map(_drops, qualifying))
    if is_in_doubt and best and any(each.kind == "move-text" for each in lossless):
        qualifying = [each for each in qualifying if not _drops(each)]
    elif is_in_doubt:
        found = [each for each in found if each.kind != "move-text"]
        chosen = lossless = price.worth_making(None, found)
    if qualifying:
        # What is cheapest alone may break a cache that the other changes mend.
        tried = _likeliest(qualifying) if lossless else qualifying[:1]
        winner = min(tried, key=lambda each: price(each.policy, lossless))
        if not best or price(winner.policy, lossless) < price(None, lossless) * (1 - LEAST_SAVING):
            best, options = winner, (price.worth_making(winner.policy, found), lossless)
            chosen = min(options, key=lambda some: price(winner.policy, some))
    changes, remarks = priced(chosen), [why_it_fails(baseline, goal)]
    if policy := best.policy if best and best is not baseline else None:
        why = "" if winner is qualifying[0] else " Others cost less alone, but not with the other changes."
        change = policy_change(policy, what_it_keeps(winner, goal) + why, replayers)
        changes.append(replace(change, saving=price.saving(policy, ())))
        if lossless:
            names = (
                "the other changes"
                if lossless == chosen
                else " and ".join(f"“{e.description[:-1]}”" for e in lossless)
            )
            remarks.append(
                f"With no policy, and so no loss, {names} would make it "
                f"{_amount(baseline, price(None, lossless))}."
            )
    if under_policy:
        remarks.append("This run was recorded under a policy. For advice on one, open a run without it.")
    elif is_in_doubt:
        remarks.append(
            "Moving text out of the system prompt changes what a policy that drops messages would keep. "
            "Record again after moving it, for advice on one."
        )
    else:
        remarks += about_other_policies(outcomes, goal, best if policy else None)
    remarks += [
        f"Tokens stand for money, as the price of {call.model} is unknown."
        for call in baseline.ledger.unpriced[:1]
    ]
    return SavingsPlan(
        baseline,
        best,
        _ranked(changes),
        price(policy, chosen),
        [*filter(None, remarks)],
        [*unvouched(baseline)],
    )


def _drops(outcome: Outcome) -> bool:
    return bool(outcome.policy and outcome.policy.drops_messages)


def _ranked(changes: Sequence[Change]) -> list[Change]:
    return sorted(changes, key=lambda each: -(each.saving or 0))


def _amount(baseline: Outcome, bill: Decimal) -> str:
    return f"{bill:,.0f} tokens" if baseline.cost is None else dollars(bill)


def _outcome(replays: Sequence[Replay]) -> Outcome:
    return Outcome("", None, replays, Recall(()), ())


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

    def saving(self, policy: Policy | None, changes: Sequence[Change]) -> Decimal | None:
        return None if self._baseline.cost is None else self._baseline.bill - self(policy, changes)

    def worth_making(self, policy: Policy | None, changes: list[Change]) -> list[Change]:
        """Some pay only together, so it starts from all of them, and leaves out those that add nothing."""
        bill, chosen = self._baseline.bill, changes
        for change in reversed(changes):
            others = [each for each in chosen if each is not change]
            least = 0 if bill - self(None, [change]) > bill * _WORTH_MAKING else bill * _WORTH_MAKING
            chosen = chosen if self(policy, others) - self(policy, chosen) > least else others
        return chosen if policy or self(None, chosen) < bill else []

    def _replay(self, policy: Policy | None, changes: tuple[Change, ...]) -> Decimal:
        replays: list[Replay] = []
        for own in self._baseline.replays:
            self._progress("Pricing the changes", len(replays) / len(self._baseline.replays))
            altered = together(changes, Alterations(cache=own.replayer.was_marked))
            replays.append(own.replayer.replay(policy or own.policy, check=bool(policy), altered=altered))
        return _outcome(replays).expense
