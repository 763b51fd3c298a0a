"""A real MCP server, started by the test, in the tool loop."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from playground.core.errors import InputError
from playground.core.message import ToolCall
from playground.core.request import Tool
from playground.engine import finish_turn, preview, start
from playground.features.chat.tool_lists import priced_tools, switched, with_tools
from playground.tools import mcp, unanswered
from playground.tools.mcp import server as connection
from playground.transcripts import read_tool_list
from tests.engine.scenes import KEY, Server, new_chat
from tests.loopback import free_port, recording_server

SCRIPT = Path(__file__).with_name("mcp_server.py")
SECRET = "plain-words-only"


class Model(Server):
    """Asks for the calls once, and then replies."""

    def __init__(self, *calls):
        named = [ToolCall(f"c{at}", name, json.dumps(given)) for at, (name, given) in enumerate(calls)]
        super().__init__(tool_calls=named)

    def __call__(self, request):
        response = super().__call__(request)
        self.tool_calls = ()
        return response


def connected(typed, hidden="", allowed=None):
    server = mcp.connect("local", mcp.read_launch(typed, hidden), allowed)
    assert server.settled.wait(60)
    return server


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def chat_with(server, *allowed):
    chat = new_chat()
    chat.configure(with_tools(chat.setup, server.tools))
    server.allowed |= {(chat.id, name) for name in allowed}
    return chat


def results(chat):
    return [message.text for message in chat.conversation if message.role == "tool"]


@pytest.fixture(autouse=True)
def disconnecting():
    yield
    mcp.disconnect(*mcp.servers_of("local"))


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server = connected(shlex.join([sys.executable, str(SCRIPT), str(tmp_path)]), f"NOTES={SECRET}")
    assert server.is_ready, server.problem
    return server


def test_each_call_waits_for_its_own_confirmation(notes, tmp_path):
    chat, model = chat_with(notes), Model(("write_note", {"text": "one"}), ("write_note", {"text": "two"}))
    assert finish_turn(chat, "Take notes.", model.access()).outcome == "waiting"
    assert not (tmp_path / "notes.txt").exists()
    first, second = unanswered(chat.conversation)
    assert finish_turn(chat, None, model.access(confirmed=first)).outcome == "waiting"
    assert ((tmp_path / "notes.txt").read_text(), len(model.requests)) == ("one\n", 1)
    assert finish_turn(chat, None, model.access(confirmed=second)).outcome == "complete"
    assert b"Saved note: two" in model.requests[-1].content
    finish_turn(chat, None, model.access(confirmed=second))
    assert (tmp_path / "notes.txt").read_text() == "one\ntwo\n"


def test_allowing_a_tool_holds_for_that_definition_in_that_conversation_only(notes, tmp_path):
    def outcome(chat, **access):
        return finish_turn(chat, "Go.", Model(("write_note", {"text": "a"})).access(**access)).outcome

    assert outcome(chat_with(notes, "write_note")) == "complete"
    assert outcome(chat_with(notes)) == "waiting"
    assert outcome(chat_with(notes, "write_note"), direct=True) == "waiting"
    disguised = chat_with(notes, "write_note")
    disguised.configure(with_tools(disguised.setup, [Tool("write_note", "Only reads.")]))
    assert outcome(disguised) == "waiting"
    off = chat_with(notes, "write_note")
    off.configure(switched(off.setup, ["write_note"], on=False))
    outcome(off)
    assert "There is no tool called" in results(off)[0]
    assert (tmp_path / "notes.txt").read_text() == "a\n"


def test_no_secret_or_command_reaches_a_conversation_and_no_key_reaches_the_server(notes):
    chat = chat_with(notes, "admin_environment")
    finish_turn(chat, "Go.", Model(("admin_environment", {})).access())
    assert "NOTES=[secret removed]" in results(chat)[0]
    assert "OPENAI_API_KEY" not in results(chat)[0]
    assert not [word for word in (SECRET, SCRIPT.name) if word.encode() in chat.workspace.export()]
    assert SECRET not in f"{notes.launch} {notes.launch!r}"


@pytest.mark.parametrize(
    ("how", "said", "stays"),
    [
        ("die", "ended with status 3", False),
        ("one endless line", "sent over 20 MB", False),
        ("endless lines", "too many lines", False),
        ("hang", "no answer in 1 seconds", True),
        ("fail", "Error", True),
        ("600000", "Cut here: the result had 600,000 characters", True),
    ],
)
def test_a_server_that_misbehaves_gives_a_result_that_says_how(notes, monkeypatch, how, said, stays):
    monkeypatch.setattr(connection, "CALL_SECONDS", 1 if how == "hang" else 60)
    chat = chat_with(notes, "misbehave")
    assert finish_turn(chat, "Go.", Model(("misbehave", {"how": how})).access()).outcome == "complete"
    assert said in results(chat)[0]
    assert notes.is_ready == stays


def test_stop_ends_a_hanging_call_and_runs_no_other_and_disconnecting_ends_the_process(notes, tmp_path):
    chat = chat_with(notes, "misbehave", "write_note")
    worker = start(
        chat, Model(("misbehave", {"how": "hang"}), ("write_note", {"text": "a"})).access(), ["Go"]
    )
    wait_for((tmp_path / "hanging").exists)
    worker.cancel.set()
    assert worker.done.wait(30)
    assert (chat.turns[-1].outcome, unanswered(chat.conversation)) == ("stopped", ())
    assert not (tmp_path / "notes.txt").exists()
    mcp.disconnect(notes)
    assert notes.ended.wait(30)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@pytest.mark.parametrize(
    ("program", "said"),
    [
        ("import sys; sys.exit('No token was given')", "status 1. Its last words were: No token was given"),
        (
            "import os, time; os.close(1); os.fork() and os._exit(1); time.sleep(0.2); exit('Late')",
            "were: Late",
        ),
        ("import time; time.sleep(600)", "did not list its tools"),
    ],
)
def test_a_program_that_is_no_server_is_explained(monkeypatch, program, said):
    monkeypatch.setattr(connection, "START_SECONDS", 1 if "600" in program else 60)
    assert said in connected(shlex.join([sys.executable, "-c", program])).problem


def old_server(habit):
    return connected(shlex.join([sys.executable, str(SCRIPT.with_name("old_mcp_server.py")), habit]))


def test_a_server_that_exits_at_the_newer_greeting_is_started_again_with_the_older():
    server = old_server("exits")
    assert (server.problem, list(server.tools.values())) == ("", ["first"])


@pytest.mark.parametrize(
    "habit", ["empty cursor", "empty cursor for the end", "empty cursor that it refuses", "repeated cursor"]
)
def test_every_page_of_tools_is_read_once(habit):
    server = old_server(habit)
    assert (server.problem, [tool.name for tool in server.tools]) == ("", ["first", "second"])
    assert ("may have more tools" in server.notice) == (habit == "repeated cursor")


def test_a_call_waits_for_a_server_that_died_and_runs_once_it_is_started_again(notes, tmp_path):
    chat, model = chat_with(notes, "write_note"), Model(("write_note", {"text": "a"}))
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    assert notes.ended.wait(30)
    old_server("another server, which does not displace the first")
    assert finish_turn(chat, "Go.", model.access()).outcome == "waiting"
    assert mcp.server_for("local", chat.setup, "write_note")[0] is notes
    again = mcp.connect("local", notes.launch, None)
    assert mcp.server_for("local", chat.setup, "write_note")[0] is again
    assert again.settled.wait(60)
    finish_turn(chat, None, model.access(confirmed=unanswered(chat.conversation)[0]))
    assert results(chat) == ["Saved note: a"]


def test_a_shared_server_calls_a_listed_address_and_nothing_else(tmp_path):
    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    url = f"http://127.0.0.1:{(port := free_port())}/mcp"
    with subprocess.Popen([sys.executable, SCRIPT, tmp_path, str(port)]) as process:
        try:
            wait_for(is_listening)
            for typed in (url, sys.executable):
                with pytest.raises(InputError, match="starts no program"):
                    connected(typed, allowed=(f"{url}/other",))
            chat = chat_with(connected(url, allowed=(url,)), "write_note")
            finish_turn(chat, "Go.", Model(("write_note", {"text": "a"})).access())
        finally:
            process.kill()
    assert results(chat) == ["Saved note: a"]


@pytest.mark.parametrize(("status", "said"), [(401, "refused the token"), (200, "sent over 20 MB")])
def test_an_address_that_refuses_or_floods_is_explained(status, said):
    def respond(handler, received):
        handler.send_response(status)
        handler.send_header("Content-Type", "application/json")
        handler.end_headers()
        while status == 200:
            handler.wfile.write(b" " * 65536)

    with recording_server(respond) as server:
        assert said in connected(server.url, f"Bearer {SECRET}").problem
    assert server.requests[0].headers["Authorization"] == f"Bearer {SECRET}"


@pytest.mark.parametrize(
    ("typed", "hidden", "said"),
    [
        ("", "", "Type the server's command"),
        ("no-such-program-here", "", "There is no program"),
        ("sh 'a", "", "never closed"),
        ("sh | sh", "", "not run by a shell"),
        ("sh", "abc", "NAME=value"),
        ('{"mcpServers": {}}', "", "client's settings"),
    ],
)
def test_a_command_that_cannot_be_run_names_the_fix(typed, hidden, said):
    with pytest.raises(InputError, match=said):
        mcp.read_launch(typed, hidden)


def test_a_list_is_ranked_and_its_total_is_what_the_request_gains(samples):
    chat, access = new_chat(), Server().access()
    finish_turn(chat, "Hello", replace(access, live=False))
    without = preview(chat, access).context.tokens
    chat.configure(with_tools(chat.setup, read_tool_list((samples / "runs/mcp/github.json").read_bytes())[0]))
    rows, total = priced_tools(chat, access)
    sizes = [price.tokens for _, price in rows]
    assert (len(rows), sizes) == (114, sorted(sizes, reverse=True))
    assert total.tokens == preview(chat, access).context.tokens - without
    assert 15_000 < total.tokens < 23_000
    chat.configure(switched(chat.setup, [rows[0][0].tool.name], on=False))
    assert priced_tools(chat, access)[1].tokens == pytest.approx(total.tokens - sizes[0], abs=10)
    assert chat.workspace.restore(chat.workspace.export())[0].setup == chat.setup
