import json
import random

import pytest

from playground import wire
from playground.core.errors import InputError
from playground.core.message import Message, ToolCall, ToolResult
from playground.core.model import Model
from playground.core.request import Request, Tool
from playground.features.traces.against import effect_in
from playground.transcripts import read_files
from playground.transcripts.logs.packing import Unpacker
from tests.recording.proxying import proxy_to, rewriter

PATHS = {
    "openai:gpt-4o": "/openai/v1/chat/completions",
    "openai-responses:gpt-5": "/openai/v1/responses",
    "anthropic:claude-haiku-4-5": "/anthropic/v1/messages",
    "gemini:gemini-2.5-flash": "/gemini/v1beta/models/gemini-2.5-flash:generateContent",
}
LISTS = ("messages", "input", "contents")


def body_of(model, rounds):
    messages = [Message.of("system", "Be brief. " * 2000), Message.of("user", "Read every page.")]
    for n in range(rounds):
        call = ToolCall(f"call_{n}", "read", json.dumps({"page": n}))
        messages += [
            Message("assistant", (call,)),
            Message("tool", (ToolResult(call.id, f"Page {n}. " * 400, "read"),)),
        ]
    return wire.unstreamed_body(Request(Model.parse(model), tuple(messages), (Tool("read"),))) | {
        "novel": {"é": [1.5]}
    }


@pytest.mark.parametrize("model", PATHS)
@pytest.mark.parametrize("policy", ["agent", "full,mask", "window:4"])
def test_only_the_messages_change_and_the_recording_holds_both(model, policy):
    asked = body_of(model, 14)
    with proxy_to(policy=policy) as proxy:
        replies = [proxy.client.post(PATHS[model], json=asked) for _ in range(2)]
    assert ([each.status_code for each in replies], proxy.problems) == ([200, 200], [])
    first, again = (line["request"] for line in proxy.lines)
    sent = json.loads(first)
    assert first == again
    assert len(first) < len(json.dumps(asked)) * 0.8
    assert "Read every page." in first and "Page 13. " * 400 in first
    assert list(sent) == list(asked)
    assert all(sent[key] == asked[key] for key in asked if key not in LISTS)
    unpack, line = Unpacker(), json.loads(proxy.recorder.own.read_text().splitlines()[0])
    unpack(line)
    assert json.loads(unpack.asked(line)) == asked
    assert "% less" in effect_in(proxy.recorder.own)


@pytest.mark.parametrize("policy", ["retrieve:300", "lru:300", "latest", "window:3", "tokens:200,first=1"])
def test_a_run_under_a_policy_is_read_back_as_the_conversation_that_the_program_had(policy):
    chance, messages = random.Random(1), [{"role": "system", "content": "Be brief."}]
    things = ["harbour", "lantern", "meadow", "copper", "violin", "orchard", "glacier", "saddle"]
    with proxy_to(policy=policy) as proxy:
        for turn in range(30):
            told = f"My {things[turn % 8]} code is {turn}. " + "And so on. " * chance.choice([1, 20, 50])
            text = told if turn % 3 else f"What is my {chance.choice(things)} code?"
            messages.append({"role": "user", "content": text})
            reply = proxy.client.post(PATHS["openai:gpt-4o"], json={"model": "gpt-4o", "messages": messages})
            messages.append(reply.json()["choices"][0]["message"])
    (transcript,) = read_files([proxy.recorder.own]).transcripts
    assert [each.text for each in transcript.conversation] == [each["content"] for each in messages]


@pytest.mark.parametrize("model", PATHS)
def test_a_request_that_needs_no_change_keeps_its_bytes(model):
    text = json.dumps(body_of(model, 2), indent=3)
    with proxy_to(policy="tokens:90000", cache=not model.startswith("anthropic")) as proxy:
        proxy.client.post(PATHS[model], content=text)
    assert [line["request"] for line in proxy.lines] == [text]


@pytest.mark.parametrize(
    "body", ['{"model": "gpt-5", "input": [], "previous_response_id": "r"}', "{", "[]", '{"input": [7]}']
)
def test_what_cannot_be_rewritten_goes_on_as_it_was_and_is_reported(body):
    with proxy_to(policy="latest") as proxy:
        proxy.client.post("/openai/v1/responses", content=body)
    assert ([line["request"] for line in proxy.lines], proxy.recorder.left) == ([body], 1)
    assert "went on as it was" in proxy.problems[0] and "It caused" not in proxy.problems[0]


@pytest.mark.parametrize("policy", ["summary:4000", "hybrid:4000", "window:4,facts"])
def test_a_policy_that_needs_a_model_is_refused(policy):
    with pytest.raises(InputError, match="makes no call of its own"):
        rewriter(print, policy)
