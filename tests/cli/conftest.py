import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def saved(tmp_path):
    """Writes text, or anything else as JSON, and returns the path."""

    def save(content, name="chat.json"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    return save


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(self.server.body.encode())

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.received, self.status = [], 200
        self.options = ("--live", "--base-url", f"http://127.0.0.1:{self.server_port}/v1")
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
    with _Server() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()
