"""Other people's logs give the totals that their own fields state, however they were saved."""

import json

import pytest

from playground.core.billing import Usage
from playground.core.errors import InputError
from playground.features.traces.analysis import analyse
from playground.transcripts import read_files, read_transcripts
from tests.needs import SAMPLES
from tests.transcripts.logs.logged import cost_of, usage_of

INDEX = SAMPLES / "runs" / "index.json"
ENTRIES = json.loads(INDEX.read_text(encoding="utf-8"))["files"] if INDEX.exists() else []
LOGS = [entry for entry in ENTRIES if entry["format"] not in ("langsmith", "mcp-tools")]
SMALL = [entry for entry in LOGS if (INDEX.parent / entry["file"]).stat().st_size < 150_000]
TOKENS = ("input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens")


def each(entries):
    absent = [pytest.param(None, marks=pytest.mark.skip(f"outside samples are not at {SAMPLES}"))]
    return pytest.mark.parametrize("entry", [pytest.param(one, id=one["file"]) for one in entries] or absent)


def check(found, expected):
    usage = usage_of(found) or Usage()
    assert (len(found.transcripts), len(analyse(found).calls)) == (
        expected["conversations"],
        expected["calls"],
    )
    assert [usage.input, usage.cached, usage.cache_write, usage.output] == [
        expected[key] or 0 for key in TOKENS
    ]
    assert (usage_of(found) is None) == (expected["input_tokens"] is None)
    assert (cost_of(found) and float(cost_of(found))) == pytest.approx(expected["cost_usd"], abs=1e-8)
    assert sorted({call.request.model_name for call in found.calls} - {""}) == (expected["models"] or [])
    assert found.skipped == ()


@each(LOGS)
def test_a_log_gives_its_stated_calls_and_tokens(entry):
    found = read_files([INDEX.parent / entry["file"]])
    check(found, entry["expected"])
    assert all(call.request.messages and call.reply for call in found.calls)
    if "compactions" in entry["expected"]:
        pairs = zip(found.calls, found.calls[1:], strict=False)
        rewritten = sum(
            a.request.messages.shared_length(b.request.messages) < len(a.request.messages) for a, b in pairs
        )
        assert rewritten == entry["expected"]["compactions"]


@each(SMALL)
def test_a_log_is_read_alike_as_windows_or_a_formatter_saves_it(entry):
    text = (INDEX.parent / entry["file"]).read_text(encoding="utf-8")
    pieces = text.strip().split("\n") if entry["file"].endswith(".jsonl") else [text]
    values = [json.loads(piece) for piece in pieces]
    for saved in (
        text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        text.encode("utf-16"),
        "\n".join(json.dumps(value, indent=2, sort_keys=True) for value in values).encode(),
        json.dumps(values if len(values) > 1 else values[0]).encode(),
    ):
        check(read_files([("log", saved)]), entry["expected"])


@each(SMALL)
def test_a_log_is_also_a_transcript(entry):
    imported = read_transcripts((INDEX.parent / entry["file"]).read_bytes())
    assert imported.total == entry["expected"]["conversations"]


def test_subagents_sit_beside_their_parent_and_a_summary_was_sent_its_history(samples):
    found = read_files([samples / "runs" / "claude-code"])
    assert [(each.parent, len(each.calls)) for each in found.transcripts] == [
        *((None, 152), (1, 1), (1, 3)),
        *((None, 217), (4, 3), (4, 1)),
    ]
    assert usage_of(found).input == sum(
        e["expected"]["input_tokens"] for e in LOGS if e["format"] == "claude-code"
    )
    assert found.transcripts[1].calls[0].request.messages[0] is found.calls[0].request.messages[0]


def test_a_continued_trajectory_is_one_conversation(samples):
    found = read_files([samples / "runs" / "atif" / "terminus"])
    assert (len(found.transcripts), len(found.calls), usage_of(found).input) == (1, 7, 2252 + 4250)


def test_a_list_of_tools_is_not_a_log(samples):
    with pytest.raises(InputError, match="not a conversation"):
        read_files([samples / "runs" / "mcp" / "memory.json"])
