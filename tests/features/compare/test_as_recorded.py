"""A real run, replayed unchanged, costs what it really cost."""

import json

import pytest

from playground.core.billing import Usage
from playground.features.compare.advice import recommend
from playground.features.compare.comparison import Comparison
from playground.features.compare.goal import Goal
from playground.features.compare.scenario import Scenario
from playground.features.compare.suggesting import suggest_probes
from playground.features.compare.sweep import sweep
from playground.features.traces.analysis import analyse
from playground.transcripts import as_transcript, read_trace

LONG_RUNS = [
    "claude-code/258c7280-ae70-4798-800f-63464d01a85d.jsonl",
    "claude-code/ae4a77f8-aedd-4bc1-888f-c94edc91af04.jsonl",
    "mini-swe-agent/astropy__astropy-14365.traj.json",
    "mini-swe-agent/django__django-11049.traj.json",
    "mini-swe-agent/django__django-11099.traj.json",
    "mini-swe-agent/django__django-12113.traj.json",
]


@pytest.mark.parametrize("name", LONG_RUNS)
def test_a_replay_gives_the_recorded_input_tokens_and_their_cost(samples, name):
    trace = read_trace([samples / "runs" / name])
    analysis, scenarios = analyse(trace), [Scenario.of(as_transcript(each)) for each in trace.conversations]
    replayed = Comparison(scenarios, [()] * len(scenarios)).baseline()
    recorded = sum((call.usage for call in trace.calls), Usage())
    output_cost = sum(call.usage.output * call.prices.output for call in analysis.calls)
    assert (replayed.label, replayed.usage.output) == ("as recorded", recorded.output)
    assert replayed.usage.input == pytest.approx(recorded.input, rel=0.03)
    assert float(replayed.cost) - output_cost == pytest.approx(float(analysis.cost) - output_cost, rel=0.05)
    assert float(sum(item.cost for item in analysis.items)) == pytest.approx(float(analysis.cost))


def test_advice_to_pay_more_says_what_the_recorded_run_lost():
    said = ["My locker code is 7319.", *(f"Tell me about topic {n}." for n in range(6))]
    history, lines = [], []
    for text in said:
        history.append({"role": "user", "content": text})
        request = {"model": "gpt-4o", "messages": history[-3:]}
        history.append({"role": "assistant", "content": f"This is reply {len(lines)}."})
        lines.append(json.dumps({"request": request, "response": {"choices": [{"message": history[-1]}]}}))
    (recorded,) = read_trace([("log.jsonl", "\n".join(lines).encode())]).conversations
    scenario = Scenario.of(as_transcript(recorded))
    outcomes = sweep(Comparison([scenario], [suggest_probes(scenario)]), Goal()).outcomes
    assert "more than the run as recorded, which falls short with 0% of the facts" in recommend(
        outcomes, Goal()
    )
