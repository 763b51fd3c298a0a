"""Logs that give each request whole: spans, observations, HAR entries and gateways' lines."""

import base64
import gzip
import json
from decimal import Decimal

import pytest

from playground.core.billing import Usage
from playground.transcripts import read_transcripts
from playground.transcripts.logs.usage import read_usage
from tests.cli.running import run
from tests.transcripts.logs.logged import cost_of, exchange, lines, say, sent, sizes, trace, usage_of

KEY = "sk-proj-" + "a1B2c3D4e5" * 4
HI = [say("user", "Hi")]


def span(own, parent="", **attributes):
    typed = [
        {"key": key, "value": {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}}
        for key, value in attributes.items()
    ]
    return {"traceId": "t", "spanId": own, "parentSpanId": parent, "attributes": typed}


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def flat(name, suffix, messages):
    return {f"{name}.{at}{suffix}.{k}": v for at, each in enumerate(messages) for k, v in each.items()}


def parts(messages):
    return json.dumps(
        [{"role": m["role"], "parts": [{"type": "text", "content": m["content"]}]} for m in messages]
    )


ASKED = [say(("user", "assistant")[at % 2], f"Message {at}") for at in range(11)]
TOLD = [say("assistant", "Done")]
USED = {"gen_ai.usage.input_tokens": 50, "gen_ai.usage.output_tokens": 4}
CONVENTIONS = {
    "messages": {"gen_ai.input.messages": parts(ASKED), "gen_ai.output.messages": parts(TOLD), **USED},
    "flattened": flat("gen_ai.prompt", "", ASKED) | flat("gen_ai.completion", "", TOLD) | USED,
    "openinference": flat("llm.input_messages", ".message", ASKED)
    | flat("llm.output_messages", ".message", TOLD)
    | {"llm.token_count.prompt": 50, "llm.token_count.completion": 4, "openinference.span.kind": "LLM"},
    "ai sdk": {"ai.prompt.messages": json.dumps(ASKED), "ai.response.text": "Done", **USED},
    "events": USED
    | {
        "events": json.dumps(
            [each | {"event.name": f"gen_ai.{each['role']}.message"} for each in ASKED]
            + [{"event.name": "gen_ai.choice", "message": TOLD[0]}]
        )
    },
}


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_span_is_read_in_each_convention_and_its_wrappers_are_not_calls(convention):
    inner = span("3", "2", **dict(sorted(CONVENTIONS[convention].items())))
    found = trace(otlp(inner), otlp(span("2", "1"), span("1", **USED)))
    assert sent(found) == [[each["content"] for each in ASKED]]
    assert (found.calls[0].reply.text, usage_of(found), found.skipped) == ("Done", Usage(50, 0, 4), ())


def test_a_call_that_a_tool_makes_does_not_hide_the_call_that_asked_for_it():
    tool = span("2", "1", **{"gen_ai.operation.name": "execute_tool"})
    embedding = span("4", **{"gen_ai.operation.name": "embeddings", **USED})
    assert sizes(trace(otlp(span("1", **USED), tool, span("3", "2", **USED), embedding))) == [2]


def observation(own, parent=None, **more):
    about = {"id": own, "parentObservationId": parent, "traceId": "t", "type": "GENERATION"}
    return about | {"startTime": f"2025-01-01T00:00:0{own}Z", "model": "gpt-4o"} | more


LANGFUSE = [
    observation("1", usageDetails={"input": 999}),
    observation(
        "2",
        "1",
        input=json.dumps(json.dumps(HI)),
        output="Hello",
        usageDetails={"input": 10, "input_cache_read": 5, "output": 3, "output_reasoning": 2, "total": 20},
        costDetails={"total": 0.5},
    ),
]


@pytest.mark.parametrize(
    "records", [[{"observations": LANGFUSE}], [{"data": LANGFUSE}], LANGFUSE, [LANGFUSE]]
)
def test_langfuse_counts_the_innermost_generation_with_its_tokens_put_together(records):
    found = trace(*records)
    assert (sent(found), usage_of(found), cost_of(found)) == ([["Hi"]], Usage(15, 5, 5, 0, 2), Decimal("0.5"))


@pytest.mark.parametrize(
    ("output", "text", "calls"),
    [
        (
            {"candidates": [{"content": {"role": "model", "parts": [{"text": "A"}]}}], "usage_metadata": {}},
            "A",
            [],
        ),
        (
            {"content": {"role": "model", "parts": [{"function_call": {"name": "ls", "args": {}}}]}},
            "",
            ["ls"],
        ),
        ([{"toolCallId": "c", "toolName": "ls", "input": "{}"}], "", ["ls"]),
        (
            [{"type": "text", "text": "A"}, {"type": "tool_use", "id": "c", "name": "ls", "input": {}}],
            "A",
            ["ls"],
        ),
        ({"generations": [[{"text": "A", "message": {"type": "ai", "content": "A"}}]]}, "A", []),
        ({"index": 0, "message": say("assistant", "A")}, "A", []),
        ({"verdict": "pass"}, '{"verdict": "pass"}', []),
    ],
)
def test_a_reply_is_read_in_its_frameworks_shape(output, text, calls):
    (call,) = trace(observation("1", input="Hi", output=json.dumps(output))).calls
    assert (call.reply.text, [each.name for each in call.reply.tool_calls]) == (text, calls)


@pytest.mark.parametrize(
    "raw",
    [
        {"prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 30}},
        {"prompt_tokens": 100, "completion_tokens": 10, "cache_read_input_tokens": 30},
        {"input_tokens": 70, "output_tokens": 10, "cache_read_input_tokens": 30},
        {"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 30, "total_tokens": 110},
        {"input_tokens": "100", "output_tokens": 10.0, "cached_input_tokens": 30},
        {"input": 70, "output": 10, "cacheRead": 30, "totalTokens": 110},
        {
            "promptTokenCount": 100,
            "cachedContentTokenCount": 30,
            "candidatesTokenCount": 4,
            "thoughtsTokenCount": 6,
            "totalTokenCount": 110,
        },
    ],
)
def test_input_includes_cached_tokens_and_output_includes_reasoning(raw):
    usage = read_usage(raw)
    assert (usage.input, usage.cached, usage.output) == (100, 30, 10)


def entry(url, body, content, status=200):
    headers = [{"name": "Authorization", "value": f"Bearer {KEY}"}]
    request = {"method": "POST", "url": url, "headers": headers, "postData": {"text": json.dumps(body)}}
    return {"request": request, "response": {"status": status, "content": content}, "time": 1500}


CHAT = exchange(HI, "Hello")
PACKED = base64.b64encode(gzip.compress(json.dumps(CHAT["response"]).encode())).decode()
CHUNK = {"candidates": [{"content": {"parts": [{"text": "Hey"}]}, "finishReason": "STOP"}]}
HAR = {
    "log": {
        "entries": [
            entry("https://shop.example/api/chat", {"messages": HI}, {"text": "Hello"}),
            entry("https://llm.example/v1/messages/count_tokens", CHAT["request"], {"text": "{}"}),
            entry(
                "https://llm.example/v1/chat/completions",
                CHAT["request"],
                {"encoding": "base64", "text": PACKED},
            ),
            entry(
                f"https://llm.example/v1beta/models/gemini-2.5-flash:streamGenerateContent?key={KEY}",
                {"contents": [{"parts": [{"text": "Yo"}]}]},
                {"text": f"data: {json.dumps(CHUNK)}\n\n"},
            ),
        ]
    }
}


def test_a_har_file_gives_only_its_calls_to_models():
    found = trace(HAR)
    assert [(call.request.model_name, call.reply.text, call.seconds) for call in found.calls] == [
        ("gpt-4o", "Hello", 1.5),
        ("gemini-2.5-flash", "Hey", 1.5),
    ]
    assert found.skipped == ()


LITELLM = {
    "call_type": "acompletion",
    "model": "gpt-4o",
    "messages": HI,
    "model_parameters": {"temperature": 0.5, "tools": [{"type": "function", "function": {"name": "ls"}}]},
    "response": {"choices": [{"message": say("assistant", "Hello")}]},
    "response_cost": 0.25,
    "prompt_tokens": 9,
    "completion_tokens": 2,
    "startTime": 1.7e9,
    "endTime": 1.7e9 + 2,
}


def test_a_litellm_line_gives_its_cost_time_and_tools_and_only_calls_to_a_model_count():
    others = (
        LITELLM | {"call_type": "aembedding", "startTime": 1},
        LITELLM | {"cache_hit": True, "startTime": 2},
    )
    (call,) = trace(LITELLM, *others).calls
    assert (call.usage, call.cost, call.at, call.seconds) == (Usage(9, 0, 2), Decimal("0.25"), 1.7e9, 2)
    assert (call.request.tools[0].name, call.request.parameters.temperature, call.reply.text) == (
        "ls",
        0.5,
        "Hello",
    )


def test_no_key_is_kept():
    tool = {"type": "mcp", "server_label": "shop", "authorization": KEY, "headers": {"X-Key": KEY}}
    schema = {"type": "object", "properties": {"api_key": {"type": "string"}}}
    tools = [tool, {"type": "function", "name": "sign_in", "parameters": schema}]
    request = {"model": "gpt-4o", "input": "Hi", "api_key": KEY, "extra_headers": {"X": KEY}, "tools": tools}
    refused = {"error": {"message": f"Incorrect API key provided: {KEY}"}}
    for found in (
        trace(HAR),
        trace({"url": f"/v1/responses?key={KEY}", "request": request, "response": refused}),
    ):
        assert KEY not in repr(found) + repr([call.request.parameters.extra for call in found.calls])
    assert found.calls[0].request.tools[0].schema == schema
    assert "Incorrect API key" in found.calls[0].error


def test_a_message_that_cannot_be_read_does_not_lose_the_bill():
    found = trace(exchange([*HI, say("narrator", "Later"), say("user", "Bye")], "Bye", 77))
    assert (sent(found), usage_of(found).input) == ([["Hi", "Bye"]], 77)
    assert "Message 2" in found.skipped[0]


def test_messages_that_were_logged_after_the_reply_joined_them_do_not_hold_it_twice():
    assert sent(trace(exchange([*HI, say("assistant", "Hello")], "Hello"))) == [["Hi"]]


@pytest.mark.parametrize("command", ["count", "payload", "check", "compare", "convert"])
def test_every_command_takes_a_request_log_as_one_conversation(command, tmp_path):
    log = lines(*(exchange(ASKED[: at + 1], f"Message {at + 1}") for at in range(0, 11, 2)))
    (tmp_path / "log.jsonl").write_bytes(log)
    (tmp_path / "chat.json").write_text(json.dumps([*ASKED, say("assistant", "Message 11")]))
    logged, plain = (run(command, str(tmp_path / name)) for name in ("log.jsonl", "chat.json"))
    assert (logged.exit_code, read_transcripts(log).total) == (plain.exit_code, 1)
    assert "holds" not in logged.stderr
    if command == "convert":
        assert logged.stdout == plain.stdout


def test_a_spans_messages_are_sent_again_with_nothing_of_ours():
    result = run("payload", "-", stdin=json.dumps(otlp(span("1", **CONVENTIONS["flattened"]))))
    assert json.loads(result.stdout)["messages"] == ASKED + TOLD
