"""What `send` makes of the replies that servers really give."""

import json

import pytest

from playground.core.billing import Usage
from playground.core.message import ToolCall
from playground.wire import reply_stream
from tests.cli.running import run

HELLO = [{"role": "user", "content": "Hello"}]


def sent(path, server, model, *options):
    return json.loads(run("send", path, "--json", "--model", model, *server.options, *options).stdout)


def whole(message, **more):
    return json.dumps({"choices": [{"message": message, "finish_reason": "stop"}], **more})


@pytest.mark.parametrize("model", ["openrouter:openai/gpt-4o", "openrouter:nobody/unpriced"])
def test_a_cost_that_the_provider_reports_is_preferred(saved, server, model):
    server.body = whole(
        {"content": "Hi"}, usage={"prompt_tokens": 9, "completion_tokens": 1, "cost": 0.00425}
    )
    assert sent(saved(HELLO), server, model)["cost_usd"] == 0.00425


def test_a_think_block_is_counted_as_reasoning_and_kept_out_of_the_reply(saved, server):
    server.answer({"content": "<think>one two three</think>Hello!"})
    printed = sent(saved(HELLO), server, "compatible:mine")
    assert (printed["reply"], printed["reasoning_tokens"]) == ("Hello!", 3)


def test_a_reply_that_the_provider_withdraws_is_not_kept_and_its_tools_do_not_run(saved, server):
    call = ToolCall("t1", "calculator", '{"expression": "1+1"}')
    events = reply_stream("anthropic", "m", ["Half"], [call], Usage(20, output=5), "tool_calls")
    server.body = b"".join(events).decode().replace(':"tool_use","stop', ':"schema_enforcement_failed","stop')
    printed = sent(saved(HELLO), server, "anthropic:claude-haiku-4-5", "--tool", "calculator")
    assert (printed["outcome"], printed["reply"], printed["tool_calls"]) == ("failed", "", [])
    assert (printed["calls"], printed["usage"]["input"]) == (1, 20)


def test_a_limit_that_was_asked_for_is_sent_as_it_is_to_a_model_that_reasons(saved):
    def limit(content, *options):
        printed = run("payload", saved(content), "--model", "openai:gpt-6-luna", *options).stdout
        return json.loads(printed)["max_completion_tokens"]

    assert limit(HELLO) > 1024
    assert limit(HELLO, "--reply-limit", 1024) == 1024
    assert limit({"messages": HELLO, "max_completion_tokens": 1024}) == 1024


@pytest.mark.parametrize(
    ("name", "model", "expected"),
    [
        ("cache-1h", "anthropic:claude-sonnet-4-5", {"cost_usd": 0.60018}),
        ("openrouter-cost", "openrouter:openai/gpt-4o", {"cost_usd": 0.00425}),
        ("choice-usage", "compatible:m", {"usage": {"input": 1400, "cached": 1280, "output": 30}}),
        ("think", "compatible:m", {"reply": "Hello!"}),
    ],
)
def test_replies_written_after_bug_reports(saved, server, samples, name, model, expected):
    server.body = (samples / "faults" / f"{name}.sse").read_text()
    assert expected.items() <= sent(saved(HELLO), server, model).items()


def test_a_calls_signature_is_sent_back_with_that_call(saved, server):
    function = {"name": "get_weather", "arguments": '{"city": "Oslo"}'}
    signature = {"google": {"thought_signature": "U0lH"}}
    calls = [{"id": "a", "function": function, "extra_content": signature}, {"id": "b", "function": function}]
    server.body = whole({"tool_calls": calls})
    sent(saved(HELLO), server, "compatible:m", "--tool", "get_weather", "--max-rounds", 1)
    replayed = json.loads(server.received[1].body)["messages"][1]["tool_calls"]
    assert [call.get("extra_content") for call in replayed] == [signature, None]
