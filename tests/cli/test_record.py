import json
import signal
import subprocess
import sys

import httpx
import pytest

from playground.recording import recordings
from playground.recording.proxy import listen
from playground.transcripts import read_files
from tests.cli.running import run
from tests.needs import ROOT
from tests.transcripts.logs.logged import usage_of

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
    assert not read_files([saved]).calls[0].live


def test_a_recording_made_under_a_policy_is_named_after_it():
    run("record", "--policy", "window:4", "--", sys.executable, "-c", BOT, "Hello")
    assert recordings()[0].name.endswith("-window-4.jsonl")


@pytest.mark.parametrize("command", [["pyhton", "bot.py"], [sys.executable, "-c", "1 / 0"]])
def test_a_run_with_no_call_leaves_the_saved_file_as_it_was(tmp_path, command):
    (saved := tmp_path / "keep.jsonl").write_text("An earlier run\n")
    run("record", "--save", saved, "--", *command)
    assert saved.read_text() == "An earlier run\n"


def test_each_earlier_run_is_kept_beside_the_saved_file(tmp_path):
    saved = tmp_path / "keep.jsonl"
    for text in ("One", "Two", "Three"):
        ended = run("record", "--save", saved, "--", sys.executable, "-c", BOT, text)
    files = [tmp_path / name for name in ("keep.jsonl.1", "keep.jsonl.2", "keep.jsonl")]
    said = [[call.request.messages[0].text for call in read_files([file]).calls] for file in files]
    assert said == [["One"], ["Two"], ["Three"]]
    assert str(files[1]) in ended.stderr
    assert files[0].stat().st_mode & 0o077 == 0


def environment_given(tmp_path, *options):
    dump = "import json, os, sys; json.dump(dict(os.environ), open(sys.argv[1], 'w'))"
    run("record", *options, "--", sys.executable, "-c", dump, tmp_path / "environment.json")
    return json.loads((tmp_path / "environment.json").read_text())


def test_without_live_a_program_gets_no_model_key_but_keeps_its_others(tmp_path, monkeypatch):
    names = """OPENAI_API_KEY ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN GEMINI_API_KEY GOOGLE_API_KEY
        OPENROUTER_API_KEY AZURE_OPENAI_API_KEY CODEX_API_KEY GROQ_API_KEY"""
    for name in names.split():
        monkeypatch.setenv(name, f"{KEY}-{name}")
    monkeypatch.setenv("MY_BOT_KEY", f"{KEY}-OPENAI_API_KEY")
    monkeypatch.setenv("WEATHER_API_KEY", "for-a-tool")
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(f"export DEEPSEEK_API_KEY={KEY}\n")
    given = environment_given(tmp_path)
    assert [name for name, value in given.items() if KEY in value] == []
    assert (given["DEEPSEEK_API_KEY"], given["WEATHER_API_KEY"]) == ("mock", "for-a-tool")


def test_codex_is_told_how_to_reach_the_proxy_before_it_starts(tmp_path):
    said = run("record", "--", tmp_path / "codex").stderr
    assert said.index("-c openai_base_url=") < said.index("cannot be run")
    assert "Codex" not in run("record", "--", tmp_path / "codex", "-c", "openai_base_url=x").stderr


def test_a_live_call_reaches_the_server_with_the_programs_own_key(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ended = run("record", *server.options, "--", sys.executable, "-c", BOT, "Hello")
    assert server.received[0].headers["Authorization"] == f"Bearer {KEY}"
    assert usage_of(read_files(recordings())).cached == 400
    assert KEY not in ended.stderr + recordings()[0].read_text()
    assert [path.name for path in recordings()[0].parents[1].iterdir()] == ["recordings"]


def test_an_option_after_the_command_is_the_commands(server):
    run("record", *server.options[1:], sys.executable, "-c", BOT, "--live")
    assert (server.received, read_files(recordings()).calls[0].request.messages[0].text) == ([], "--live")


def test_a_program_that_makes_no_call_is_told_why_that_may_be():
    ended = run("record", "--", sys.executable, "-c", "import os; os.kill(os.getpid(), 9)")
    assert (ended.exit_code, recordings()) == (137, [])
    assert "No chat call came through" in ended.stderr


def test_a_missing_program_or_a_taken_port_is_named():
    assert "no-such-bot cannot be run" in run("record", "--", "no-such-bot").stderr
    with listen() as taken:
        assert "is taken" in run("record", "--port", taken.getsockname()[1]).stderr


@pytest.fixture(autouse=True)
def not_under_nohup():
    """A child inherits an ignored signal, but not a handler."""
    usual = signal.signal(signal.SIGHUP, lambda *_: None)
    yield
    signal.signal(signal.SIGHUP, usual)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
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


SLOW_RECORDER = """
import sys, time
from playground.cli import app
from playground.recording.recorder import Capture
record = Capture.record
Capture.record = lambda self: time.sleep(1.5) or record(self)
app(sys.argv[1:])
"""


@pytest.mark.parametrize("stop", ["SIGHUP", "SIGQUIT", "SIGTERM"])
@pytest.mark.parametrize("after_the_program", [False, True])
def test_a_signal_loses_no_call_that_was_answered(stop, after_the_program):
    kill = f"os.kill(recorder, signal.{stop})"
    if after_the_program:
        kill = f"os.fork() or (time.sleep(0.7), {kill})"
    bot = BOT.replace("sys.exit(7)", f"import signal, time; recorder = os.getppid(); {kill}")
    command = [sys.executable, "-c", SLOW_RECORDER, "record", "--", sys.executable, "-c", bot, "Hello"]
    subprocess.run(command, cwd=ROOT, capture_output=True, timeout=60)
    assert len(recordings()) == 1


def test_under_nohup_the_program_still_ignores_a_hang_up():
    usual = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        ended = run("record", "--", sys.executable, "-c", f"import os; os.kill(os.getpid(), {signal.SIGHUP})")
    finally:
        signal.signal(signal.SIGHUP, usual)
    assert ended.exit_code == 0
