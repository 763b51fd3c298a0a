"""A Run summed up: one row per variant, what may be concluded, and every reply as CSV."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import permutations
from statistics import median

from playground.core.billing import Usage, total_cost
from playground.features.experiments.evidence import (
    Rates,
    duel,
    effective_size,
    unseen_share,
    wilson,
)
from playground.features.experiments.experiment import MAX_INPUTS, Trial
from playground.features.experiments.run import Result, Run
from playground.text.tables import as_csv
from playground.text.wording import counted

MOCK_CAUTION = (
    "The mock answered, by fixed rules. These results say nothing about a real model, "
    "and their costs are simulated."
)
_NUMBERS_SHOWN = 12


@dataclass(frozen=True, slots=True)
class Row:
    name: str
    model: str
    passed: int
    failed: int
    errors: int
    """Trials with no reply to judge. They are in no rate."""
    not_run: int
    rates: Rates
    sample_size: float
    """The number of inputs, or less if errors left them with unequal numbers of replies."""
    usage: Usage
    """Summed over its trials, as is `cost`."""
    cost: Decimal | None
    estimated: bool
    """Some usage was counted by us, since the server reported none."""
    first_token_seconds: float | None
    """The median over its trials, as is `seconds`."""
    seconds: float | None
    broke: tuple[int, ...] = ()
    """The inputs, from 0, on which it passed less often than the first variant."""
    fixed: tuple[int, ...] = ()

    @property
    def rate(self) -> float | None:
        """The share of its judged replies that passed."""
        return self.passed / (self.passed + self.failed) if self.rates else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.rate is None else wilson(self.rate, self.sample_size)


@dataclass(frozen=True, slots=True)
class Summary:
    rows: tuple[Row, ...]
    winner: str | None
    facts: tuple[str, ...]
    """What each variant after the first did, against the first."""
    certainty: str

    @property
    def verdict(self) -> str:
        return " ".join((*self.facts, self.certainty))


def report(run: Run) -> Summary:
    experiment, results = run.experiment, run.results
    rows, first_alike = [], experiment.first_alike()
    for at, variant in enumerate(experiment.variants):
        own = [(first_alike[trial.input], result) for trial, result in results.items() if trial.variant == at]
        planned = len(experiment.inputs) * experiment.repeats
        rows.append(_row(variant.name, experiment.value("model", variant), own, planned))
    first = rows[0].rates
    for at, row in enumerate(rows):
        both = sorted(row.rates.keys() & first.keys())
        rows[at] = replace(
            row,
            broke=tuple(each for each in both if row.rates[each] < first[each]),
            fixed=tuple(each for each in both if row.rates[each] > first[each]),
        )
    winner, certainty = _conclude(rows, run.heading.live, experiment.has_rubrics)
    return Summary(tuple(rows), winner, tuple(_facts(run, rows, at) for at in range(1, len(rows))), certainty)


def _row(name: str, model: str, own: Sequence[tuple[int, Result]], planned: int) -> Row:
    judged: dict[int, list[bool]] = {}
    for at, result in own:
        if result.passed is not None:
            judged.setdefault(at, []).append(result.passed)
    results = [result for _, result in own]
    answered = [result for result in results if not result.error]
    firsts = [each.first_token_seconds for each in answered if each.first_token_seconds is not None]
    return Row(
        name,
        model,
        passed=sum(result.passed is True for result in results),
        failed=sum(result.passed is False for result in results),
        errors=len(results) - len(answered),
        not_run=planned - len(results),
        rates={at: Fraction(sum(passes), len(passes)) for at, passes in judged.items()},
        sample_size=effective_size([len(passes) for passes in judged.values()]),
        usage=sum((result.usage for result in results), Usage()),
        cost=total_cost(result.cost for result in results),
        estimated=any(result.standing == "estimated" and result.usage.input for result in results),
        first_token_seconds=median(firsts) if firsts else None,
        seconds=median(result.seconds for result in answered) if answered else None,
    )


def _facts(run: Run, rows: Sequence[Row], at: int) -> str:
    row, first, said = rows[at], rows[0], []
    if both := row.rates.keys() & first.rates.keys():
        if not (row.broke or row.fixed):
            passed = sum(row.rates[each] == 1 for each in both)
            some = f"passes the same {passed} of {len(both)} inputs as {first.name}"
            every = f"{'passes' if passed else 'fails'} {_all(len(both))}, as {first.name} does"
            said.append(some if 0 < passed < len(both) else every)
        elif all(each.rates[input] in (0, 1) for each in (row, first) for input in row.broke + row.fixed):
            if row.broke:
                broke = counted(len(row.broke), "input")
                said += [f"fails {broke} that {first.name} passes", f"fixes {len(row.fixed) or 'none'}"]
            else:
                said += [f"passes {counted(len(row.fixed), 'input')} that {first.name} fails", "breaks none"]
        else:
            broke = counted(len(row.broke), "input") if row.broke else "no input"
            said += [
                f"fails more often than {first.name} on {broke}",
                f"less often on {len(row.fixed) or 'none'}",
            ]
    pairs = [
        (result, other)
        for trial, result in run.results.items()
        if trial.variant == at and (other := run.results.get(trial._replace(variant=0)))
        if not (result.error or other.error)
    ]
    ours, paid = (total_cost(pair[side].cost for pair in pairs) for side in (0, 1))
    variants = run.experiment.variants
    dearer = float(ours / paid - 1) if ours is not None and paid else None
    if variants[at].model != variants[0].model and dearer is not None:  # Their tokens are not alike.
        said.append(_costs(dearer) + ("" if said else f" than {first.name}"))
    elif theirs := sum(each.usage.input for _, each in pairs):
        change = sum(each.usage.input for each, _ in pairs) / theirs - 1
        amount = (
            f"{abs(change):.0%} {'more' if change > 0 else 'fewer'}" if abs(change) >= 0.005 else "as many"
        )
        against = "" if said else f" {'as' if amount == 'as many' else 'than'} {first.name}"
        # The replies' length or the cache can outweigh what is sent.
        but = f" but {_costs(dearer)}" if dearer and dearer * change < 0 and abs(dearer) >= 0.005 else ""
        said.append(f"sends {amount} tokens{against}{but}")
    if not said:
        return f"No input has been finished by both {row.name} and {first.name}."
    listed = f"{', '.join(said[:-1])}, and {said[-1]}" if len(said) > 1 else said[0]
    return f"{row.name} {listed}.{_first_failures(run, at, row.broke)}"


def _costs(change: float) -> str:
    return f"costs {abs(change):.0%} {'more' if change > 0 else 'less'}"


def _all(inputs: int) -> str:
    return {1: "the one input", 2: "both inputs"}.get(inputs, f"all {inputs} inputs")


def _first_failures(run: Run, variant: int, inputs: Sequence[int]) -> str:
    """Names the inputs, by the turn at which each first failed where they have several."""
    by_turn: dict[int, list[int]] = {}
    for at in inputs:
        results = (run.results.get(Trial(variant, at, each)) for each in range(run.experiment.repeats))
        turn = min((each.failed_turn for each in results if each and each.failed_turn), default=1)
        by_turn.setdefault(turn, []).append(at + 1)
    if not any(run.experiment.inputs[at].earlier for at in inputs):
        return ""
    places = (f"at turn {turn} on {_numbered(numbers)}" for turn, numbers in sorted(by_turn.items()))
    return f" It first fails {', and '.join(places)}."


def _numbered(numbers: Sequence[int]) -> str:
    *others, last = map(str, numbers)
    if len(others) >= _NUMBERS_SHOWN:
        others, last = others[:_NUMBERS_SHOWN], f"{len(numbers) - _NUMBERS_SHOWN} more"
    return f"inputs {', '.join(others)} and {last}" if others else f"input {last}"


def _conclude(rows: Sequence[Row], live: bool, has_rubrics: bool) -> tuple[str | None, str]:
    """The winner, and how sure the differences are."""
    count = len(rows)
    if any(row.not_run for row in rows):
        return None, "The run is not finished, so this may change."
    if not any(row.rates for row in rows):
        if any(row.errors for row in rows):
            return None, "No reply was judged, so there are no pass rates."
        why = "The mock cannot judge a rubric" if has_rubrics else "Nothing was expected of the replies"
        return None, f"{why}, so there are no pass rates."
    if count == 1:
        return None, "There is one variant, so nothing is compared."
    duels = {(one.name, other.name): duel(one.rates, other.rates) for one, other in permutations(rows, 2)}
    (one, other), widest = min(duels.items(), key=lambda item: (item[1].chance, -item[1].better))
    shared = min(each.better + each.worse + each.tied for each in duels.values())
    if not (widest.better or shared):
        return None, "A variant has no reply to judge, so it cannot be compared."
    if not live:
        return None, "Only a real model can say which is better."
    if not widest.better:
        return None, (
            f"That does not show that they are alike: after {counted(shared, 'input')}, they could still "
            f"differ on up to {unseen_share(shared):.0%} of inputs like these."
        )
    clear = [pair for pair, each in duels.items() if each.is_clear(count)]
    for row in rows:
        if sum(better == row.name for better, _ in clear) == count - 1:
            return row.name, f"{row.name} wins, by more than chance would explain."
    if clear:
        ahead = ", and ".join(f"{better} beats {worse}" for better, worse in clear)
        return None, f"{ahead}, by more than chance would explain. None is clearly the best."
    if widest.better == widest.worse:
        return (
            None,
            f"{one} and {other} are each better on {counted(widest.better, 'input')}, so neither leads.",
        )
    more = widest.inputs_to_settle(count, MAX_INPUTS)
    needed = (
        f"About {counted(more, 'more input')}" if more else f"It would take over {MAX_INPUTS} more inputs"
    )
    chance = 2 * float(widest.chance)
    odds = f" Chance alone gives such a lead {chance:.0%} of the time." if chance < 1 else ""
    return None, (
        f"{one} leads {other}, but there are too few inputs to be sure.{odds} "
        f"{needed} like these {'would settle' if more else 'to settle'} it."
    )


def outcome_of(result: Result) -> str:
    return "error" if result.error else {True: "passed", False: "failed", None: "unchecked"}[result.passed]


_COLUMNS = (
    *("variant", "model", "live", "input", "repeat", "outcome", "why", "reply", "remark"),
    *(
        "input_tokens",
        "cached_tokens",
        "output_tokens",
        "standing",
        "cost_usd",
        "first_token_seconds",
        "seconds",
    ),
    *("vars", "images", "judge_cost_usd", "turn", "input_number"),
)


def _record(run: Run, trial: Trial, result: Result, turn: int) -> dict[str, object]:
    experiment, usage = run.experiment, result.usage
    variant, case = experiment.variants[trial.variant], experiment.inputs[trial.input]
    asked = experiment.asked(case)[turn - 1]
    values = (
        *(variant.name, experiment.value("model", variant), run.heading.live),
        *(asked.text, trial.repeat + 1, outcome_of(result)),
        *(result.error or " ".join(result.misses), result.reply, result.remark),
        *(usage.input, usage.cached, usage.output, result.standing, result.cost),
        *(result.first_token_seconds, result.seconds),
        *(dict(case.vars), [each.name or each.sha256 for each in asked.media], result.judge_cost, turn),
    )
    return dict(zip(_COLUMNS, (*values, trial.input + 1), strict=True))


def _turn_records(run: Run, trial: Trial, result: Result) -> list[dict[str, object]]:
    return [_record(run, trial, each, turn) for turn, each in enumerate(result.by_turn, 1)]


def trial_records(run: Run) -> list[dict[str, object]]:
    """Each has its last reply, and the totals of its turns."""
    return [
        _record(run, trial, result, len(result.by_turn))
        | {
            "failed_turn": result.failed_turn,
            "turns": _turn_records(run, trial, result) if result.turns else [],
        }
        for trial, result in sorted(run.results.items())
    ]


def results_csv(run: Run) -> bytes:
    """A row for each reply."""

    def cell(value: object) -> object:
        if isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False) if value else ""
        return value

    records = (each for item in sorted(run.results.items()) for each in _turn_records(run, *item))
    return as_csv(_COLUMNS, (list(map(cell, record.values())) for record in records))
