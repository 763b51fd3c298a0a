from dataclasses import replace

import pytest

from playground.core.billing import Usage
from playground.core.call import Call
from playground.core.model import Model
from playground.tokens import correction, truncation_warning

LOCAL = Model.parse("ollama:smol")


def call(estimate, reported, **changes):
    made = Call("c", "t", "reply", LOCAL, True, "", {"history": estimate}, False)
    return replace(made, **{"usage": Usage(reported), "standing": "reported", **changes})


def converse(sizes, server):
    """Sends requests of these uncorrected sizes, learning after each as the engine does."""
    calls = []
    for size in sizes:
        factor = correction(calls, LOCAL)
        calls.append(call(round(size * factor), server(size), correction=factor))
    return calls


def test_reported_usage_corrects_the_estimate():
    assert correction([], LOCAL) == 1
    assert correction([call(1000, 1200)], LOCAL) == 1.2


def test_a_correction_is_not_applied_twice():
    calls = converse(range(1000, 9000, 1000), lambda size: size * 13 // 10)
    assert [made.correction for made in calls] == [1] + [1.3] * 7


def test_a_ratio_between_two_steps_does_not_flap():
    calls = converse(range(1000, 1020), lambda size: round(size * 1.125) + (20 if size % 2 else -20))
    assert len({made.correction for made in calls[1:]}) == 1


@pytest.mark.parametrize(
    "ignored",
    [
        call(1000, 1500, live=False),
        call(1000, 1500, standing="estimated"),
        call(1000, 1500, reused=True),
        call(1000, 1500, purpose="embedding"),
        call(1000, 1500, model=Model.parse("ollama:other")),
        call(1000, 1500, lower_bound=True),
        call(9000, 4096),
        call(1000, 0),
    ],
)
def test_only_whole_live_reported_calls_to_the_model_count(ignored):
    assert correction([ignored], LOCAL) == 1


def test_an_exactly_counted_model_is_never_corrected():
    model = Model.parse("openai:gpt-4o")
    assert correction([call(1000, 1200, model=model)], model) == 1


def test_only_the_latest_calls_are_read():
    assert correction([None] * 1000 + [call(1000, 1100)] * 50, LOCAL) == 1.1


def test_a_server_that_drops_a_little_more_each_turn_is_still_caught():
    last = converse(range(3000, 7000, 50), lambda size: min(size, 4096))[-1]
    assert truncation_warning(last.estimate, last.usage.input)


def test_a_wordy_template_on_a_short_call_causes_no_false_warning():
    last = converse([8, 5000], lambda size: size + 23)[-1]
    assert not truncation_warning(last.estimate, last.usage.input)


def test_warning_gives_both_numbers():
    assert "9,000 tokens were sent, but the server reported 4,096" in truncation_warning(9000, 4096)


@pytest.mark.parametrize(("estimate", "reported"), [(1000, 850), (1000, 2000), (20, 9), (1000, 0)])
def test_ordinary_differences_raise_no_warning(estimate, reported):
    assert truncation_warning(estimate, reported) == ""
