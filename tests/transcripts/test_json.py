"""Messages arrays, request bodies, fine-tuning lines and ShareGPT."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.errors import InputError
from playground.transcripts import read_transcripts
from tests.transcripts.said import chat, conversation, read, refusal, said

HELLO = [("user", "Héllo 你好"), ("assistant", "Hi")]
MESSAGES = chat("Héllo 你好", "Hi")
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
OSLO = {"city": "Oslo"}
BODIES = {
    "openai-request": {
        "model": "some-model",
        "tools": [{"type": "function", "function": {"name": "weather", "parameters": SCHEMA}}],
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Oslo?"},
            {
                "role": "assistant",
                "tool_calls": [{"id": "c", "function": {"name": "weather", "arguments": json.dumps(OSLO)}}],
            },
            {"role": "tool", "tool_call_id": "c", "content": "Rain"},
        ],
    },
    "anthropic-request": {
        "system": "Be brief.",
        "tools": [{"name": "weather", "input_schema": SCHEMA}],
        "messages": [
            {"role": "user", "content": "Oslo?"},
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": "c", "name": "weather", "input": OSLO}],
            },
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "Rain"}]},
        ],
    },
    "responses-request": {
        "instructions": "Be brief.",
        "tools": [{"type": "function", "name": "weather", "parameters": SCHEMA}],
        "input": [
            {"role": "user", "content": [{"type": "input_text", "text": "Oslo?"}]},
            {"type": "function_call", "call_id": "c", "name": "weather", "arguments": json.dumps(OSLO)},
            {"type": "function_call_output", "call_id": "c", "output": "Rain"},
        ],
    },
    "gemini-request": {
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "tools": [{"functionDeclarations": [{"name": "weather", "parameters": SCHEMA}]}],
        "contents": [
            {"role": "user", "parts": [{"text": "Oslo?"}]},
            {"role": "model", "parts": [{"functionCall": {"name": "weather", "args": OSLO}}]},
            {
                "role": "user",
                "parts": [{"functionResponse": {"name": "weather", "response": {"sky": "Rain"}}}],
            },
        ],
    },
    "sharegpt": {
        "system": "Be brief.",
        "tools": json.dumps([{"name": "weather", "parameters": SCHEMA}]),
        "conversations": [
            {"from": "Human", "value": "Oslo?"},
            {"from": "function_call", "value": json.dumps({"name": "weather", "arguments": OSLO})},
            {"from": "observation", "value": "Rain"},
        ],
    },
}


@pytest.mark.parametrize("name", BODIES)
def test_one_tool_round_reads_alike_in_every_shape(name):
    imported = read(BODIES[name])
    system, user, assistant, tool = imported.pick().conversation
    (call,) = assistant.tool_calls
    assert imported.format == name
    assert (system.role, system.text, user.text) == ("system", "Be brief.", "Oslo?")
    assert (call.name, json.loads(call.arguments)) == ("weather", OSLO)
    assert call.id
    assert (tool.tool_result.call_id, "Rain" in tool.text) == (call.id, True)
    assert [(each.name, each.schema) for each in imported.pick().tools] == [("weather", SCHEMA)]


@pytest.mark.parametrize("name", BODIES)
def test_the_list_alone_is_enough(name):
    key = next(key for key in ("messages", "input", "contents", "conversations") if key in BODIES[name])
    assert [message.role for message in conversation(BODIES[name][key])][-3:] == ["user", "assistant", "tool"]


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps(MESSAGES),
        json.dumps({"Messages": [{"Role": m["role"].upper(), "Content": m["content"]} for m in MESSAGES]}),
        json.dumps({"custom_id": "1", "body": {"model": "m", "messages": MESSAGES}}),
        json.dumps({"model": "m", "max_tokens": "{{limit}}", "messages": MESSAGES}),
        json.dumps({"conversations": [{"messages": MESSAGES}]}),
        "\n".join(map(json.dumps, MESSAGES)),
        f"\n```json\n{json.dumps(MESSAGES, indent=2)}\n```\n",
        "\ufeff" + json.dumps(MESSAGES, indent=1).replace("\n", "\r\n"),
        json.dumps(MESSAGES, ensure_ascii=False).encode("utf-16"),
        json.dumps(MESSAGES, ensure_ascii=False).encode("utf-8-sig"),
    ],
)
def test_messages_read_alike_however_they_were_saved(saved):
    assert said(saved) == HELLO


def test_text_parts_stay_one_message_and_an_image_is_marked():
    parts = [{"type": "text", "text": "See"}, {"type": "image_url"}, {"type": "text", "text": "this"}]
    assert said(chat(parts)) == [("user", "See\n[image not included]\nthis")]


def test_a_logged_time_is_kept():
    logged = [{"role": "user", "content": "a", "timestamp": "1970-01-02T01:00:00+01:00"}, *chat("b")]
    assert [message.at for message in conversation(logged)] == [86_400, None]


def test_parallel_sharegpt_calls_each_get_their_result():
    turns = [
        {
            "from": "function_call",
            "value": '[{"name": "a", "arguments": {}}, {"name": "b", "arguments": {}}]',
        },
        {"from": "observation", "value": '["one", "two"]'},
    ]
    asked, *answers = conversation({"conversations": turns})
    assert [(m.tool_result.call_id, m.text) for m in answers] == [
        (asked.tool_calls[0].id, "one"),
        (asked.tool_calls[1].id, "two"),
    ]
    assert asked.tool_calls[0].id != asked.tool_calls[1].id


def test_numbers_follow_the_file_when_lines_are_broken_or_empty():
    good = json.dumps({"messages": chat("good \u2028 line")}, ensure_ascii=False)
    bad_role = json.dumps({"messages": [{"role": "narrator", "content": "x"}]})
    imported = read(
        "\n".join(['{"messages": [{"role"', good, "", '{"messages": []}', bad_role, "oops", good])
    )
    assert imported.format == "openai-finetune"
    assert [transcript.number for transcript in imported.transcripts] == [2, 6]
    assert imported.pick().number == 2
    assert [reason.split(" was skipped")[0] for reason in imported.skipped] == [
        "Conversation 1 (line 1)",
        "Conversation 3 (line 4)",
        "Conversation 4 (line 5)",
        "Conversation 5 (line 6)",
    ]
    with pytest.raises(InputError, match="narrator"):
        imported.pick(4)
    with pytest.raises(InputError, match="holds 6"):
        imported.pick(7)


@pytest.mark.parametrize(("first", "numbers"), [('{"messages": [', [2, 3]), ("// A comment", [1, 2])])
def test_a_first_line_that_is_no_conversation_does_not_sink_the_rest(first, numbers):
    line = json.dumps({"messages": MESSAGES})
    assert [each.number for each in read(f"{first}\n{line}\n\ufeff{line}").transcripts] == numbers


def test_a_broken_line_of_one_conversation_is_not_quietly_dropped():
    lines = [json.dumps(message) for message in chat("a", "b", "c")]
    assert "line 2" in refusal("\n".join([lines[0], lines[1][:-3], lines[2]]))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('\n\n{"messages": [\n{"role": "user" "content": "a"}]}', "line 4"),
        ('[{"messages": []},\n{"messages": []}\n', "line 3"),
        ("[{'role': 'user'}]", "double quotes"),
        ('[{"role": "user", "content": "a"}, {"content": "b"}]', 'Message 2 has no "role"'),
        ('[{"role": "user", "content": "a"}, 7]', "Message 2"),
        ('[{"content": "no role"}]', "'content'"),
        ('{"name": "package"}', "its keys are 'name'"),
        ("[1, 2]", "not a conversation"),
        ("[]", "no messages"),
        (" \n", "empty"),
        ("Dear diary", "not a transcript"),
        ("User: a\nUser: café".encode("cp1252"), "Line 2 is not UTF-8"),
        ('{"messages": ' + "9" * 5000 + "}", "too long a number"),
        (json.dumps(chat("a", "b" * 500_001)), "Message 2"),
        ("User: a\nAI: " + "b" * 500_001, "Message 2"),
        ("[" * 200_000, "100 levels"),
        ('{"messages": [], "x": ' + "[" * 100 + "]" * 100 + "}", "100 levels"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_names_the_cause_and_the_place(text, words):
    assert words in refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        '[\n{"role": "user", "content": "a"}\n{"role": "user", "content": "b"}\n]',
        '// Exported today\n[{"role": "user", "content": "a"}, {"role": "user", "content": "b"}]',
    ],
)
def test_a_slip_that_leaves_no_doubt_is_read_through(text):
    assert [each.text for each in read_transcripts(text).pick().conversation] == ["a", "b"]


def test_titles_come_from_the_file_then_its_name_then_the_first_question():
    assert (
        read_transcripts(json.dumps({"title": "Trip", "messages": MESSAGES}), "a.json").pick().title == "Trip"
    )
    assert read_transcripts(json.dumps(MESSAGES), "support.json").pick().title == "support"
    assert read([{"messages": chat("One\n two")}, {"messages": MESSAGES}]).pick().title == "One two"


FIELDS = """messages role content mapping message author parent parts current_node chat_messages sender text
type uuid parent_message_uuid chat history currentId parentId output conversations from value tools system
contents input model metadata recipient files attachments title timestamp params format version"""
KEYS = st.sampled_from(FIELDS.split())
WORDS = st.sampled_from(
    ["user", "assistant", "tool", "function_call", "tool_use", "message", "context-playground", "�"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | KEYS | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=15,
)


@given(JSON)
def test_any_json_is_read_or_refused_in_words(value):
    try:
        assert read(json.dumps(value)).transcripts
    except InputError as error:
        assert str(error).encode()


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ('[\n{"role": "user", /* me */ "content": "Hi"}]', "JSON has no comments"),
        ('My chat\n\n{\n"messages": [\n]}', "Remove any title"),
        ('{"messages": [{"role": "user", "content": "Hi"},\n]}', "Remove the comma"),
        ("[{'role': 'user', 'content': 'Hi'}]", "straight double quotes"),
        ("[{“role”: “user”}]", "straight double quotes"),
    ],
)
def test_what_json_does_not_allow_is_named(text, fix):
    assert fix in refusal(text)
