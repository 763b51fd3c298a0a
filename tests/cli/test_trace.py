import json

import pytest

from tests.cli.running import run
from tests.features.traces.logs import bot, record, said


@pytest.fixture
def log(saved):
    return lambda records, name="calls.jsonl": saved("\n".join(map(json.dumps, records)), name)


def test_json_gives_the_totals_the_items_and_the_findings(log):
    records = bot(lambda history: [each for each in history if each["role"] == "user"])
    for line, billed in zip(records, (20, 32, 42, 51), strict=True):
        line["response"]["usage"] = {"prompt_tokens": billed, "completion_tokens": 10}
    report = json.loads(run("trace", log(records), "--json").stdout)
    totals = {"conversations": 1, "calls": 4, "input_tokens": 145, "cached_tokens": 0, "output_tokens": 40}
    assert {key: report[key] for key in totals} == totals
    assert (report["cost_usd"], report["standing"]) == (
        pytest.approx((145 * 2.5 + 40 * 10) / 1e6),
        "reported",
    )
    costs = [item["cost_usd"] for item in report["items"]]
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) == pytest.approx(report["cost_usd"])
    assert {"label", "source", "tokens"} <= report["items"][0].keys()
    assert [(each["rule"], each["saving_usd"]) for each in report["findings"]] == [
        ("replies-not-appended", None)
    ]


def test_call_prints_the_request_as_it_was_recorded(log):
    records = bot(user="sam")
    assert json.loads(run("trace", log(records), "--call", 3).stdout) == records[2]["request"]
    beyond = run("trace", log(records), "--call", 5)
    assert beyond.exit_code == 2
    assert "the calls run from 1 to 4" in beyond.stderr


def test_search_and_one_conversation_of_several_files(log):
    files = log(bot(lambda history: history[-3:])), log([record([said("user", "Bonjour.")])], "other.jsonl")
    assert "stopped seeing it at call 4" in run("trace", *files, "--search", "ZX-4471").stdout
    assert run("trace", *files).stdout.startswith("5 calls cost about $")
    assert run("trace", *files, "--conversation", 2).stdout.startswith("1 call cost about $")


def test_a_broken_line_is_reported_and_the_rest_is_read(saved):
    lines = [*map(json.dumps, bot()), '{"request": {"model": "gpt-4o", "mess']
    result = run("trace", saved("\n".join(lines), "calls.jsonl"))
    assert result.stdout.startswith("4 calls")
    assert "line 5" in result.stderr.lower()
