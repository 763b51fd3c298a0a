"""What holds for all four protocols."""

import json
import re
from itertools import pairwise

import httpx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from playground.core.billing import Usage
from playground.core.errors import InputError, overflow_message
from playground.core.events import TextDelta
from playground.core.message import ROLES, Attachment, Message, ProviderState, Text, ToolCall, ToolResult
from playground.core.request import Tool
from playground.wire import decode_request, encode, error_body, protocol_at, reply_stream, stream_error
from tests.wire.calling import answered, body_of, calling, every_provider, request_for, result, sse

texts = st.sampled_from(["", " \n", "你好\u2028'\"\\", "<|endoftext|>"]) | st.text(max_size=8)
ids = st.sampled_from(["", "a", "b", "call_1", "functions.look:0", "x" * 80])
arguments = st.sampled_from(["{}", '{"a":1}', "", '{"a":', "[1]", '{"a":NaN}', '{"a":"\\ud800"}'])
calls = st.builds(ToolCall, ids, st.sampled_from(["look", "a b", ""]), arguments)
states = st.builds(ProviderState, st.sampled_from(["anthropic", "gemini"]), st.just('{"secret":"opaque"}'))
parts = st.lists(st.builds(Text, texts) | calls | states | st.just(Attachment()), max_size=3).map(tuple)
any_list = st.lists(
    st.builds(Message, st.sampled_from(ROLES), parts)
    | st.builds(Message, st.just("assistant"), st.lists(calls, min_size=1, max_size=3).map(tuple))
    | st.builds(result, ids, texts),
    min_size=1,
    max_size=9,
)


def decoded(request):
    encoded = encode(request)
    return decode_request(protocol_at(encoded.path), encoded.body, encoded.path)


@every_provider
def test_an_orderly_request_survives_the_round_trip(provider):
    request = request_for(
        provider,
        Message.of("system", "Be brief."),
        Message.of("user", "天气?"),
        Message.of("user", "In Oslo."),
        Message("assistant", (Text("Looking."), *calling("a", "b", arguments='{"city":"Oslo"}').parts)),
        result("a", "Rain"),
        result("b", ""),
        Message.of("assistant", "Rain."),
        Message.of("user", "Thanks"),
        tools=(Tool("look", "Looks.", '{"type":"object"}', False if provider != "gemini" else None),),
        model="a/b:c",
        reply_limit=99,
    )
    assert decoded(request) == request
    assert "天气".encode() in encode(request).body


@every_provider
@given(messages=any_list)
@example(
    messages=[Message(role, (Text("a"), *calling("c").parts, Text("b"))) for role in ("user", "assistant")]
)
def test_any_list_keeps_its_words_and_pairs_its_calls(provider, messages):
    request = request_for(provider, *messages)
    sent = decoded(request).messages
    for message in messages:
        assert not message.text.strip() or any(message.text in other.text for other in sent)
    waiting, seen = set(), set()
    for message in sent:
        if message.role == "tool":
            waiting.remove(message.tool_result.call_id)
            continue
        assert not waiting
        for call in message.tool_calls:
            assert message.role == "assistant"
            assert call.id not in seen and re.fullmatch(r"[\w-]{1,64}", call.name)
            waiting.add(call.id)
            seen.add(call.id)
    assert not waiting
    assert b"opaque" not in encode(request).body
    assert encode(request) == encode(request)
    said = [[(m.role, m.text, m.tool_calls) for m in side] for side in (messages, sent)]
    assert said[0] == said[1] or encode(request).changes


@given(messages=any_list)
def test_any_list_takes_turns_where_it_must(messages):
    anthropic = body_of(request_for("anthropic", *messages))["messages"]
    gemini = body_of(request_for("gemini", *messages))["contents"]
    for turns, field in ((anthropic, "content"), (gemini, "parts")):
        roles = [turn["role"] for turn in turns]
        assert roles[0] == roles[-1] == "user" and len(set(roles)) <= 2
        assert all(one != other for one, other in pairwise(roles))
        for turn in turns:
            blocks = [{"text": turn[field]}] if isinstance(turn[field], str) else turn[field]
            assert blocks and all(block.get("text", "x").strip() for block in blocks)
            for block in blocks:
                assert isinstance(block.get("input", block.get("functionCall", {}).get("args", {})), dict)
                assert field == "parts" or re.fullmatch(r"[A-Za-z0-9_-]+", block.get("id", "x"))


@every_provider
@pytest.mark.parametrize("stop", ["end", "length", "filtered", "tool_calls"])
@pytest.mark.parametrize("usage", [None, Usage(input=100, cached=60, output=15, reasoning=5)])
def test_a_served_reply_reads_back(provider, stop, usage):
    request = request_for(provider)
    made = calling("a", "b", arguments='{"x":"é"}').parts if stop == "tool_calls" else ()
    items = reply_stream(request.model.protocol, "m", ["a\u2028", "\r\n好"], made, usage, stop, "r1")
    events, _ = answered(request, sse(items))
    assert [event.text for event in events if isinstance(event, TextDelta)] == ["a\u2028", "\r\n好"]
    last = events[-1]
    assert last.message.parts == (Text("a\u2028\r\n好"), *made)
    assert (last.usage, last.stop_reason, last.response_id) == (usage, stop, "r1")


@every_provider
@pytest.mark.parametrize("fault", ["cut", "half an event", "server"])
def test_a_stream_that_does_not_end_fails_and_is_not_retried(provider, fault):
    request = request_for(provider)
    whole = list(reply_stream(request.model.protocol, "m", ["Hi"], (), None, "end", "r"))
    *items, end = whole[: next(at for at, item in enumerate(whole) if b'"Hi"' in item) + 2]
    tail = {"cut": b"", "half an event": end[:-5], "server": stream_error(request.model.protocol, "Oops")}
    events, error = answered(request, sse(iter([*items, tail[fault]])))
    assert events == [TextDelta("Hi")]
    assert error.fault == ("server" if fault == "server" else "cut")


@every_provider
@pytest.mark.parametrize("fault", ["key", "model", "rate", "quota", "server", "request", "timeout"])
def test_a_served_fault_reads_back(provider, fault):
    request = request_for(provider)
    status, body = error_body(request.model.protocol, fault, "No model for you.")
    _, error = answered(request, httpx.Response(status, content=body, headers={"x-should-retry": "false"}))
    assert error.fault == fault and "No model for you." in str(error)


@every_provider
@pytest.mark.parametrize("numbers", [(9412, 8192, 0), (8000, 8192, 1024), (None, None, 0)])
def test_a_served_overflow_keeps_its_numbers(provider, numbers):
    request = request_for(provider)
    status, body = error_body(request.model.protocol, "overflow", "", *numbers)
    assert str(answered(request, httpx.Response(status, content=body))[1]) == overflow_message(*numbers)


@every_provider
@given(data=st.data())
def test_a_damaged_request_is_read_or_refused_plainly(provider, data):
    messages = (Message.of("system", "s"), calling("a"), Message("tool", (ToolResult("a", "r"),)))
    request = request_for(provider, *messages, tools=(Tool("look"),), reply_limit=20)
    holder = body = body_of(request)
    key = data.draw(st.sampled_from(list(body)))
    while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 5)):
        holder = holder[key]
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = data.draw(st.sampled_from([None, 1, True, "x", [], [1], {}, {"a": []}, [{}]]))
    try:
        read = decode_request(request.model.protocol, json.dumps(body).encode())
    except InputError as error:
        assert re.match(r"The request|Message \d|Input item \d|Tool \d", str(error))
    else:
        assert encode(read).body
