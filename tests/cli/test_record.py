import json
import signal
import subprocess
import sys

import httpx
import pytest

from playground.recording import recordings
from playground.recording.server import listen
from playground.transcripts import read_trace
from tests.cli.running import run
from tests.needs import ROOT

KEY = "own-7Hq2xVb9LmT4cZr8"
BOT = """
import json, os, sys, urllib.request
body = json.dumps({"model": "gpt-4o", "messages": [{"role": "user", "content": sys.argv[1]}]}).encode()
headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
urllib.request.urlopen(urllib.request.Request(url, body, headers)).read()
sys.exit(7)
"""


def test_a_program_is_recorded_and_its_status_is_ours(tmp_path):
    (saved := tmp_path / "run.jsonl").write_text("An earlier run\n")
    ended = run("record", "--save", saved, "--", sys.executable, "-c", BOT, "Hello")
    assert (ended.exit_code, ended.stdout) == (7, "")
    assert f"Recorded 1 call. Open the Traces page, or run: playground trace {saved}" in ended.stderr
    assert saved.read_bytes() == recordings()[0].read_bytes()
    assert read_trace([saved]).calls[0].simulated


def test_a_live_call_reaches_the_server_with_the_programs_own_key(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ended = run("record", *server.options, "--", sys.executable, "-c", BOT, "Hello")
    assert server.received[0].headers["Authorization"] == f"Bearer {KEY}"
    assert read_trace(recordings()).usage.cached == 400
    assert KEY not in ended.stderr + recordings()[0].read_text()
    assert [path.name for path in recordings()[0].parents[1].iterdir()] == ["recordings"]


def test_an_option_after_the_command_is_the_commands(server):
    run("record", *server.options[1:], sys.executable, "-c", BOT, "--live")
    assert (server.received, read_trace(recordings()).calls[0].messages[0].text) == ([], "--live")


def test_a_program_that_makes_no_call_is_told_why_that_may_be():
    ended = run("record", "--", sys.executable, "-c", "import os; os.kill(os.getpid(), 9)")
    assert (ended.exit_code, recordings()) == (137, [])
    assert "No chat call came through" in ended.stderr


def test_a_missing_program_or_a_taken_port_is_named():
    assert "no-such-bot cannot be run" in run("record", "--", "no-such-bot").stderr
    with listen() as taken:
        assert "is taken" in run("record", "--port", taken.getsockname()[1]).stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_with_no_command_it_serves_until_it_is_stopped(stop):
    command = [sys.executable, "-m", "playground", "record"]
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as proxy:
        try:
            url = proxy.stdout.readline().strip().removeprefix("export OPENAI_BASE_URL=")
            body = {"model": "gpt-4o", "input": "Hello"}
            httpx.post(f"{url}/responses", json=body, trust_env=False, timeout=30).raise_for_status()
        finally:
            proxy.send_signal(stop)
        assert "Recorded 1 call" in proxy.communicate(timeout=30)[1]
    assert proxy.returncode == 0
    assert json.loads(recordings()[0].read_text())["protocol"] == "openai-responses"
