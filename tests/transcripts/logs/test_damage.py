"""No damage to a log gives a traceback, and limits are kept."""

import copy
import json
import random
import tracemalloc

import pytest

from playground.core.errors import InputError
from playground.transcripts import limits, read_files, read_transcripts
from tests.transcripts.logs.logged import exchange, lines, say, sizes, usage_of
from tests.transcripts.logs.test_agents import ATIF, CLAUDE_CODE, CODEX, FORMS, LANGCHAIN
from tests.transcripts.logs.test_traffic import CONVENTIONS, HAR, LANGFUSE, LITELLM, entry, otlp, span

LOGS = {
    "claude code": list(CLAUDE_CODE),
    "codex": list(CODEX),
    "atif": [ATIF],
    "langchain": [FORMS["constructor"](*each) for each in LANGCHAIN],
    "otlp": [otlp(span("1", "2", **CONVENTIONS["messages"]), span("2", "1", **CONVENTIONS["ai sdk"]))],
    "langfuse": LANGFUSE,
    "har": [HAR],
    "litellm": [LITELLM, exchange([say("user", "Hi")], "Hello")],
}
WRONG = (None, "", "x", "\ud800", -1, 10**400, float("nan"), True, [], [[]], [None], {}, {"a": []}, [{}], "{")


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", LOGS)
def test_any_value_of_the_wrong_type_is_skipped_or_refused(name):
    chance = random.Random(0)
    for _ in range(150):
        records = copy.deepcopy(LOGS[name])
        for holder, key in chance.sample(list(places(records)), 2):
            holder[key] = chance.choice(WRONG)
        try:
            found = read_files([("log", lines(*records))])
        except InputError:
            continue
        said = [
            (call.request.model_name, call.error, [each.text for each in call.request.messages])
            for call in found.calls
        ]
        assert json.dumps([said, found.skipped], ensure_ascii=False).encode()


def test_a_list_that_was_cut_short_keeps_its_whole_entries():
    text = json.dumps([exchange([say("user", name)], "Hello") for name in ("Ada", "Bo")], indent=1)
    found = read_files([("log", text[:-30].encode())])
    assert sizes(found) == [1]
    assert "The rest was skipped. The JSON is broken at line" in found.skipped[0]


@pytest.mark.parametrize("wrap", [lambda entries: entries, lambda entries: {"log": {"entries": entries}}])
def test_a_large_list_is_read_without_being_held_whole(wrap, tmp_path):
    record = exchange([say("system", "é" + "x" * 100_000), say("user", "Hi")], "Hello")
    if wrap([]):
        record = entry("/v1/chat/completions", record["request"], {"text": json.dumps(record["response"])})
    path = tmp_path / "log.json"
    path.write_text(json.dumps(wrap([record] * 200), ensure_ascii=False), encoding="utf-8")
    tracemalloc.start()
    found = read_files([path])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (usage_of(found).input, found.skipped) == (2000, ())
    assert peak < path.stat().st_size / 2


def test_extreme_nesting_costs_only_its_line():
    found = read_files([("log", lines(LITELLM) + b'{"a":' * 100_000 + b"\n")])
    assert (sizes(found), found.skipped) == ([1], (f"Line 2 was skipped. {limits.TOO_DEEP}",))


def test_a_log_with_no_calls_says_so():
    for read in (lambda data: read_files([("log", data)]), read_transcripts):
        with pytest.raises(InputError, match="holds no call"):
            read(json.dumps(otlp(span("1"))).encode())


def test_files_that_are_too_large_together_are_refused_before_any_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 1000)
    for name in "abc":
        (tmp_path / f"{name}.jsonl").write_bytes(lines(LITELLM))
    with pytest.raises(InputError, match="Open fewer"):
        read_files([tmp_path])


def test_progress_rises_to_the_end():
    told = []
    read_files(
        [("a", lines(*CLAUDE_CODE)), ("b", lines(*CODEX))], progress=lambda _, share: told.append(share)
    )
    assert (told == sorted(set(told)), len(told) > 1, told[-1]) == (True, True, 1)


def test_progress_stops_at_the_end_of_a_file_that_grows_while_it_is_read(tmp_path):
    calls = [exchange([say("user", f"{number} {'word ' * 2000}")], "Hello") for number in range(20)]
    (path := tmp_path / "growing.jsonl").write_bytes(lines(*calls[:5]))
    told = []

    def grow(_, share):
        if not told:
            with path.open("ab") as file:
                file.write(lines(*calls[5:]))
        told.append(share)

    found = read_files([path], progress=grow)
    assert (max(told), len(found.calls), found.skipped) == (1, 20, ())


@pytest.mark.parametrize("cut", ["é".encode(), b"Goodbye"])
def test_half_a_last_line_is_named_once_though_the_rest_arrives_meanwhile(tmp_path, cut):
    last = json.dumps(exchange([say("user", "René")], "Goodbye"), ensure_ascii=False).encode() + b"\n"
    half = last.index(cut) + 1
    (path := tmp_path / "growing.jsonl").write_bytes(lines(exchange([say("user", "Hi")], "Hi")) + last[:half])

    def finish(_, share):
        if share == 1:
            with path.open("ab") as file:
                file.write(last[half:])

    found = read_files([path], progress=finish)
    (skipped,) = found.skipped
    assert (len(found.calls), "still being written" in skipped) == (1, True)
    assert len(read_files([path]).calls) == 2
