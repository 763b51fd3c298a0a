"""Real traffic, against an index that was checked with the providers' own SDKs."""

import json

import httpx
import pytest

from playground.core.events import Finished, ReasoningDelta, TextDelta, UsageSeen
from playground.core.message import Message
from playground.core.request import Tool
from playground.wire import encode
from tests.wire.calling import HELLO, PROVIDER_OF, answered, request_for, result, sse

FAULTS = {400: "request", 401: "key", 404: "model", 429: "rate"}


@pytest.mark.parametrize("size", [1, 1_000_000], ids=["bytewise", "whole"])
@pytest.mark.parametrize("protocol", PROVIDER_OF)
def test_every_recording_gives_what_its_index_says(samples, protocol, size):
    index = json.loads((samples / "streams/index.json").read_bytes())
    entries = [entry for entry in index if entry["protocol"] == protocol]
    assert entries
    for entry in entries:
        raw = (samples / "streams" / entry["file"]).read_bytes()
        kind = "text/event-stream" if entry["file"].endswith(".sse") else "application/json"
        headers = {"content-type": kind, "x-should-retry": "false"}
        chunks = (raw[at : at + size] for at in range(0, len(raw), size))
        response = httpx.Response(entry["status"], headers=headers, content=chunks)
        events, error = answered(request_for(PROVIDER_OF[protocol]), response)
        assert "".join(e.text for e in events if isinstance(e, TextDelta)) == entry["text"]
        assert "".join(e.text for e in events if isinstance(e, ReasoningDelta)) == entry["reasoning_text"]
        usage = next((e.usage for e in reversed(events) if isinstance(e, UsageSeen)), None)
        assert (usage and {name: getattr(usage, name) for name in entry["usage"]}) == (
            entry["usage"] and {name: count or 0 for name, count in entry["usage"].items()}
        )
        if entry["error"]:
            assert entry["error"]["message"] in str(error)
            assert error.fault == FAULTS.get(entry["status"], "request")
            assert not any(isinstance(event, Finished) for event in events)
            continue
        assert (error, events[-1].message.text, events[-1].usage) == (None, entry["text"], usage)
        for call, expected in zip(events[-1].message.tool_calls, entry["tool_calls"], strict=True):
            assert (call.name, json.loads(call.arguments)) == (expected["name"], expected["arguments"])
            assert call.id and expected["id"] in (call.id, None)


@pytest.mark.parametrize(
    ("provider", "file", "field"),
    [
        ("anthropic", "anthropic/thinking.sse", "signature"),
        ("gemini", "gemini/tool-calls-parallel.sse", "thoughtSignature"),
        ("openai-responses", "openai-responses/reasoning-tool-call.sse", "encrypted_content"),
        ("openrouter", "openai-chat/openrouter-reasoning.sse", "signature"),
    ],
)
def test_recorded_state_is_replayed_verbatim(samples, provider, file, field):
    raw, tools = (samples / "streams" / file).read_bytes(), (Tool("look"),)
    reply = answered(request_for(provider, tools=tools), sse(raw))[0][-1].message
    after = [result(call.id, "x") for call in reply.tool_calls] or [Message.of("user", "Go on")]
    body = encode(request_for(provider, HELLO, reply, *after, tools=tools)).body
    value = body.partition(f'"{field}":"'.encode())[2].partition(b'"')[0]
    assert len(value) > 100 and b'"' + value + b'"' in raw
