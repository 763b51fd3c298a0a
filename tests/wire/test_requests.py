"""What is particular to each request shape, and to the messages that users type."""

import pytest

from playground.core.errors import InputError
from playground.core.message import Attachment, Message, Text
from playground.core.request import Tool
from playground.wire import decode_request, encode, read_messages, read_tools, write_messages, write_tools
from tests.wire.calling import HELLO, answered, body_of, calling, events_of, request_for, result

SYSTEM, NEXT = Message.of("system", "Be brief."), Message.of("user", "Next")


def test_chat_completions_sends_any_order_of_roles_as_composed():
    said = [("assistant", "Hi"), ("user", ""), ("user", "a"), ("developer", "b"), ("assistant", "c")]
    request = request_for("openai", *(Message.of(*pair) for pair in said), reply_limit=5)
    assert body_of(request) == {
        "model": "m",
        "messages": [{"role": role, "content": text} for role, text in said],
        "max_completion_tokens": 5,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    assert encode(request).changes == ()


def test_compatible_servers_get_system_and_max_tokens():
    body = body_of(request_for("ollama", Message.of("developer", "b"), reply_limit=5))
    assert (body["messages"][0]["role"], body["max_tokens"]) == ("system", 5)


def test_anthropic_reports_each_kind_of_change_once():
    request = request_for("anthropic", *[HELLO] * 1200, SYSTEM, temperature=0, reply_limit=9)
    assert tuple(map(str, encode(request).changes)) == (
        "1 system message was moved from mid-conversation to the top.",
        "The temperature was left out, since this API refuses one.",
        "The system text goes in the top-level `system` field.",
        "1,199 messages were each merged into the one before, which has the same role.",
    )
    assert "temperature" not in body_of(request)


@pytest.mark.parametrize("on", [False, True])
def test_cache_control_marks_the_system_text_and_the_end(on):
    body = encode(request_for("anthropic", SYSTEM, HELLO, cache_control=on)).body
    assert body.count(b'"cache_control":{"type":"ephemeral"}') == 2 * on
    assert decode_request("anthropic", body).parameters.cache_control is on


def test_responses_stores_only_when_asked_and_can_answer_a_stored_call():
    assert body_of(request_for("openai-responses"))["store"] is False
    body = body_of(
        request_for("openai-responses", result("c", "7"), stored_transcript=True, previous_response_id="r")
    )
    assert (body["store"], body["previous_response_id"]) == (True, "r")
    assert body["input"] == [{"type": "function_call_output", "call_id": "c", "output": "7"}]


def test_signed_thinking_is_replayed_only_after_the_same_prefix():
    blocks = [{"type": "thinking", "thinking": "Hm", "signature": "SIGNED"}, {"type": "text", "text": "Hi"}]
    starts = [{"type": "content_block_start", "index": i, "content_block": b} for i, b in enumerate(blocks)]
    events, _ = answered(
        request_for("anthropic", SYSTEM, HELLO), events_of(*starts, {"type": "message_stop"})
    )
    reply = events[-1].message
    assert body_of(request_for("anthropic", SYSTEM, HELLO, reply, NEXT))["messages"][1]["content"] == blocks
    for request in (
        request_for("anthropic", HELLO, reply, NEXT),
        request_for("anthropic", SYSTEM, NEXT, reply, NEXT),
        request_for("anthropic", SYSTEM, HELLO, reply, SYSTEM, NEXT),
        request_for("anthropic", SYSTEM, HELLO, reply, NEXT, tools=(Tool("look"),)),
        request_for("anthropic", SYSTEM, HELLO, reply, NEXT, model="other"),
        request_for("gemini", SYSTEM, HELLO, reply, NEXT),
    ):
        assert b"SIGNED" not in encode(request).body
        assert any("reasoning" in change.text.lower() for change in encode(request).changes)


def test_responses_replays_reasoning_with_the_id_of_the_item_it_led_to():
    thought = {"type": "reasoning", "id": "rs", "encrypted_content": "E", "summary": []}
    call = {"type": "function_call", "id": "fc", "call_id": "c", "name": "look", "arguments": "{}"}
    done = {"type": "response.completed", "response": {"output": [thought, call, {**thought, "id": "rs2"}]}}
    reply = answered(request_for("openai-responses"), events_of(done))[0][-1].message
    assert body_of(request_for("openai-responses", HELLO, reply, result("c", "")))["input"][1:-1] == [
        thought,
        call,
    ]


def test_deepseek_gets_its_reasoning_back_with_a_call():
    delta = {"reasoning_content": "Hm", "tool_calls": [{"id": "c", "function": {"name": "look"}}]}
    reply = answered(request_for("deepseek"), events_of({"choices": [{"delta": delta}]}, "[DONE]"))[0][
        -1
    ].message
    assert body_of(request_for("deepseek", HELLO, reply))["messages"][1]["reasoning_content"] == "Hm"
    assert "reasoning_content" not in body_of(request_for("openai", HELLO, reply))["messages"][1]


def test_an_imported_turn_stays_one_message():
    body = {"contents": [{"parts": [{"text": "a"}, {"text": "b"}]}]}
    assert [m.text for m in decode_request("gemini", body).messages] == ["a", "b"]
    assert [m.text for m in decode_request("gemini", body, imported=True).messages] == ["a\nb"]


def test_messages_are_read_leniently():
    asked, called, answer = read_messages(
        [
            {"Role": " USER", "CONTENT": [{"type": "text", "text": "See"}, {"type": "image_url"}]},
            {"role": "assistant", "function_call": {"name": "look", "arguments": {"a": 1}}},
            {"role": "function", "name": "look", "content": {"found": True}},
        ]
    )
    assert asked.parts == (Text("See"), Attachment("image"))
    assert called.tool_calls[0].arguments == '{"a":1}'
    assert answer == result(called.tool_calls[0].id, '{"found":true}')


def test_written_messages_and_tools_read_back_unrepaired():
    messages = [
        Message("user", (Text(""),), "Ada"),
        calling("a", "b", arguments="{"),
        result("b", "1"),
        result("z", "2"),
    ]
    tools = (Tool("look", "Looks.", '{"type":"object"}', True),)
    assert read_messages(write_messages(messages)) == messages
    assert read_tools(write_tools(tools)) == tools


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ("hi", "Message 2 must be a JSON object"),
        ({"content": "x"}, 'Message 2 has no "role"'),
        ({"role": "boss", "content": "x"}, 'Message 2: "role" must be one of system'),
        ({"role": "user", "contnet": "x"}, 'Message 2 has no "content"'),
        ({"role": "user", "content": 5}, 'Message 2: "content" must be text'),
        ({"role": "user", "content": "x" * 500_001}, 'Message 2: "content" is too long'),
        (
            {"role": "assistant", "tool_calls": [{"function": {}}]},
            'Message 2, tool call 1, "function" has no "name"',
        ),
    ],
)
def test_an_error_names_the_message_and_the_field(second, words):
    with pytest.raises(InputError, match=words):
        read_messages([{"role": "user", "content": "Hi"}, second])
