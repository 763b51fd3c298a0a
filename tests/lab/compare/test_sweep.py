import sys
from decimal import Decimal as D

import pytest

from playground.lab.compare import (
    EXAMPLES,
    FULL,
    Goal,
    Probe,
    by_cached_price,
    by_length,
    by_pause,
    example,
    recommend,
    sweep,
)
from playground.lab.compare.wording import gives
from playground.memory import parse_policy
from tests.lab.compare.talks import comparing, talk, words

NAME = Probe("What is my name?", (0,), "Ada")


def advice(comparison, goal=None):
    goal = goal or Goal()
    outcomes = sweep(comparison, goal).outcomes
    return goal.best(outcomes), recommend(outcomes, goal, 10)


def test_the_sweep_is_as_cheap_as_trying_every_budget():
    comparison = comparing(talk(25), [NAME])
    best, sentence = advice(comparison)
    kinds = ("tokens:{}", "retrieve:{}", "lru:{}", "tokens:{},step=75", "retrieve:{},step=75")
    every = [
        comparison.outcome(parse_policy(kind.format(size))) for kind in kinds for size in (300, 600, 1500)
    ]
    assert best.cost <= min(each.cost for each in every if each.recall.sent == 1)
    assert sentence.startswith(f"Use {best.policy}: it keeps 100% of the facts and costs $")


def test_full_history_wins_when_every_message_is_needed():
    best, sentence = advice(comparing(talk(8), [Probe("Everything?", tuple(range(16)))]))
    assert (best.policy, sentence[:22]) == (FULL, "Send the full history:")


def test_nothing_qualifies_when_what_is_needed_does_not_fit():
    best, sentence = advice(
        comparing(talk(12), [Probe("Everything?", tuple(range(24)))], window=500, reply_limit=100)
    )
    assert best is None
    assert sentence.startswith("No policy tried keeps 95% of the facts and fits the window")


def test_an_overflowing_history_is_named():
    # Turn n sends about 20 + 75 * (n - 2) tokens, and 400 fit.
    assert (
        "overflows the window at turn 7"
        in advice(comparing(talk(12), [NAME], window=500, reply_limit=100))[1]
    )


def test_without_a_price_it_ranks_by_tokens_and_says_so():
    best, sentence = advice(comparing(talk(12), [NAME], model="compatible:unheard-of"))
    assert best.cost is None
    assert "the price of compatible:unheard-of is unknown" in sentence


def test_a_summary_meets_the_goal_only_when_asked_to():
    outcome = comparing(talk(12), [NAME]).outcome(parse_policy("summary:400"))
    assert (Goal().is_met(outcome), Goal(count_summaries=True).is_met(outcome)) == (False, True)


def test_past_its_allowance_it_still_tries_retrieval_and_names_what_it_left(monkeypatch):
    for name in ("SEARCH_WORK", "FILLING_WORK"):
        monkeypatch.setattr(sys.modules[sweep.__module__], name, 0)
    found = sweep(comparing(talk(12), [NAME]), Goal())
    assert [each.policy.name for each in found.outcomes] == ["full", "latest", "tokens", "retrieve"]
    assert "lru" in {policy.name for policy in found.untried}


def test_break_even_prices_the_same_calls_again():
    full = comparing([words("user", 1993), words("assistant", 6), words("user", 6)]).outcome(FULL)
    first, uncached = 2000 * D("2.5") + 6 * 10, 2020 * D("2.5")

    def millionths(curves):
        return dict(zip(curves.points, (cost * 10**6 for cost in curves.costs["full"]), strict=True))

    prices, pauses = millionths(by_cached_price([full])), millionths(by_pause([full]))
    assert (prices[0], prices[100]) == (first + 100 * D("2.5"), first + uncached)
    assert (pauses[300], pauses[360]) == (prices[50], prices[100])
    assert millionths(by_length([full])) == {1: first, 2: full.cost * 10**6}


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_examples_evidence_holds_its_answer(name):
    transcript, probes = example(name)
    assert len(probes) >= 10
    for probe in probes:
        assert gives(transcript.conversation[probe.evidence[-1]].text, probe.answer), probe
        assert not any(gives(transcript.conversation[at].text, probe.answer) for at in probe.outdated)
