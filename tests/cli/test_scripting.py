"""What a script relies on: its body's settings, honest bills, sound JSON, and a quiet standard error."""

import json
import os
import signal
from pathlib import Path

import pytest

from playground.core.events import TextDelta
from playground.core.settings import Settings
from playground.store import Store
from tests.cli.running import run

HI = [{"role": "user", "content": "Hi"}]
CONTENTS = [{"parts": [{"text": "Hi"}]}]
CALL = {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "f", "arguments": "{}"}}]}
RESULT = {"role": "tool", "tool_call_id": "a", "content": "42"}


def events(*chunks):
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)


def answering(server, delta, usage=None, finish="stop"):
    choice = {"delta": delta, "finish_reason": finish}
    server.body = events({"choices": [choice], "usage": usage}) + "data: [DONE]\n\n"


def strict_json(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


@pytest.mark.parametrize(
    "body",
    [
        {"messages": HI, "temperature": 0, "max_tokens": 50},
        {"messages": HI, "temperature": 0, "max_completion_tokens": 50, "max_tokens": None},
        {"input": "Hi", "temperature": 0, "max_output_tokens": 50},
        {"contents": CONTENTS, "generationConfig": {"temperature": 0, "maxOutputTokens": 50}},
        {"contents": CONTENTS, "generation_config": {"temperature": 0, "max_output_tokens": 50}},
    ],
)
def test_a_bodys_temperature_and_limit_hold_unless_a_flag_overrides_them(saved, body):
    arguments = ("payload", saved(body), "--model", "openai:gpt-4o")
    kept = run(*arguments)
    sent = json.loads(kept.stdout)
    assert (sent["temperature"], sent["max_completion_tokens"], kept.stderr) == (0, 50, "")
    sent = json.loads(run(*arguments, "--temperature", 1, "--reply-limit", 7).stdout)
    assert (sent["temperature"], sent["max_completion_tokens"]) == (1, 7)


def test_an_anthropic_bodys_cache_control_holds(saved):
    system = [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]
    arguments = ("payload", saved({"system": system, "messages": HI}), "--model", "anthropic:claude-x")
    assert "cache_control" in run(*arguments).stdout
    assert "cache_control" not in run(*arguments, "--no-cache-control").stdout


def test_what_a_body_holds_and_we_do_not_send_is_named(saved):
    body = {"model": "o3", "input": "Hi", "top_p": 0.5, "max_output_tokens": "$MAX", "seed": None}
    result = run("payload", saved(body | {"tools": [{"type": "web_search"}]}))
    sent = json.loads(result.stdout)
    assert "max_output_tokens" not in sent
    assert sent["tools"] == [{"type": "web_search"}]
    assert "not sent: max_output_tokens." in result.stderr
    assert "The top_p was left out" in result.stderr


@pytest.mark.parametrize("command", ["payload", "count", "send"])
@pytest.mark.parametrize(
    "model", ["anthropic:claude-x", "gemini:gemini-2.5-flash-lite", "openai-responses:x"]
)
def test_a_protocols_usual_shape_is_not_remarked_on(saved, command, model):
    system = {"role": "system", "content": "Be brief."}
    options = ("--model", model, "--json")
    assert run(command, saved([system, system, *HI, CALL, RESULT]), *options).stderr == ""


def test_a_repair_is_a_note_and_a_message_left_out_is_a_warning(saved):
    assert run("payload", saved([*HI, CALL])).stderr.startswith("Note: 1 tool call had no result")
    for command in ("payload", "send"):
        told = run(command, saved([*HI, CALL, *HI, RESULT, *HI])).stderr
        assert "Warning: Message 2 is not sent: its tool call has no result." in told
        assert "Warning: Message 4 is not sent: answers no tool call." in told


def test_a_password_in_the_base_url_is_neither_stored_nor_shown(saved):
    result = run("send", saved(HI), "--live", "--base-url", "http://me:hunter2@127.0.0.1:9/v1")
    assert (result.exit_code, "hunter2" in result.stderr) == (2, False)
    files = [file for file in Path(os.environ["PLAYGROUND_HOME"]).rglob("*") if file.is_file()]
    assert not any(b"hunter2" in file.read_bytes() for file in files)


def test_a_base_url_without_live_says_that_the_mock_answers(saved, server):
    assert "only with --live" in run("send", saved(HI), *server.options[1:]).stderr
    assert server.received == []


@pytest.mark.parametrize("command", ["payload", "send"])
def test_a_guard_with_nothing_to_go_by_says_so(saved, command):
    assert "There is no topic" in run(command, saved(HI), "--guard", "topic").stderr
    assert run(command, saved(HI), "--json", "--guard", "abuse", "--guard", "harmful").stderr == ""


def test_an_answer_from_the_response_cache_is_marked(saved, server):
    Store.default().workspace().save_settings(Settings(response_cache=True))
    first, second = (run("send", saved(HI), *server.options).stderr for _ in range(2))
    assert "response cache" not in first
    assert "The response cache answered 1 of 1 call, at no cost." in second
    assert len(server.received) == 1


def test_ctrl_c_prints_the_reply_so_far_and_its_cost(saved, monkeypatch):
    def interrupted(endpoint, request, encoded, cancel):
        yield TextDelta("Half")
        signal.raise_signal(signal.SIGINT)
        assert cancel.is_set()

    monkeypatch.setattr("playground.engine.calls.stream", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts deaf to it.
    try:
        result = run("send", saved(HI), "--json")
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    sent = json.loads(result.stdout)
    assert (result.exit_code, sent["outcome"], sent["reply"]) == (130, "stopped", "Half")
    assert sent["cost_usd"] == pytest.approx((7 * 0.1 + 1 * 0.5) / 1e6)


def test_an_empty_message_is_refused(saved):
    assert "--message is empty" in run("send", saved(HI), "--message", " ").stderr


@pytest.mark.parametrize(
    ("usage", "expected", "standing"),
    [
        ({"completion_tokens": 5}, (8, 5), "estimated"),
        ({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 515}, (10, 505), "reported"),
    ],
    ids=["no input reported", "reasoning only in the total"],
)
def test_a_compatible_servers_partial_usage_is_billed_in_full(saved, server, usage, expected, standing):
    answering(server, {"content": "Yes"}, usage)
    sent = json.loads(run("send", saved(HI), "--json", "--model", "openai:gpt-4o", *server.options).stdout)
    assert ((sent["usage"]["input"], sent["usage"]["output"]), sent["standing"]) == (expected, standing)
    assert sent["cost_usd"] == pytest.approx((expected[0] * 2.5 + expected[1] * 10) / 1e6)


def test_a_stream_that_fails_after_reporting_usage_prints_its_bill(saved, server):
    usage = {"input_tokens": 1200, "cache_read_input_tokens": 500, "cache_creation_input_tokens": 300}
    server.body = events(
        {"type": "message_start", "message": {"usage": usage}},
        {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}},
    )
    result = run("send", saved(HI), "--json", "--model", "anthropic:claude-sonnet-4-5", *server.options)
    sent = json.loads(result.stdout)
    assert (result.exit_code, sent["outcome"], sent["cost_usd"]) == (2, "failed", 0.004875)


def test_content_streamed_as_parts_is_read(saved, server):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}
    answering(server, {"content": [thinking, {"type": "text", "text": "Yes"}]})
    assert run("send", saved(HI), *server.options).stdout == "Yes\n"


@pytest.mark.parametrize(("finish", "words"), [("content_filter", "content filter"), ("stop", "is empty")])
def test_a_reply_with_nothing_in_it_is_explained(saved, server, finish, words):
    answering(server, {}, finish=finish)
    assert words in run("send", saved(HI), *server.options).stderr


@pytest.mark.parametrize("arguments", ["{}", '{"a', '{"a": NaN}', '{"a": 1e999}'])
@pytest.mark.parametrize("schema", [{"type": "object", "required": ["b"]}, {"type": "dict"}, None])
def test_a_tool_without_code_here_is_handed_to_the_script(saved, server, schema, arguments):
    tools = [{"type": "function", "function": {"name": "f", "parameters": schema}}] if schema else []
    answering(server, {"tool_calls": [{"id": "a", "function": {"name": "f", "arguments": arguments}}]})
    result = run("send", saved({"messages": HI, "tools": tools}), "--json", *server.options)
    sent = strict_json(result.stdout)
    assert (result.exit_code, sent["outcome"], len(server.received)) == (0, "waiting", 1)
    assert sent["tool_calls"][0].get("raw_arguments", "{}") == arguments


def test_max_rounds_caps_a_tool_that_keeps_failing_and_its_error_is_told(saved, server):
    answering(server, {"tool_calls": [{"id": "a", "function": {"name": "calculator", "arguments": "{}"}}]})
    result = run("send", saved(HI), "--tool", "calculator", "--max-rounds", 2, *server.options)
    assert (result.exit_code, len(server.received)) == (2, 3)
    assert "calculator: {} → Error: The arguments do not fit" in result.stderr
    assert "after 2 rounds" in result.stderr


@pytest.mark.parametrize(
    ("model", "window"),
    [
        ("openai:gpt-5", 272_000),
        ("openai-responses:gpt-5-mini-2025-08-07", 272_000),
        ("openrouter:openai/gpt-5.1", 272_000),
        ("openai:gpt-5.4", 1_050_000),
    ],
)
def test_the_window_is_the_input_that_the_provider_accepts(saved, model, window):
    assert json.loads(run("count", saved(HI), "--model", model, "--json").stdout)["window"] == window
