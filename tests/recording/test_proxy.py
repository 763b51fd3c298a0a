import gzip
import json
import threading
from pathlib import Path

import brotli
import httpx
import pytest
import zstandard

from playground import wire
from playground.core.billing import Usage
from playground.core.errors import InputError
from playground.core.message import ToolCall
from playground.recording import delete_recordings, recorder, recordings
from playground.recording.routes import Route, routes_for, variables_for
from playground.transcripts import read_files
from tests.loopback import free_port, recording_server, send_events
from tests.recording.proxying import HELLO, KEY, proxy_to

CHAT = "/openai/v1/chat/completions"
OWN = "http://127.0.0.1:1"


def events(*deltas, calls=()):
    return list(wire.reply_stream("openai-chat", "m", deltas, calls, Usage(9, output=2), "end", "r1"))


def answering(body, status=200, headers=()):
    def respond(handler, _):
        handler.send_response_only(status)
        for name, value in headers:
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body)

    return recording_server(respond)


@pytest.mark.parametrize("status", [200, 307, 429, 500])
def test_status_headers_and_bytes_come_back_unchanged(status):
    headers = [("set-cookie", "a=1"), ("set-cookie", "b=2"), ("location", "/x"), ("content-length", "3")]
    with answering(b"\xff\x00!", status, headers) as server, proxy_to(server.url) as proxy:
        reply = proxy.client.post(CHAT, content=b"\xfe not JSON")
        proxy.client.cookies.clear()
        proxy.client.post(CHAT, json=HELLO)
    assert (reply.status_code, reply.headers.multi_items(), reply.content) == (status, headers, b"\xff\x00!")
    assert (len(server.requests), server.bodies[0]) == (2, b"\xfe not JSON")
    assert "cookie" not in server.requests[1].headers
    assert [line["status"] for line in proxy.lines] == [status, status]


def test_other_paths_pass_through_and_are_not_recorded():
    with answering(b"{}") as server, proxy_to(server.url) as proxy:
        proxy.client.get("/openai/v1/models/a%2Fb?x=%20&x=2")
        proxy.client.post("/gemini/upload/v1beta/files", content=b"x" * 1_000_000)
        proxy.client.post("/v1/embeddings", json={"input": "Hi"})
    paths = ["/v1/models/a%2Fb?x=%20&x=2", "/upload/v1beta/files", "/v1/embeddings"]
    assert [received.path for received in server.requests] == paths
    assert (server.bodies[0], proxy.lines) == (b"x" * 1_000_000, [])


def test_a_piece_arrives_before_the_next_is_written_and_a_call_is_recorded_as_it_ends():
    arrived, (opening, first, *rest) = threading.Event(), events("One", " two")

    def respond(handler, _):
        send_events(handler, opening + first)
        if arrived.wait(10):
            handler.wfile.writelines(rest)

    with recording_server(respond) as server, proxy_to(server.url) as proxy:
        with proxy.client.stream("POST", CHAT, json=HELLO) as reply:
            for chunk in reply.iter_raw():
                if b"One" in chunk:
                    arrived.set()
        for _ in range(1000):
            if proxy.recorder.written[proxy.recorder.own] or threading.Event().wait(0.01):
                break
        assert read_files(recordings()).calls[0].reply.text == "One two"


@pytest.mark.parametrize("begun", [True, False])
def test_a_program_that_hangs_up_closes_the_call_to_a_silent_server(begun):
    closed = threading.Event()

    def respond(handler, _):
        if begun:
            send_events(handler, b"".join(events("Half", " more")[:2]))
        handler.connection.settimeout(10)
        if handler.connection.recv(1) == b"":
            closed.set()

    with recording_server(respond) as server, proxy_to(server.url) as proxy:
        with pytest.raises(httpx.ReadTimeout):
            proxy.client.post(CHAT, json=HELLO, timeout=0.5)
        assert closed.wait(10)
    [call] = read_files(recordings()).calls
    assert "hung up" in call.error
    assert (call.reply.text if call.reply else "") == "Half" * begun


def test_a_server_that_breaks_off_is_seen_to():
    chunk = b"".join(events("Half", " more")[:2])
    body = b"%x\r\n%b\r\n" % (len(chunk), chunk)
    with (
        answering(body, headers=[("transfer-encoding", "chunked")]) as server,
        proxy_to(server.url) as proxy,
        pytest.raises(httpx.RemoteProtocolError),
    ):
        proxy.client.post(CHAT, json=HELLO)
    assert "stopped" in proxy.lines[0]["error"]


def test_a_server_that_is_down_gives_an_error_that_names_it():
    with proxy_to(address := f"http://127.0.0.1:{free_port()}/v1") as proxy:
        reply = proxy.client.post(CHAT, json=HELLO)
    assert reply.status_code == 502
    for said in (
        reply.json()["error"]["message"],
        proxy.problems[0],
        read_files(recordings()).calls[0].error,
    ):
        assert address in said


@pytest.mark.parametrize(
    ("name", "pack"), [("gzip", gzip.compress), ("br", brotli.compress), ("zstd", zstandard.compress)]
)
def test_compressed_bodies_pass_as_they_are_and_are_recorded_as_text(name, pack):
    sent, packed = pack(json.dumps(HELLO).encode()), pack(b"".join(events("Hi")))
    with (
        answering(packed, headers=[("content-encoding", name)]) as server,
        proxy_to(server.url) as proxy,
        proxy.client.stream("POST", CHAT, content=sent, headers={"content-encoding": name}) as reply,
    ):
        assert b"".join(reply.iter_raw()) == packed
    [call] = read_files(recordings()).calls
    assert (server.bodies, call.request.messages[0].text, call.reply.text) == ([sent], "Hello", "Hi")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "attacker.example"},
        {"Host": "127.0.0.1.attacker.example:80"},
        {"Origin": "https://attacker.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(headers):
    with answering(b"{}") as server, proxy_to(server.url) as proxy:
        assert proxy.client.post(CHAT, json=HELLO, headers=headers).status_code == 403
    assert (server.requests, proxy.lines) == ([], [])


def test_a_key_goes_only_where_it_was_meant_to_and_none_is_filled_in(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    with answering(b"{}") as one, answering(b"{}") as other:
        given = {
            "OPENAI_API_BASE": one.url,
            "ANTHROPIC_BASE_URL": other.url,
            "GOOGLE_GEMINI_BASE_URL": other.url,
        }
        with proxy_to(environment=given) as proxy:
            proxy.client.post(CHAT, json=HELLO)
            assert proxy.client.post("/v1/chat/completions", json=HELLO).status_code == 404
            del proxy.client.headers["Authorization"]
            proxy.client.post("/anthropic/v1/messages", json=HELLO)
    assert [KEY in str(received.headers) for received in (*one.requests, *other.requests)] == [True, False]
    assert not [name for name in proxy.variables if name.endswith("KEY")]


@pytest.mark.parametrize(
    "echo",
    [
        events(f"Yours is {KEY}."),
        events("Yours is ", KEY[:7], KEY[7:], "."),
        events("Yours", calls=[ToolCall("c", "f", json.dumps({"key": KEY}))]),
        [json.dumps({"error": {"message": f"Yours is {KEY}"}}).encode()],
    ],
)
@pytest.mark.parametrize("in_query", [True, False])
def test_no_key_is_recorded_even_if_it_is_echoed(echo, in_query):
    other = "mcp-5tGb8nHy3ujM"
    body = {"messages": [{"role": "user", "content": KEY}], "mcp_servers": [{"authorization_token": other}]}
    with answering(b"".join(echo)) as server, proxy_to(server.url) as proxy:
        if in_query:
            del proxy.client.headers["Authorization"]
        assert proxy.client.post(CHAT + f"?key={KEY}" * in_query, json=body).content == b"".join(echo)
    recorded = proxy.recorder.own.read_text() + str(proxy.lines)
    assert "Yours" in recorded
    assert not [secret for secret in (KEY[7:], other) if secret in recorded]
    assert proxy.recorder.own.stat().st_mode & 0o077 == 0


def test_a_failure_to_record_is_reported_once_and_breaks_no_call(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_BODY_BYTES", 2000)
    with proxy_to(save=tmp_path / "missing" / "run.jsonl") as proxy:
        for text in ("Hello", "Hello", "word " * 1000):
            body = {"model": "gpt-4o", "messages": [{"role": "user", "content": text}]}
            assert proxy.client.post(CHAT, json=body).json()["choices"][0]["message"]["content"]
    unwritable, too_large = proxy.problems
    assert ("run.jsonl" in unwritable, "over the limit" in too_large) == (True, True)
    assert len(read_files(recordings()).calls) == 2
    delete_recordings()
    assert recordings() == []


def test_the_mock_sends_a_chunk_without_choices_only_when_asked():
    with proxy_to() as proxy:
        plain = proxy.client.post(CHAT, json=HELLO | {"stream": True})
        asked = proxy.client.post(
            CHAT, json=HELLO | {"stream": True, "stream_options": {"include_usage": True}}
        )
    assert ['"choices":[]' in reply.text for reply in (plain, asked)] == [False, True]


@pytest.mark.parametrize("body", [b"", b"[]", b'{"model": 3}', b"\xff", b'{"model": "", "messages": 1}'])
def test_the_mock_refuses_a_bad_request_as_a_provider_would(body):
    with proxy_to() as proxy:
        reply = proxy.client.post(CHAT, content=body)
    assert (reply.status_code, reply.json()["error"]["type"]) == (400, "invalid_request_error")


@pytest.mark.parametrize(
    ("provider", "address", "path", "url"),
    [
        ("openai", "https://a.example/api/v1", "/v1/responses", "https://a.example/api/v1/responses"),
        ("openai", "https://a.example", "/v1/responses", "https://a.example/responses"),
        ("anthropic", "https://a.example/v1", "/v1/messages", "https://a.example/v1/messages"),
        ("anthropic", "https://a.example/claude", "/v1/messages", "https://a.example/claude/v1/messages"),
        ("gemini", "https://a.example/v1beta", "/v1alpha/models", "https://a.example/v1alpha/models"),
    ],
)
def test_a_path_is_joined_to_the_address_as_its_sdk_would(provider, address, path, url):
    assert Route(provider, address).url(path) == url


def test_an_address_that_the_program_would_have_used_is_never_replaced_by_the_usual_one(
    monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    Path(".env").write_text("# ANTHROPIC_BASE_URL=https://b.example\nOPENAI_BASE_URL=https://a.example/v1\n")
    with pytest.raises(InputError, match=r"\.env sets OPENAI_BASE_URL"):
        routes_for("", {}, OWN)
    routes = routes_for("", {"OPENAI_BASE_URL": "https://a.example/v1/", "ANTHROPIC_BASE_URL": OWN}, OWN)
    assert routes["openai"].address == "https://a.example/v1"
    assert routes["anthropic"].address == "https://api.anthropic.com/v1"
    with pytest.raises(InputError, match=r"^OPENAI_BASE_URL: (?!.*hunter2)"):
        routes_for("", {"OPENAI_BASE_URL": "https://me:hunter2@a.example"}, OWN)


def test_calls_to_the_proxy_do_not_go_through_another():
    given = {"HTTP_PROXY": "http://corporate.example", "NO_PROXY": "intranet"}
    assert variables_for(OWN, given, live=True)["no_proxy"] == "intranet,127.0.0.1"


@pytest.mark.parametrize(
    ("variable", "path", "body"),
    [
        ("ANTHROPIC_API_BASE", "/v1/messages", HELLO | {"model": "claude-sonnet-4-5", "max_tokens": 50}),
        ("ANTHROPIC_API_URL", "/v1/messages", HELLO | {"model": "claude-sonnet-4-5", "max_tokens": 50}),
        (
            "GEMINI_API_BASE",
            "/models/gemini-2.5-flash:generateContent",
            {"contents": [{"role": "user", "parts": [{"text": "Hello"}]}]},
        ),
    ],
)
def test_the_paths_that_litellm_and_langchain_build_reach_the_server(variable, path, body):
    with answering(b"{}") as server, proxy_to(server.url) as proxy:
        proxy.client.post(proxy.variables[variable] + path, json=body)
    assert server.requests[0].path.endswith(path)
    assert proxy.lines[0]["path"] == ("/v1beta" if "GEMINI" in variable else "") + path


def test_a_gateway_named_only_for_litellm_still_gets_its_calls():
    routes = routes_for("", {"ANTHROPIC_API_BASE": "https://a.example/v1/messages"}, OWN)
    assert routes["anthropic"].url("/v1/messages") == "https://a.example/v1/messages"


def test_two_addresses_for_one_provider_are_not_chosen_between():
    given = {"ANTHROPIC_BASE_URL": "https://a.example", "ANTHROPIC_API_BASE": "https://a.example/v1/messages"}
    assert routes_for("", given, OWN)["anthropic"].address == "https://a.example"
    with pytest.raises(InputError, match="ANTHROPIC_API_URL name different servers"):
        routes_for("", given | {"ANTHROPIC_API_URL": "https://b.example"}, OWN)


def test_a_websocket_is_told_to_fall_back_to_http():
    with proxy_to() as proxy:
        headers = {"Connection": "Upgrade", "Upgrade": "websocket"}
        assert proxy.client.get("/openai/v1/responses", headers=headers).status_code == 426
