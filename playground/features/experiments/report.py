"""A Run summed up: one row per variant, what may be concluded, and every reply as CSV."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import permutations
from statistics import median

from playground.core.billing import Usage, total_cost
from playground.features.experiments.evidence import Duel, Rates, duel, effective_size, inputs_needed, wilson
from playground.features.experiments.result import Result
from playground.features.experiments.run import Run
from playground.text.spreadsheet import as_csv
from playground.text.wording import counted

MOCK_CAUTION = (
    "The mock answered, by fixed rules. These results say nothing about a real model, "
    "and their costs and times are simulated."
)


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
    """The median over its replies, as is `seconds`."""
    seconds: float | None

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
    verdict: str


def report(run: Run) -> Summary:
    experiment, results = run.experiment, run.results
    rows, first_alike = [], experiment.first_alike()
    for at, variant in enumerate(experiment.variants):
        own = [(first_alike[trial.input], result) for trial, result in results.items() if trial.variant == at]
        planned = len(experiment.inputs) * experiment.repeats
        rows.append(_row(variant.name, experiment.value("model", variant), own, planned))
    return Summary(tuple(rows), *_conclude(rows, run.heading.live, experiment.has_rubrics))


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


def _conclude(rows: Sequence[Row], live: bool, has_rubrics: bool) -> tuple[str | None, str]:
    count = len(rows)
    if any(row.not_run for row in rows):
        return None, "No winner: the run is not finished."
    if not any(row.rates for row in rows):
        unchecked = "the mock cannot judge a rubric" if has_rubrics else "nothing was expected of the replies"
        why = "no reply was judged" if any(row.errors for row in rows) else unchecked
        return None, f"No winner: {why}."
    if count == 1:
        return None, "There is one variant, so nothing is compared."
    duels = {(one.name, other.name): duel(one.rates, other.rates) for one, other in permutations(rows, 2)}
    pair, widest = min(duels.items(), key=lambda item: (item[1].chance, -item[1].better))
    if not widest.better:
        if any(not row.rates for row in rows):
            return None, "No winner: a variant has no reply to judge."
        return None, "No winner: the variants did equally well on every input."
    if not live:
        return None, f"No winner: only a real model can name one. On the mock, {_tally(*pair, widest)}"
    clear = {pair: each for pair, each in duels.items() if each.is_clear(count)}
    for row in rows:
        won = [_tally(*pair, each) for pair, each in clear.items() if pair[0] == row.name]
        if len(won) == count - 1:
            return row.name, f"{row.name} wins, by more than chance would explain. {' '.join(won)}"
    if clear:
        ahead = " ".join(_tally(*pair, each) for pair, each in clear.items())
        return None, f"No single winner, but these differences are more than noise. {ahead}"
    needed = inputs_needed(count)
    return None, (
        f"No winner: the difference is within noise. {_tally(*pair, widest)} A winner must be better on "
        f"at least {needed} inputs and seldom worse. Add inputs: repeats do not count as more."
    )


def _tally(one: str, other: str, result: Duel) -> str:
    total = result.better + result.worse + result.tied
    return (
        f"“{one}” did better than “{other}” on {result.better} of {counted(total, 'input')}, "
        f"and worse on {result.worse}."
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
    *("vars", "images", "judge_cost_usd"),
)


def trial_records(run: Run) -> list[dict[str, object]]:
    experiment, records = run.experiment, []
    for trial, result in sorted(run.results.items()):
        variant, usage = experiment.variants[trial.variant], result.usage
        case = experiment.inputs[trial.input]
        values = (
            *(variant.name, experiment.value("model", variant), run.heading.live),
            *(experiment.asked(case).text, trial.repeat + 1, outcome_of(result)),
            *(result.error or " ".join(result.misses), result.reply, result.remark),
            *(usage.input, usage.cached, usage.output, result.standing, result.cost),
            *(result.first_token_seconds, result.seconds),
            *(dict(case.vars), [each.name or each.sha256 for each in case.images], result.judge_cost),
        )
        records.append(dict(zip(_COLUMNS, values, strict=True)))
    return records


def results_csv(run: Run) -> bytes:
    def cell(value: object) -> object:
        if isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False) if value else ""
        return value

    return as_csv(_COLUMNS, (list(map(cell, record.values())) for record in trial_records(run)))
