"""A key reaches its provider and nowhere else, even when the provider sends it back."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest

from playground.core.billing import Usage
from playground.core.settings import Settings
from playground.core.setup import Setup
from playground.transcripts import Transcript, write_json, write_jsonl, write_markdown
from playground.wire import protocol_at, reply_stream, stream_error
from tests.chromium import App
from tests.cli.running import run
from tests.loopback import recording_server
from tests.needs import ROOT
from tests.visitor import Visitor, on_disk, workspace_of

# No provider's prefix, so that hiding them cannot rest on their shape.
TYPED, ENVIRONMENT, LENT = (f"{name}-7Hq2xVb9LmT4cZr8" for name in ("typed", "environment", "lent"))
MODEL = "anthropic:claude-haiku-4-5"
FAILURES = ("refuse", "plain", "stream")
PAGES = [page.stem for page in sorted((ROOT / "pages").glob("*.py")) if page.stem != "chat"]


def key_in(received):
    return received.headers.get("x-api-key") or received.headers.get("authorization", "").removeprefix(
        "Bearer "
    )


def echo_the_key(handler, received):
    """The last word of the newest message says how to fail. Anything that is not a chat call is refused."""
    echo, protocol = f"Echoed {key_in(received)} back", protocol_at(received.path)
    asked = max(("answer", *FAILURES), key=lambda word: received.body.rfind(f"Please {word}".encode()))
    status, kind, body = 401, "application/json", json.dumps({"error": {"message": echo}}).encode()
    if protocol and asked == "answer":
        events = reply_stream(
            protocol, "m", ["Answered. ", echo[:12], echo[12:]], (), Usage(20, output=1), "end", "r"
        )
        status, kind, body = 200, "text/event-stream", b"".join(events)
    elif protocol and asked == "plain":
        status, kind, body = 400, "text/plain", echo.encode()
    elif protocol and asked == "stream":
        status, kind, body = 200, "text/event-stream", stream_error(protocol, echo)
    handler.send_response(status)
    handler.send_header("Content-Type", kind)
    handler.end_headers()
    handler.wfile.write(body)


@pytest.fixture
def provider():
    with recording_server(echo_the_key) as server:
        yield server


@contextmanager
def visiting(app, provider, shared):
    with app, Visitor(app) as visitor:
        workspace = workspace_of(app, visitor.cookie) if shared else app.workspace()
        workspace.save_settings(Settings({"anthropic": provider.url}))
        chat = workspace.create(setup=Setup(MODEL))
        visitor.open().press("Mock: ").choose("Provider")
        yield visitor, chat


def use_every_way(visitor, provider):
    """Returns the keys that the provider saw."""
    provider.requests.clear()
    assert "Echoed" in visitor.press("Real: ").press("Test connection").errors[0]
    assert visitor.say("Please answer").messages[-1] == ("assistant", "Answered. Echoed [key] back")
    for failure in FAILURES:
        assert any("Echoed" in error for error in visitor.say(f"Please {failure}").errors)
    return {key_in(received) for received in provider.requests}


def assert_no_key_anywhere(app, visitor, chat):
    for view in ("Changes", "Details", "Copy"):
        visitor.choose(view)
    for page in PAGES:
        visitor.open(page)
    visitor.open("settings").tab("Connections").tab("Your data")
    chat = chat.workspace.open(chat.id)
    transcripts = [Transcript(chat.title, chat.conversation)]
    places = {
        "the database": on_disk(app),
        "the export": chat.workspace.export(),
        # All that the server sent: every element, link and change to the address.
        "the pages": bytes(visitor.received),
    }
    assert all(b"Echoed" in content for content in places.values())
    places["the log"] = app.log.read_bytes()
    places |= {
        write.__name__: write(transcripts).encode() for write in (write_json, write_jsonl, write_markdown)
    }
    for key in (TYPED, ENVIRONMENT, LENT):
        assert [name for name, content in places.items() if key.encode() in content] == []


def test_on_a_private_server_neither_the_environments_key_nor_a_typed_one_gets_out(tmp_path, provider):
    app = App(tmp_path / "app", {"ANTHROPIC_API_KEY": ENVIRONMENT})
    with visiting(app, provider, shared=False) as (visitor, chat):
        assert use_every_way(visitor, provider) == {ENVIRONMENT}
        visitor.fill("API key", TYPED)
        assert use_every_way(visitor, provider) == {TYPED}
        assert_no_key_anywhere(app, visitor, chat)


def test_on_a_shared_server_neither_the_lent_key_nor_a_typed_one_gets_out(tmp_path, provider):
    given = {
        "SHARED": "1",
        "LENT_KEY": LENT,
        "LENT_MODELS": MODEL,
        "LENT_BASE_URL": provider.url,
        "LENT_TOTAL_CAP": "1",
        "ALLOWED_ADDRESSES": provider.url,
    }
    environment = {f"PLAYGROUND_{name}": value for name, value in given.items()}
    app = App(tmp_path / "app", {**environment, "ANTHROPIC_API_KEY": ENVIRONMENT})
    with visiting(app, provider, shared=True) as (visitor, chat):
        assert use_every_way(visitor, provider) == {LENT}
        visitor.fill("API key", TYPED)
        assert use_every_way(visitor, provider) == {TYPED}
        with Visitor(app) as other:
            workspace_of(app, other.cookie).create(setup=Setup(MODEL))
            other.open().press("Mock: ").choose("Provider")
            assert use_every_way(other, provider) == {LENT}
        assert_no_key_anywhere(app, visitor, chat)


@pytest.mark.parametrize("failure", FAILURES)
def test_the_command_line_neither_prints_nor_stores_an_echoed_key(provider, monkeypatch, tmp_path, failure):
    monkeypatch.setenv("OPENAI_API_KEY", ENVIRONMENT)
    ended = run("send", "-", "--live", "--base-url", provider.url, stdin=f"User: Please {failure}")
    assert [key_in(received) for received in provider.requests] == [ENVIRONMENT]
    stored = b"".join(
        file.read_bytes() for file in Path(tmp_path, "home").glob("playground.db*") if file.is_file()
    )
    for content in (ended.stdout + ended.stderr, stored.decode(errors="replace")):
        assert "Echoed" in content
        assert ENVIRONMENT not in content
