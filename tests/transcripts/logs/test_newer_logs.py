"""Newer versions of the agents' logs, and all that a provider bills besides tokens."""

import json
import os
import shlex

import pytest
import zstandard

from tests.cli.running import run
from tests.needs import SAMPLES

FAULTS = SAMPLES / "more-faults"
with_samples = pytest.mark.skipif(not FAULTS.exists(), reason="The shared samples are not here")
TOTALS = ("calls", "input_tokens", "output_tokens", "cost_usd")


def traced(source, *options):
    result = run("trace", source, "--json", *options)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def written(path, *records):
    path.write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


def claude_log(session="s", day="2026-12-20", **usage):
    line = {"sessionId": session, "timestamp": f"{day}T10:00:00Z"}
    reply = {
        "id": f"m-{session}",
        "model": "claude-opus-5-6",
        "content": "Hi",
        "usage": {"input_tokens": 1000, "output_tokens": 100, **usage},
    }
    return [
        line
        | {
            "type": "user",
            "uuid": f"{session}a",
            "parentUuid": None,
            "message": {"content": f"Task {session}"},
        },
        line | {"type": "assistant", "uuid": f"{session}b", "parentUuid": f"{session}a", "message": reply},
    ]


@with_samples
@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("stray-notes", {"calls": 1}),
        ("claude-bookkeeping.jsonl", {"calls": 1, "skipped": []}),
        ("claude-result-first.jsonl", {"findings": []}),
        ("compaction-usage.jsonl", {"cost_usd": 0.79}),
        (
            "codex-compaction.jsonl",
            {"calls": 3, "input_tokens": 410_000, "output_tokens": 4150, "skipped": []},
        ),
        ("codex-fork-alone.jsonl", {"calls": 1, "input_tokens": 12_600}),
        ("codex-zst", {"calls": 3, "input_tokens": 33_400}),
        ("fast.jsonl", {"cost_usd": 0.84}),
        ("flex.jsonl", {"cost_usd": 0.0525}),
        ("claude-search-fee.jsonl", {"cost_usd": 0.08}),
        ("otlp-conversation-id.json", {"conversations": 1}),
        ("opencode.json", {"calls": 1, "input_tokens": 2010, "output_tokens": 20}),
        ("../more-runs/gemini-cli.jsonl", {"calls": 6, "input_tokens": 202_586, "output_tokens": 4293}),
        (
            "../more-runs/pi-large-session.jsonl",
            {"calls": 439, "input_tokens": 47_526_750, "output_tokens": 83_156},
        ),
        ("../more-runs/pi-before-compaction.jsonl", {"calls": 471, "cached_tokens": 54_693_675}),
        ("../runs/claude-code", {"skipped": []}),
    ],
)
def test_each_sample_gives_its_right_value_and_the_same_totals_from_usage_alone(name, right):
    whole, totals = traced(FAULTS / name), traced(FAULTS / name, "--totals")
    assert {key: whole[key] for key in right} == right
    assert [totals[key] for key in TOTALS] == [whole[key] for key in TOTALS]


@with_samples
@pytest.mark.parametrize(
    ("name", "call", "words"),
    [
        ("claude-queued.jsonl", 2, "Never delete"),
        ("claude-requests.jsonl", 1, "mcp__tracker"),
        ("claude-requests.jsonl", 1, "house rules"),
        ("otlp-log-events.jsonl", 1, "My "),
    ],
)
def test_a_request_holds_all_that_the_model_saw(name, call, words):
    assert words in run("trace", FAULTS / name, "--call", call).stdout


@with_samples
@pytest.mark.parametrize(
    ("name", "agent"),
    [("cline.json", "Cline"), ("aider-curl.md", "Aider"), ("../more-runs/copilot-cli.jsonl", "Copilot")],
)
def test_a_log_that_we_do_not_read_is_refused_by_name(name, agent):
    result = run("trace", FAULTS / name)
    assert (result.exit_code, agent in result.stderr) == (2, True)


@with_samples
def test_a_last_call_that_was_cut_off_is_not_billed_as_uncached(tmp_path):
    for log in (SAMPLES / "runs" / "codex").glob("*.jsonl"):
        lines, whole = log.read_text().splitlines(), traced(log)["by_call"]
        last = max(at for at, line in enumerate(lines) if '"function_call_output"' in line)
        (cut := tmp_path / log.name).write_text(
            "\n".join(line for at, line in enumerate(lines) if at < last or "token_count" not in line) + "\n"
        )
        call = traced(cut)["by_call"][-1]
        assert call["standing"] == "estimated"
        assert call["cached_tokens"] >= 0.8 * whole[-1]["cached_tokens"]


@pytest.mark.parametrize(
    "records",
    [
        [
            [
                {"role": "user", "content": "Hi"},
                {"role": "assistant", "content": "Yo", "stats": {"used": {"prompt": 900, "completion": 2}}},
            ]
        ],
        [
            {"type": "start"},
            {
                "type": "state",
                "log": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yo"}],
            },
            {"type": "tick"},
            {"type": "end"},
        ],
    ],
)
def test_an_unknown_log_does_not_pass_as_a_general_one(records, tmp_path):
    result = run("trace", written(tmp_path / "log.jsonl", *records))
    assert (result.exit_code, "we do not read" in result.stderr) == (2, True)


def test_a_result_with_its_tools_name_as_its_role_is_read(tmp_path):
    call = {"role": "assistant", "content": "", "tool_calls": [{"name": "weather", "args": {}, "id": "a"}]}
    rows = [
        {"role": "user", "content": "Rain?"},
        call,
        {"role": "weather", "content": "Sleet", "additional_kwargs": {}},
        {"role": "assistant", "content": "No."},
    ]
    sent = json.loads(run("trace", written(tmp_path / "graph.json", rows), "--call", 2).stdout)["messages"]
    assert (sent[-1]["role"], sent[-1]["tool_call_id"]) == ("tool", "a")


def test_an_advisor_is_billed_at_its_own_price_and_what_has_no_price_is_named(tmp_path):
    advice = {
        "type": "advisor_message",
        "model": "claude-haiku-4-5",
        "input_tokens": 10_000,
        "output_tokens": 1000,
    }
    log = written(
        tmp_path / "log.jsonl", *claude_log(iterations=[advice], server_tool_use={"sandbox_runs": 2})
    )
    assert traced(log)["cost_usd"] == pytest.approx(0.006 + 0.015)
    result = run("trace", log)
    assert ("cost at least $0.021" in result.stdout, "server_tool_use.sandbox_runs" in result.stderr) == (
        True,
        True,
    )


def test_a_reminder_between_a_call_and_its_result_does_not_part_them(tmp_path):
    asked, reply = claude_log()
    reply["message"]["content"] = [{"type": "tool_use", "id": "t", "name": "Bash", "input": {}}]
    hook = {
        "type": "attachment",
        "attachment": {"type": "hook_success"},
        "rendered": [{"content": "Be careful."}],
    }
    result = {
        "type": "user",
        "message": {"content": [{"type": "tool_result", "tool_use_id": "t", "content": "ok"}]},
    }
    later = [
        each | {"sessionId": "s", "uuid": f"x{at}", "parentUuid": f"x{at - 1}" if at else "sb"}
        for at, each in enumerate((hook, result, claude_log("t")[1]))
    ]
    sent = json.loads(run("trace", written(tmp_path / "log.jsonl", asked, reply, *later), "--call", 2).stdout)
    assert [each["role"] for each in sent["messages"]] == ["user", "assistant", "tool", "user"]


def test_a_folder_is_listed_since_a_date_and_a_call_that_two_logs_hold_counts_once(tmp_path, monkeypatch):
    (folder := tmp_path / "logs").mkdir()
    written(folder / "a.jsonl", *claude_log("a", "2026-11-01"))
    written(folder / "b.jsonl", *claude_log("b"))
    written(folder / "c.jsonl", *claude_log("b"), *claude_log("c"))
    (folder / "d.jsonl.zst").write_bytes(
        zstandard.compress(written(tmp_path / "d", *claude_log("d")).read_bytes())
    )
    os.utime(folder / "d.jsonl.zst", (0, 0))
    assert [traced(folder, *more)["calls"] for more in ([], ["--totals"], ["--since", "2026-12-01"])] == [
        4,
        4,
        2,
    ]
    monkeypatch.setattr("playground.features.traces.totals.MOST_BROKEN_DOWN", 10)
    assert [each["title"] for each in traced(folder)["by_conversation"]] == [
        f"Task {each}" for each in "abcd"
    ]
    beneath = [line for line in run("trace", folder).stdout.splitlines() if line.startswith("  ")]
    assert "Task b" in run("trace", *shlex.split(beneath[1]), "--call", 1).stdout


def opencode_log(version, **more):
    tokens = {"input": 10, "output": 100, "reasoning": 40, "cache": {"read": 500, "write": 0}, **more}
    reply = {"role": "assistant", "modelID": "gpt-5", "providerID": "openai", "tokens": tokens}
    rows = [
        {"info": info | {"time": {"created": 1_797_500_000_000}}, "parts": [{"type": "text", "text": "Hi"}]}
        for info in ({"role": "user"}, reply)
    ]
    return {"info": {"id": "s", "version": version}, "messages": rows}


@pytest.mark.parametrize(
    ("version", "total", "output"),
    [("1.18.2", 650, 140), ("1.3.16", None, 140), ("1.3.15", None, 100), ("1.3.2", 610, 100)],
)
def test_opencodes_reasoning_is_counted_once_in_every_version(version, total, output, tmp_path):
    totals = traced(written(tmp_path / "log.json", opencode_log(version, total=total)))
    assert (totals["input_tokens"], totals["output_tokens"]) == (510, output)


def test_an_export_is_dated_by_its_messages_and_not_by_when_it_was_written(tmp_path):
    (tmp_path / "log.json").write_text(json.dumps(opencode_log("1.18.2"), indent=2))
    assert "The newest log ends on 2026-12-17" in run("trace", tmp_path, "--since", "2026-12-25").stderr


def test_a_title_never_holds_half_of_a_key(tmp_path):
    asked, reply = claude_log()
    asked["message"]["content"] = f"Please deploy it now with this token of mine ghp_{'z1Y2x3' * 6}"
    written(tmp_path / "a.jsonl", asked, reply)
    (row,) = traced(tmp_path, "--totals")["by_conversation"]
    assert row["title"] == "Please deploy it now with this token of mine"
