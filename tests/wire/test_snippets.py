"""The copied curl command and Python program are run, and must send what the app sends."""

import os
import shutil
import subprocess
import sys

import pytest

from playground.core.message import Message
from playground.core.model import PROVIDERS
from playground.wire import as_curl, as_python, encode
from tests.loopback import recording_server
from tests.needs import require
from tests.wire.calling import request_for

AWKWARD = 'it\'s "$HOME" `echo x` $(echo y) \\n \\ %s !! \'\'\' """ \nEOF\n@file \0 \u2028 你好 😀 '


def accept(handler, received):
    handler.send_response(200)
    handler.end_headers()
    handler.wfile.write(b"answered")


@pytest.mark.parametrize(
    ("write", "runner"), [(as_curl, "sh"), (as_python, sys.executable)], ids=["curl", "python"]
)
@pytest.mark.parametrize(
    ("provider", "header", "value"),
    [
        ("compatible", "Authorization", "Bearer made-up"),
        ("anthropic", "x-api-key", "made-up"),
        ("gemini", "x-goog-api-key", "made-up"),
    ],
)
def test_a_snippet_sends_the_same_bytes(write, runner, provider, header, value):
    require(write is as_python or shutil.which("curl"), "curl is not installed")
    encoded = encode(request_for(provider, Message.of("user", AWKWARD * 2000)))
    environment = {**os.environ, PROVIDERS[provider].key_variable: "made-up", "no_proxy": "127.0.0.1"}
    with recording_server(accept) as server:
        snippet = write(provider, server.url + encoded.path, encoded.body).encode()
        ran = subprocess.run([runner], input=snippet, env=environment, capture_output=True, timeout=60)
    assert ran.stdout == b"answered", ran.stderr
    (received,) = server.requests
    assert (received.path, received.body) == ("/v1" + encoded.path, encoded.body)
    assert received.headers[header] == value
