import json

import pytest

from tests.loopback import recording_server, send_events


@pytest.fixture
def saved(tmp_path):
    """Writes text, or anything else as JSON, and returns the path."""

    def save(content, name="chat.json"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    return save


class _Server:
    def __init__(self):
        self.status = 200
        self.answer({"content": "Hello"})

    def answer(self, delta, ends=True):
        usage = {
            "prompt_tokens": 1000,
            "completion_tokens": 100,
            "prompt_tokens_details": {"cached_tokens": 400},
        }
        chunks = [{"choices": [{"index": 0, "delta": delta}]}]
        if ends:
            chunks += [{"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": usage}]
        self.body = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n" * ends


@pytest.fixture
def server():
    """A Chat Completions server on loopback that says what it is told to."""
    server = _Server()
    with recording_server(
        lambda handler, _: send_events(handler, server.body.encode(), server.status)
    ) as running:
        server.received = running.requests
        server.options = ("--live", "--base-url", running.url)
        yield server
