"""A real run, replayed unchanged, costs what it really cost."""

import json

import pytest

from playground.analysis.replay import Alterations, Replayer
from playground.features.compare.comparison import Comparison
from playground.features.compare.suggesting import suggest_probes
from playground.features.traces.analysis import analyse
from playground.memory import parse_policy
from playground.transcripts import read_files
from tests.savings.plans import planned

LONG_RUNS = [
    "claude-code/258c7280-ae70-4798-800f-63464d01a85d.jsonl",
    "claude-code/ae4a77f8-aedd-4bc1-888f-c94edc91af04.jsonl",
    "mini-swe-agent/astropy__astropy-14365.traj.json",
    "mini-swe-agent/django__django-11049.traj.json",
    "mini-swe-agent/django__django-11099.traj.json",
    "mini-swe-agent/django__django-12113.traj.json",
]


@pytest.mark.parametrize("name", LONG_RUNS)
def test_the_fitted_counts_give_the_recorded_input_tokens(samples, name):
    """They are what a policy that changes a request is billed by."""
    imported = read_files([samples / "runs" / name])
    counted = recorded = 0
    for replayer in map(Replayer, imported.transcripts):
        baseline = replayer.baseline()
        fitted = replayer.replay(None, altered=Alterations(cache=replayer.was_marked))
        counted += sum(call.usage.input for call in fitted.calls)
        recorded += sum(call.usage.input for call in baseline.replies.values())
    assert counted == pytest.approx(recorded, rel=0.03)
    analysis = analyse(imported)
    assert float(sum(item.cost for item in analysis.items)) == pytest.approx(float(analysis.ledger.cost))


def test_advice_to_pay_more_says_what_the_recorded_run_lost():
    said = ["My locker code is 7319.", *(f"Tell me about topic {n}." for n in range(6))]
    history, lines = [], []
    for text in said:
        history.append({"role": "user", "content": text})
        request = {"model": "gpt-4o", "messages": history[-3:]}
        history.append({"role": "assistant", "content": f"This is reply {len(lines)}."})
        lines.append(json.dumps({"request": request, "response": {"choices": [{"message": history[-1]}]}}))
    (recorded,) = read_files([("log.jsonl", "\n".join(lines).encode())]).transcripts
    replayer = Replayer(recorded)
    assert planned(Comparison([replayer], [()])).headline().startswith("Keep what you have")
    plan = planned(Comparison([replayer], [suggest_probes(replayer)]))
    assert plan.together > plan.baseline.cost
    assert "What you have keeps only 0% of the probes' facts." in plan.remarks


def test_a_reply_did_not_need_what_its_real_request_lacked():
    history, lines = [], []
    for turn in range(5):
        history.append(
            {"role": "user", "content": "Parcel ZX-4471." if turn == 0 else f"Go on, part {turn}."}
        )
        request = {"model": "gpt-4o", "messages": history[-3:]}
        history.append(
            {"role": "assistant", "content": "About ZX-4471." if turn in (1, 4) else f"Reply {turn}."}
        )
        lines.append(json.dumps({"request": request, "response": {"choices": [{"message": history[-1]}]}}))
    (recorded,) = read_files([("log.jsonl", "\n".join(lines).encode())]).transcripts
    comparison = Comparison([Replayer(recorded)], [()])
    same = comparison.outcome(parse_policy("window:3"))
    assert (same.usage, same.calls_with_needs, same.calls_intact) == (comparison.baseline().usage, 1, 1)
