import random
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as some

from playground.features.experiments.evidence import Duel, inputs_needed, wilson
from playground.features.experiments.experiment import Variant
from playground.features.experiments.report import report as experiment_report
from playground.features.experiments.run import Result, new_run
from tests.features.experiments.trying import plan


def judged(passes, inputs, repeats=1, variants=2, live=True):
    """`passes(trial)` gives True, False, or None for a failed call."""
    experiment = plan(inputs, repeats=repeats, variants=tuple(map(Variant, "ABCDE"[:variants])))
    run = new_run(None, experiment, live)
    for trial in experiment.trials():
        passed = passes(trial)
        run.results[trial] = Result(passed=passed, error="429" * (passed is None))
    return experiment_report(run)


@pytest.mark.parametrize(
    ("passes", "count", "interval"),
    [(5, 10, (0.2366, 0.7634)), (0, 20, (0, 0.1611)), (81, 263, (0.2553, 0.3662)), (29, 29, (0.8830, 1))],
)
def test_wilson_intervals_match_the_tables(passes, count, interval):
    assert wilson(passes / count, count) == pytest.approx(interval, abs=1e-4)


@given(some.floats(0, 1), some.integers(1, 200))
def test_an_interval_holds_its_rate(rate, count):
    low, high = wilson(rate, count)
    assert -1e-12 <= low <= rate + 1e-12
    assert rate - 1e-12 <= high <= 1 + 1e-12


def test_the_sign_test_is_the_tail_of_a_fair_coin():
    assert Duel(8, 2, 5, True).chance == Fraction(45 + 10 + 1, 1024)


def test_repeats_of_one_input_name_no_winner_and_narrow_no_interval():
    once, often = (judged(lambda trial: trial.variant == 1, 1, repeats) for repeats in (1, 20))
    assert often.winner is None
    assert "too few inputs to be sure" in often.verdict
    assert often.rows[1].interval == once.rows[1].interval


@pytest.mark.parametrize(("variants", "needed"), [(2, 6), (3, 7), (5, 9)])
def test_a_clean_sweep_wins_from_the_stated_number_of_inputs(variants, needed):
    assert inputs_needed(variants) == needed
    winners = [
        judged(lambda trial: trial.variant == 1, count, 1, variants).winner for count in (needed - 1, needed)
    ]
    assert winners == [None, "B"]


def test_a_clear_loser_is_named_without_a_winner():
    report = judged(lambda trial: trial.variant != 1, 10, variants=3)
    assert report.winner is None
    assert "A beats B, and C beats B" in report.verdict


def test_failed_calls_neither_lower_a_rate_nor_hand_over_a_win():
    report = judged(lambda trial: None if trial.variant == 0 and trial.input else True, 10)
    assert [(row.rate, row.errors) for row in report.rows] == [(1, 9), (1, 0)]
    assert report.winner is None


def test_small_gains_on_many_inputs_do_not_win_with_a_lower_rate():
    def passes(trial):
        if trial.input < 10:
            return trial.variant == 1 or trial.repeat > 0
        return trial.variant == 0

    report = judged(passes, 11, repeats=20)
    assert report.rows[1].rate < report.rows[0].rate
    assert report.winner is None


def test_equally_good_variants_seldom_get_a_winner_though_repeats_agree():
    chance, wins = random.Random(0), 0
    for _ in range(300):
        outcomes = [[chance.random() < 0.5 for _ in range(15)] for _ in range(2)]
        wins += (
            judged(lambda trial, fixed=outcomes: fixed[trial.variant][trial.input], 15, 5).winner is not None
        )
    assert wins <= 15


def test_the_rate_is_the_share_of_judged_replies_when_errors_leave_inputs_unequal():
    outcomes = [[True, True], [False, False], [False, None]]
    row = judged(lambda trial: outcomes[trial.input][trial.repeat], 3, repeats=2).rows[0]
    assert (row.passed, row.passed + row.failed, row.rate) == (2, 5, 0.4)
    assert row.interval == pytest.approx(wilson(0.4, 25 / 9))


@pytest.mark.parametrize("variants", [2, 3])
def test_the_mock_names_no_winner_however_clear_the_difference(variants):
    report = judged(lambda trial: trial.variant != 0, 20, variants=variants, live=False)
    assert report.winner is None
    assert "passes 20 inputs that A fails, and breaks none. Only a real model" in report.verdict
    assert "too few" not in report.verdict
