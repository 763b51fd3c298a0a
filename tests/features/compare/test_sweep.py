import sys

import pytest

from playground.analysis.replay import FULL
from playground.core.message import Message
from playground.features.compare.goal import Goal
from playground.features.compare.probes import EXAMPLES, Probe, example
from playground.features.compare.survival import gives
from playground.features.compare.sweep import sweep
from playground.memory import parse_policy
from playground.text.search import terms
from tests.features.compare.talks import comparing, talk
from tests.savings.plans import planned

NAME = Probe("What is my name?", (0,), "Ada")


def advice(comparison, goal=None):
    plan = planned(comparison, goal)
    return plan.best, plan.in_words(10)


def test_the_sweep_is_as_cheap_as_trying_every_budget():
    comparison = comparing(talk(25), [NAME])
    best, sentence = advice(comparison)
    kinds = ("tokens:{}", "retrieve:{}", "lru:{}", "tokens:{},step=75", "retrieve:{},step=75")
    every = [
        comparison.outcome(parse_policy(kind.format(size))) for kind in kinds for size in (300, 600, 1500)
    ]
    assert best.cost <= min(each.cost for each in every if each.recall.sent == 1)
    assert best.policy.in_words in sentence


def test_full_history_wins_when_every_message_is_needed():
    best, sentence = advice(comparing(talk(8), [Probe("Everything?", tuple(range(16)))]))
    assert (best.policy, sentence[:18]) == (FULL, "Keep what you have")


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_examples_probes_are_not_all_in_their_evidences_words(name):
    transcript, probes = example(name)
    reworded = [
        any(
            not set(terms(probe.question)) & set(terms(transcript.conversation[at].text))
            for at in probe.evidence
        )
        for probe in probes
    ]
    assert 0 < sum(reworded) < len(probes)
    assert any(len(probe.evidence) > 1 for probe in probes)
    assert any(probe.outdated for probe in probes)


def test_an_answer_from_two_messages_is_found_on_two_lines_of_a_summary():
    messages = talk(12)
    messages[2] = Message.of("user", "My dog is Rex.")
    probes = [Probe("My name, and my dog's?", (0, 2), answer) for answer in ("Ada, Rex", "Ada, Fido")]
    recall = comparing(messages, probes).recall(parse_policy("summary:500"))
    assert recall.states == ("present in a summary", "gone")


def test_nothing_qualifies_when_what_is_needed_does_not_fit():
    best, sentence = advice(
        comparing(talk(12), [Probe("Everything?", tuple(range(24)))], window=500, reply_limit=100)
    )
    assert best is None
    assert "No policy that was tried keeps 95% of the facts and fits the window" in sentence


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
    assert [each.policy.name for each in found.outcomes] == ["full", "retrieve"]
    assert "lru" in {policy.name for policy in found.untried}


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_examples_evidence_holds_its_answer(name):
    transcript, probes = example(name)
    assert len(probes) >= 10
    for probe in probes:
        assert gives(" ".join(transcript.conversation[at].text for at in probe.evidence), probe.answer), probe
        assert not any(gives(transcript.conversation[at].text, probe.answer) for at in probe.outdated)
