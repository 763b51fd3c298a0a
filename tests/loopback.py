"""A server on loopback that keeps what it is sent, and answers as a test tells it to."""

import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Received:
    method: str
    path: str
    headers: Message
    body: bytes


@dataclass(frozen=True)
class Recorder:
    url: str
    """A base URL, ending in /v1."""
    requests: list[Received]

    @property
    def bodies(self):
        return [request.body for request in self.requests if request.method == "POST"]


@contextmanager
def recording_server(respond):
    """Keeps each request, and has `respond(handler, received)` answer it. The connection then closes."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append(received := Received(self.command, self.path, self.headers, body))
            with suppress(ConnectionError):
                respond(self, received)

        do_GET = do_POST

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield Recorder(f"http://127.0.0.1:{server.server_port}/v1", requests)
        finally:
            server.shutdown()


def send_events(handler, body, status=200):
    handler.send_response(status)
    handler.send_header("Content-Type", "text/event-stream")
    handler.end_headers()
    handler.wfile.write(body)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
