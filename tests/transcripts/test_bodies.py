"""Less usual parts of real request bodies, none of which may be lost on the way in."""

import json

import pytest

from playground.transcripts import read_transcripts

CUSTOM = {"name": "run", "input": "print(1)"}
DOCUMENT = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "Terms."}}


def read(body):
    return read_transcripts(json.dumps(body)).pick().conversation


@pytest.mark.parametrize(
    ("body", "texts"),
    [
        ([{"role": "user", "content": "Look", "images": ["AAAA"]}], ["Look\n[image not included]"]),
        ([{"role": "user", "parts": ["Hi"]}, {"role": "model", "parts": "Hello"}], ["Hi", "Hello"]),
        ([{"role": "user", "content": [DOCUMENT, {"type": "text", "text": "So?"}]}], ["Terms.\nSo?"]),
        ({"custom_id": "1", "params": {"messages": [{"role": "user", "content": "Hi"}]}}, ["Hi"]),
    ],
    ids=["Ollama's images", "Gemini's bare text", "a plain-text document", "an Anthropic batch line"],
)
def test_every_part_is_read_or_marked(body, texts):
    assert [message.text for message in read(body)] == texts


@pytest.mark.parametrize(
    "body",
    [
        [
            {"role": "assistant", "tool_calls": [{"id": "a", "type": "custom", "custom": CUSTOM}]},
            {"role": "tool", "tool_call_id": "a", "content": "1"},
        ],
        [
            {"type": "custom_tool_call", "call_id": "a", **CUSTOM},
            {"type": "custom_tool_call_output", "call_id": "a", "output": "1"},
            {"role": "user", "content": "Thanks"},
        ],
    ],
    ids=["Chat Completions", "Responses"],
)
def test_a_call_to_a_free_text_tool_is_kept_with_its_result(body):
    asked, answered, *_ = read(body)
    (call,) = asked.tool_calls
    assert (call.name, json.loads(call.arguments)) == ("run", {"input": "print(1)"})
    assert (answered.tool_result.call_id, answered.text) == ("a", "1")
