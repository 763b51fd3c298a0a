import json

import pytest

from playground.engine import Access
from tests.cli.running import run
from tests.engine.scenes import Server
from tests.features.compare.talks import talk

MESSAGES = [{"role": message.role, "content": message.text} for message in talk(12)]
NAME = {"question": "What is my name?", "evidence": [1]}


@pytest.fixture
def compare(tmp_path):
    def compare(*flags, probes=(NAME,), copies=1):
        (tmp_path / "chat.jsonl").write_text(
            f"{json.dumps({'model': 'gpt-4o', 'messages': MESSAGES})}\n" * copies
        )
        (tmp_path / "probes.json").write_text(json.dumps(probes))
        return run("compare", tmp_path / "chat.jsonl", "--probes", tmp_path / "probes.json", *flags)

    return compare


def policies(result):
    return json.loads(result.stdout)["policies"]


def test_policies_come_in_the_order_given(compare):
    rows = policies(compare("--policy", "Window: 4", "--policy", "full", "--policy", "latest", "--json"))
    assert [(row["policy"], row["recall"]) for row in rows] == [("window:4", 0), ("full", 1), ("latest", 0)]
    full = rows[1]
    assert full["cached_tokens"] == 0
    assert full["cost_usd"] == pytest.approx((full["input_tokens"] * 2.5 + (2 + 11 * 60) * 10) / 1e6)


def test_with_no_policy_it_recommends_one(compare):
    result = compare()
    assert (result.exit_code, result.stdout[:21]) == (0, "One change would save")
    assert "--policy retrieve:" in result.stdout


def test_without_probes_the_table_calls_no_policy_best_and_gives_no_recall(tmp_path):
    (path := tmp_path / "chat.json").write_text(json.dumps({"model": "gpt-4o", "messages": MESSAGES}))
    swept, named = run("compare", path).stdout, run("compare", path, "--policy", "retrieve:600").stdout
    assert "best for their cost" not in swept
    assert "\nlatest " not in swept
    assert "0 probes" in swept
    assert "0 probes" in named
    assert run("compare", path, "--policy", "full", "--min-recall", "1").exit_code == 0


def test_a_whole_file_is_added_up(compare):
    probes = [NAME | {"conversation": 1}, {"question": "Last?", "evidence": [24], "conversation": 2}]
    (both,) = policies(compare("--policy", "window:4", "--json", probes=probes, copies=2))
    (one,) = policies(
        compare("--policy", "window:4", "--json", "--conversation", "2", probes=probes, copies=2)
    )
    assert (both["input_tokens"], both["recall"], one["recall"]) == (2 * one["input_tokens"], 0.5, 1)
    assert "Probe 1 must name the one conversation" in compare(copies=2).stderr


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--policy full --min-recall 1 --max-cost 1", 0),
        ("--policy full --policy latest --min-recall 0.5", 1),
        ("--policy latest", 0),
        ("--policy full --max-cost 0.001", 1),
        ("--policy full --max-cost 1 --model compatible:unheard-of", 1),
        ("--policy full --min-recall 1 --window 1100", 1),
        ("--policy summary:400 --min-recall 1", 1),
        ("--policy summary:400 --min-recall 1 --count-summaries", 0),
        ("--min-recall 1", 0),
        ("--min-recall 1 --window 1030", 1),
        ("--min-recall 95", 2),
        ("--min-recall nan", 2),
        ("--policy widow", 2),
    ],
)
def test_thresholds_set_the_status(compare, flags, status):
    assert compare(*flags.split()).exit_code == status


def test_without_probes_recall_is_null_and_cannot_pass(compare):
    result = compare("--policy", "full", "--json", "--min-recall", "0", probes=[])
    assert (policies(result)[0]["recall"], result.exit_code) == (None, 1)


def test_live_estimates_and_then_asks_the_server(compare, monkeypatch):
    server = Server(deltas=lambda: ["You are Ada."])
    monkeypatch.setattr(Access, "from_environment", lambda live, base_url: server.access(base_url=base_url))
    flags = ("--policy", "full", "--live", "--base-url", "http://127.0.0.1:9/v1", "--json")
    result = compare(*flags, probes=[NAME | {"answer": "Ada"}])
    assert result.stderr.startswith("Estimate: about 1 real call")
    assert policies(result)[0]["answers"]["answered_rightly"] == 1
    assert [str(each.url) for each in server.requests] == ["http://127.0.0.1:9/v1/chat/completions"]


def test_a_probe_about_a_missing_conversation_is_reported(saved):
    probes = [{"question": "Who?", "evidence": [1], "conversation": number} for number in (1, 30)]
    command = ("compare", saved("User: I am Ada."), "--policy", "full", "--probes", saved(probes, "p.json"))
    assert "leaves out 1 probe about a conversation that is missing" in run(*command).stderr
    assert "probe" not in run(*command, "--conversation", 1).stderr


def test_an_address_without_live_is_noted_and_not_called(saved, server):
    result = run("compare", saved("User: I am Ada."), "--policy", "full", *server.options[1:])
    assert ("only with --live" in result.stderr, server.received) == (True, [])
