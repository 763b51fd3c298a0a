"""Logs that tell a conversation in order: Claude Code, Codex, ATIF and lists of messages."""

import json
from decimal import Decimal
from types import SimpleNamespace

import pytest

from playground.core.billing import Usage
from playground.core.errors import InputError
from playground.features.traces.analysis import analyse
from playground.transcripts import from_langchain, read_files, read_transcripts
from tests.transcripts.logs.logged import cost_of, lines, say, sent, sizes, texts, trace, usage_of

BILLED = {"input_tokens": 3, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 20}


def event(uuid, parent, kind, **more):
    return {"uuid": uuid, "parentUuid": parent, "sessionId": "s", "type": kind, **more}


def prompt(uuid, parent, content, **more):
    return event(uuid, parent, "user", message=say("user", content), **more)


def answer(uuid, parent, content, reply="", output=5, model="claude-sonnet-4-5", **more):
    about = {"id": reply or uuid, "model": model, "usage": BILLED | {"output_tokens": output}}
    return event(uuid, parent, "assistant", message=say("assistant", content) | about, **more)


def use(name):
    return [{"type": "tool_use", "id": name, "name": "Read", "input": {"path": name}}]


def result(name):
    return [{"type": "tool_result", "tool_use_id": name, "content": f"Text of {name}"}]


OPENING = (
    prompt("1", None, "Hi"),
    answer("2", "1", "Hello"),
    prompt("3", "2", "Go"),
    answer("4", "3", "Done"),
)
CLAUDE_CODE = (
    prompt("1", None, "Read both"),
    answer("2", "1", use("a"), "m1", 1),
    event("3", "2", "progress", data={"message": answer("9", None, "A subagent's")}),
    prompt("4", "3", result("a")),
    answer("5", "2", use("b"), "m1", 30),
    prompt("6", "5", result("b")),
    answer("7", "6", "API Error", model="<synthetic>"),
    answer("8", "7", "Done"),
)


def test_a_reply_over_several_lines_is_one_call_with_its_last_usage():
    found = trace(*CLAUDE_CODE)
    assert [call.usage for call in found.calls] == [Usage(123, 100, 30, 20), Usage(123, 100, 5, 20)]
    assert sent(found)[1] == ["Read both", "", "Text of a", "Text of b"]
    assert [call.id for call in found.calls[0].reply.tool_calls] == ["a", "b"]
    assert found.calls[1].request.messages[2].tool_result.name == "Read"


@pytest.mark.parametrize(("parent", "history"), [("2", ["Hi", "Hello"]), (None, [])])
def test_after_a_rewind_the_abandoned_call_is_billed_but_no_longer_sent(parent, history):
    found = trace(*OPENING, prompt("5", parent, "Stop"), answer("6", "5", "Stopped"))
    assert sent(found)[1:] == [["Hi", "Hello", "Go"], [*history, "Stop"]]
    assert texts(found.transcripts[0].conversation) == [*history, "Stop", "Stopped"]


@pytest.mark.parametrize(
    ("preserved", "kept"), [({}, []), ({"headUuid": "3", "tailUuid": "4"}, ["Go", "Done"])]
)
def test_a_compaction_replaces_what_is_sent_but_not_the_transcript(preserved, kept):
    found = trace(
        *OPENING,
        event(
            "5", None, "system", subtype="compact_boundary", compactMetadata={"preservedSegment": preserved}
        ),
        prompt("6", "5", "Summary", isCompactSummary=True),
        prompt("7", "6", "More"),
        answer("8", "7", "Sure"),
    )
    assert sent(found)[2] == ["Summary", *kept, "More"]
    assert texts(found.transcripts[0].conversation) == [
        "Hi",
        "Hello",
        "Go",
        "Done",
        "Summary",
        "More",
        "Sure",
    ]


def test_a_subagent_follows_its_parent_from_its_own_file_or_from_the_same_one():
    inner = (prompt("a", None, "Search", isSidechain=True), answer("b", "a", "Found", isSidechain=True))
    apart = read_files([("agent.jsonl", lines(*inner)), ("main.jsonl", lines(*OPENING))])
    for found in (apart, trace(*OPENING[:2], *inner, *OPENING[2:])):
        assert [(each.parent, len(each.calls)) for each in found.transcripts] == [(None, 2), (1, 1)]
        assert sent(found) == [["Hi"], ["Hi", "Hello", "Go"], ["Search"]]


def test_the_lines_that_a_resumed_session_copies_are_not_billed_again():
    found = read_files([("a.jsonl", lines(*OPENING[:2])), ("b.jsonl", lines(*OPENING))])
    assert sent(found) == [["Hi"], ["Hi", "Hello", "Go"]]


def test_broken_and_unknown_lines_are_named_and_the_rest_is_read():
    log = (
        lines(*OPENING[:2])
        + b'{"type": "user", "mess\n\xff\xfe\n'
        + lines({"type": "novel", "message": {"content": "Hi"}}, *OPENING[2:])
    )
    found = read_files([("log", log)])
    assert sizes(found) == [2]
    assert [each.split(" was skipped")[0] for each in found.skipped] == ["Line 3", "Line 4", "Line 5"]
    assert read_transcripts(log).skipped == found.skipped


def item(**payload):
    return {"type": "response_item", "payload": payload}


def spoken(role, text):
    return item(type="message", role=role, content=[{"type": "input_text", "text": text}])


def counted(total, last):
    info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
    return {"type": "event_msg", "payload": {"type": "token_count", "info": info if total else None}}


META = {"type": "session_meta", "payload": {"id": "one", "base_instructions": {"text": "Be Codex."}}}
CALL = item(type="function_call", name="shell", arguments="{}", call_id="c")
OUTPUT = item(type="function_call_output", call_id="c", output="a.py")
CODEX = (
    META,
    spoken("user", "List"),
    CALL,
    counted(10, 10),
    OUTPUT,
    spoken("assistant", "One"),
    counted(30, 20),
)


@pytest.mark.parametrize(
    "middle",
    [
        (CALL, counted(10, 10), OUTPUT),
        (counted(0, 0), CALL, OUTPUT, counted(10, 10), counted(10, 10)),
        (counted(10, 10), CALL, OUTPUT),
    ],
)
def test_codex_usage_finds_its_call_wherever_and_however_often_it_is_written(middle):
    found = trace(*CODEX[:2], *middle, *CODEX[-2:])
    assert [call.usage.input for call in found.calls] == [10, 20]
    assert sent(found) == [["Be Codex.", "List"], ["Be Codex.", "List", "", "a.py"]]


@pytest.mark.parametrize(
    ("change", "history"),
    [
        ({"type": "compacted", "payload": {"message": "Summary"}}, ["Summary"]),
        ({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}, []),
    ],
)
def test_codex_compacts_and_rolls_back(change, history):
    found = trace(*CODEX, change, spoken("user", "Next"), spoken("assistant", "OK"), counted(35, 5))
    assert sent(found)[2] == ["Be Codex.", *history, "Next"]


def test_a_codex_fork_is_billed_only_for_its_own_calls():
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "one"}}}
    own = {"type": "session_meta", "payload": {"id": "two", "source": source}}
    fork = lines(own, *CODEX, spoken("user", "Next"), spoken("assistant", "OK"), counted(35, 5))
    found = read_files([("a-fork", fork), ("parent", lines(*CODEX))])
    assert [(each.parent, usage_of(each).input) for each in found.transcripts] == [(None, 30), (1, 5)]


ATIF = {
    "schema_version": "ATIF-v1.6",
    "agent": {"model_name": "gpt-4o", "tool_definitions": [{"type": "function", "function": {"name": "ls"}}]},
    "steps": [
        {"source": "user", "message": "List"},
        {"source": "agent", "message": "Earlier", "is_copied_context": True},
        {
            "source": "agent",
            "message": [{"type": "text", "text": "Looking"}],
            "tool_calls": [{"tool_call_id": "c", "function_name": "ls", "arguments": {}}],
            "observation": {"results": [{"source_call_id": "c", "content": "a.py"}]},
            "metrics": {"prompt_tokens": 50, "cached_tokens": 20, "completion_tokens": 4, "cost_usd": 0.25},
        },
        {"source": "agent", "message": "One file"},
    ],
    "final_metrics": {"total_prompt_tokens": 999},
}


def test_an_atif_step_is_a_call_unless_it_was_copied():
    found = trace(ATIF)
    assert sent(found) == [["List", "Earlier"], ["List", "Earlier", "Looking", "a.py"]]
    assert (usage_of(found), cost_of(found), found.calls[0].request.tools[0].name) == (
        Usage(50, 20, 4),
        Decimal("0.25"),
        "ls",
    )


@pytest.mark.parametrize(
    "wrap", [lambda m: {"traj": m}, lambda m: {"run": {"state": {"log": m}}, "tags": ["a"]}]
)
def test_messages_are_found_under_any_key(wrap):
    runs = [wrap([say("user", name), say("assistant", "Hello")]) for name in ("Ada", "Bo")]
    found = read_files([("runs.json", json.dumps(runs, indent=1).encode())])
    assert (sent(found), usage_of(found)) == ([["Ada"], ["Bo"]], None)


def test_totals_stand_in_only_where_no_call_has_its_own():
    history = [say("user", "Hi"), say("assistant", "Hello"), say("exit", "Submitted")]
    info = {"model_stats": {"tokens_sent": 9, "tokens_received": 2, "instance_cost": 0.5}}
    found = trace({"history": history, "info": info})
    assert (usage_of(found), cost_of(found), found.calls[0].usage) == (
        Usage(9, 0, 2),
        Decimal("0.5"),
        Usage(),
    )
    assert texts(found.transcripts[0].conversation) == ["Hi", "Hello"]
    history[1]["extra"] = {"response": {"usage": {"prompt_tokens": 7, "completion_tokens": 1}}}
    assert usage_of(trace({"messages": history, "info": info})) == Usage(7, 0, 1)


LANGCHAIN = [
    ("human", {"content": "6 times 7?"}),
    (
        "ai",
        {
            "content": [{"type": "tool_use", "id": "c", "name": "times", "input": {"a": 6}}],
            "tool_calls": [{"id": "c", "name": "times", "args": {"a": 6}}],
            "usage_metadata": {
                "input_tokens": 30,
                "output_tokens": 4,
                "input_token_details": {"cache_read": 20},
            },
        },
    ),
    ("tool", {"content": "42", "tool_call_id": "c", "status": "error"}),
]
CLASSES = {"human": "HumanMessage", "ai": "AIMessageChunk", "tool": "ToolMessage"}
FORMS = {
    "dumped": lambda kind, fields: {"type": kind, **fields},
    "stored": lambda kind, fields: {"type": kind, "data": fields},
    "constructor": lambda kind, fields: {
        "lc": 1,
        "type": "constructor",
        "id": [CLASSES[kind]],
        "kwargs": fields,
    },
    "object": lambda kind, fields: SimpleNamespace(type=kind, **fields),
}


@pytest.mark.parametrize("form", FORMS)
def test_langchain_messages_are_read_in_every_form(form):
    raw = [FORMS[form](*each) for each in LANGCHAIN]
    asked, called, answered = from_langchain(raw)
    assert [(call.id, call.name, call.arguments) for call in called.tool_calls] == [("c", "times", '{"a":6}')]
    assert (asked.role, answered.tool_result.name, answered.tool_result.is_error) == ("user", "times", True)
    if form != "object":
        assert list(read_transcripts(json.dumps(raw)).pick().conversation) == [asked, called, answered]
        assert usage_of(trace(raw)) == Usage(30, 20, 4)
        assert sizes(trace(raw, raw)) == [1, 1]


def test_what_is_not_a_langchain_message_is_named():
    with pytest.raises(InputError, match="Message 2 should be an object"):
        from_langchain([("human", "Hi"), 5])


def test_a_plain_transcript_gives_a_call_for_each_reply():
    found = read_files([("chat.txt", b"User: Hi\nAssistant: Hello\nUser: Bye\nAssistant: Bye")])
    calls = analyse(found).calls
    assert [texts(each.request.messages) for each in calls] == [["Hi"], ["Hi", "Hello", "Bye"]]
    assert (usage_of(found), found.transcripts[0].title) == (None, "chat")
