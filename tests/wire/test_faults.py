"""Retries, failures, stopping, and the oddities that are not failures."""

import itertools
import socket
import threading

import httpx
import pytest
import stamina

from playground.core.errors import ProviderError, overflow_message
from playground.core.events import Retrying, TextDelta
from playground.wire import Endpoint, ServedModel, embed, encode, exchange, list_models, stream
from tests.loopback import recording_server
from tests.wire.calling import answered, attempt, events_of, request_for, sse

REQUEST = request_for("openai")
HI = {"choices": [{"delta": {"content": "Hi"}}]}


@pytest.fixture
def no_waiting():
    with stamina.set_testing(True, attempts=99, cap=True):
        yield


def refused(status, headers=None, **error):
    return httpx.Response(status, headers=headers, json={"error": {"message": "No.", **error}})


@pytest.mark.parametrize("status", [408, 409, 429, 500, 503, 529])
def test_a_passing_fault_is_retried_with_backoff(no_waiting, status):
    events, error = answered(REQUEST, refused(status), refused(status), events_of(HI, "[DONE]"))
    assert error is None and sum(isinstance(event, Retrying) for event in events) == 2


def test_retries_end(no_waiting):
    events, error = answered(REQUEST, *(refused(503) for _ in range(4)))
    assert (len(events), error.fault, error.status) == (3, "server", 503)


@pytest.mark.parametrize(
    ("response", "seconds"),
    [
        (refused(429, {"retry-after": "7"}), 7),
        (refused(429, {"retry-after": "7", "retry-after-ms": "20"}), 0.02),
        (refused(429, {"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}), 0),
        (refused(429, details=[{"retryDelay": "31s"}]), 31),
        (refused(400, {"x-should-retry": "true", "retry-after": "1"}), 1),
    ],
)
def test_the_servers_wait_is_honoured(no_waiting, response, seconds):
    assert answered(REQUEST, response, events_of("[DONE]"))[0][0].seconds == seconds


@pytest.mark.parametrize(
    ("response", "fault", "words"),
    [
        (refused(429, code="insufficient_quota"), "quota", "Add credit"),
        (refused(429, {"retry-after": "3600"}), "rate", "3,600 seconds"),
        (refused(400, details=[{"reason": "API_KEY_INVALID"}]), "key", "OPENAI_API_KEY"),
        (httpx.Response(404, html="<html>Gone</html>"), "request", "base URL"),
        (httpx.Response(307, headers={"location": "/elsewhere"}), "network", "not followed"),
        (httpx.Response(200, html="<html>Log in</html>"), "server", "a web page"),
        (httpx.Response(200, json={"choices": []}), "server", "not a reply"),
        (httpx.Response(200, text="OK"), "server", "not a reply"),
        (events_of({"choices": 5}), "server", "cannot be read"),
        (httpx.ReadTimeout("slow"), "timeout", "600 seconds"),
    ],
)
def test_a_lasting_fault_is_explained_and_not_retried(response, fault, words):
    events, error = answered(REQUEST, response)
    assert (events, error.fault) == ([], fault) and words in str(error)


@pytest.mark.parametrize(
    ("message", "numbers"),
    [
        (
            "maximum context length is 8192 tokens. However, your messages resulted in 9412 tokens.",
            (9412, 8192),
        ),
        ("maximum context length is 8192 tokens. However, you requested about 9412 tokens", (9412, 8192)),
        ("Your input exceeds the context window of this model.", ()),
    ],
)
def test_other_wordings_of_overflow(message, numbers):
    assert str(answered(REQUEST, refused(400, message=message))[1]) == overflow_message(*numbers)


def test_the_key_is_never_shown():
    key = "sk-made-up-1234567890"
    _, error = answered(REQUEST, refused(401, message=f"Bad: {key}, or sk-ma*****7890."), key=key)
    assert "sk-ma" not in str(error) + repr(Endpoint("openai", "", key))


@pytest.mark.parametrize("key", ["sk-a b", "sk-a\nb", "sk-\u200bab", "sk-密钥"])
def test_a_key_that_cannot_be_one_is_refused_before_sending(key):
    _, error = answered(REQUEST, key=key)
    assert error.fault == "key" and "sk-" not in str(error)


def test_a_pasted_key_is_trimmed_and_a_missing_one_is_named():
    assert Endpoint("openai", "", " sk-a\n").headers() == {"Authorization": "Bearer sk-a"}
    with pytest.raises(ProviderError, match="set ANTHROPIC_API_KEY"):
        Endpoint("anthropic", "").headers()


@pytest.mark.parametrize(
    "url", ["localhost:8080", "ftp://h/v1", "http://", "http://h:x/v1", "http://u:p@h/v1"]
)
def test_a_bad_base_url_is_refused(url):
    with pytest.raises(ProviderError, match="base URL"):
        Endpoint("compatible", url).url("/models")


def test_a_dead_server_is_tried_twice(no_waiting):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        events, error = attempt(
            Endpoint("compatible", f"http://127.0.0.1:{ours.getsockname()[1]}/v1"), REQUEST
        )
    assert len(events) == 1 and error.fault == "network" and "running" in str(error)


@pytest.mark.parametrize("opening", [b"", b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"])
def test_stop_hangs_up_on_a_silent_server(opening):
    cancel, hung_up = threading.Event(), threading.Event()

    def stay_silent(handler, received):
        handler.wfile.write(opening)
        cancel.set()
        try:
            handler.rfile.read(1)
        finally:
            hung_up.set()

    with recording_server(stay_silent) as server:
        assert list(stream(Endpoint("openai", server.url), REQUEST, encode(REQUEST), cancel)) == []
        assert hung_up.wait(10)


def test_stop_ends_a_backoff():
    cancel = threading.Event()
    limited = httpx.MockTransport(lambda sent: refused(429, {"retry-after": "100"}))
    events = stream(Endpoint("openai", "", transport=limited), REQUEST, encode(REQUEST), cancel)
    assert next(events).seconds == 100
    threading.Timer(0.05, cancel.set).start()
    assert list(events) == []


def test_an_endless_reply_is_cut_off(monkeypatch):
    monkeypatch.setattr(exchange, "MAX_REPLY_BYTES", 1_000_000)
    assert "more than 1 MB" in str(answered(REQUEST, sse(itertools.repeat(b"x" * 65536)))[1])


def test_empty_chunks_and_calls_with_one_index_are_ordinary():
    calls = [{"index": 0, "id": name, "function": {"name": name, "arguments": {"a": 1}}} for name in "fg"]
    chunks = [{"choices": []}, {"choices": [{}]}, HI, {"choices": [{"delta": {"tool_calls": calls}}]}]
    (delta, last), _ = answered(REQUEST, events_of(*chunks, "[DONE]"))
    assert (delta, last.usage, last.stop_reason) == (TextDelta("Hi"), None, "tool_calls")
    assert [(call.name, call.arguments) for call in last.message.tool_calls] == [
        ("f", '{"a":1}'),
        ("g", '{"a":1}'),
    ]


def test_listings_and_embeddings_are_read_or_refused():
    def serving(provider, reply):
        return Endpoint(
            provider, "", transport=httpx.MockTransport(lambda sent: httpx.Response(200, json=reply))
        )

    listing = {"models": [{"name": "models/g", "inputTokenLimit": 9}]}
    assert list_models(serving("gemini", listing)) == [ServedModel("g", 9)]
    rows = {"data": [{"index": 1, "embedding": [2]}, {"index": 0, "embedding": [1]}]}
    assert embed(serving("openai", rows), "e", ["a", "b"]) == ([[1], [2]], None)
    with pytest.raises(ProviderError, match="one vector per text"):
        embed(serving("openai", rows), "e", ["a"])
