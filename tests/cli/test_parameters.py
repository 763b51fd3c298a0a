"""Parameters from a file and from flags, through `payload`, `count` and `send`."""

import json
import re

import pytest

from tests.cli.running import run
from tests.wire.calling import SCHEMA

HI = [{"role": "user", "content": "Hi"}]


def payload(*arguments):
    result = run("payload", *arguments)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_each_flag_reaches_the_server(saved, server):
    flags = ("--top-p", 0.5, "--stop", "A", "--stop", " B", "--seed", 0, "--effort", "High")
    flags += ("--output-schema", saved(SCHEMA, "schema.json"), "--extra", '{"top_k": 4}')
    flags += ("--tool", "calculator", "--tool-choice", "none", "--model", "compatible:m")
    assert run("send", saved(HI), *flags, *server.options).exit_code == 0
    sent = json.loads(server.received[0].body)
    assert sent == payload(saved(HI), *flags)
    expected = {"top_p": 0.5, "stop": ["A", " B"], "seed": 0, "reasoning_effort": "high", "top_k": 4}
    assert (expected | {"tool_choice": "none"}).items() <= sent.items()
    assert sent["response_format"]["json_schema"]["schema"] == SCHEMA


def test_a_budget_and_a_lifetime_reach_claude(saved):
    flags = ("--model", "anthropic:claude-haiku-4-5", "--thinking-budget", 2000, "--cache-lifetime", "1h")
    sent = payload(saved(HI), *flags)
    assert (sent["thinking"]["budget_tokens"], sent["cache_control"]["ttl"]) == (2000, "1h")


@pytest.mark.parametrize("flag", [("--effort", "hard"), ("--extra", "{"), ("--output-schema", "gone.json")])
def test_a_bad_flag_is_refused_in_a_sentence(saved, flag):
    result = run("count", saved(HI), *flag)
    assert (result.exit_code != 0, result.stdout) == (True, "")
    assert re.search("effort should be|extra is not valid JSON|gone.json cannot be read", result.stderr)


def test_a_request_that_will_be_refused_is_a_warning(saved):
    result = run("payload", saved(HI), "--model", "openai:gpt-6.2-sol", "--tool", "calculator")
    assert "Warning: This request will be refused" in result.stderr


def test_a_body_with_no_reply_limit_is_given_none(saved):
    assert "max_completion_tokens" not in payload(saved({"model": "gpt-6-luna", "messages": HI}))


def test_a_saved_conversations_own_keys_are_not_sent(saved):
    assert "customer" not in payload(saved({"customer": 7, "messages": HI}))


def test_a_key_in_a_body_is_never_kept(saved):
    server = {"type": "url", "url": "https://example.com/mcp", "authorization_token": "s3cret"}
    body = {"model": "claude-x", "messages": HI, "api_key": "s3cret", "mcp_servers": [server]}
    result = run("payload", saved(body))
    assert "s3cret" not in result.stdout + result.stderr
    assert "https://example.com/mcp" in result.stdout
    assert "not sent: api_key, authorization_token." in result.stderr


def test_a_plain_body_for_claude_is_read_as_anthropics(saved):
    body = {"model": "claude-haiku-4-5", "max_tokens": 9, "messages": HI, "metadata": {"user_id": "u"}}
    assert payload(saved(body)) == body | {"stream": True}


def test_redaction_reaches_text_that_a_protocols_own_key_quotes(saved):
    cited = {"type": "text", "text": "Write to her.", "citations": [{"cited_text": "ada@example.com"}]}
    body = {
        "model": "claude-x",
        "max_tokens": 9,
        "messages": [*HI, {"role": "assistant", "content": [cited]}, *HI],
    }
    assert "ada@example.com" in str(payload(saved(body)))
    assert "ada@example.com" not in str(payload(saved(body), "--guard", "pii:redact"))


@pytest.mark.parametrize(("model", "last"), [("claude-haiku-4-5", "{"), ("claude-opus-4-8", "(continue)")])
def test_a_bodys_prefill_is_kept_for_a_model_that_takes_one(saved, model, last):
    body = {
        "model": model,
        "max_tokens": 9,
        "top_k": 3,
        "messages": [*HI, {"role": "assistant", "content": "{"}],
    }
    sent = payload(saved(body))
    assert (sent["messages"][-1]["content"], "top_k" in sent) == (last, False)


def test_a_body_may_answer_a_call_in_the_providers_stored_transcript(saved):
    answer = {"type": "function_call_output", "call_id": "c1", "output": "4"}
    body = {"model": "gpt-6-luna", "input": [answer], "previous_response_id": "resp_1"}
    assert body.items() <= payload(saved(body)).items()


def test_a_body_that_asks_openrouter_for_usage_is_no_log(saved):
    body = {"model": "anthropic/claude-haiku-4.5", "messages": HI, "usage": {"include": True}, "top_k": 3}
    assert body.items() <= payload(saved(body)).items()
