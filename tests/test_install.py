"""The package works away from the checkout, installed as users install it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.chromium import App, say, settle
from tests.needs import ROOT, require

pytestmark = pytest.mark.install


def output_of(*command, cwd, stdin=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, env=environment, input=stdin, capture_output=True, encoding="utf-8", timeout=1200
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The project as it stands, uncommitted edits included, in a repository of its own."""
    require(shutil.which("git") and (ROOT / ".git").exists(), "this is not a git checkout")
    copy = tmp_path_factory.mktemp("source")
    listed = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*settings, "commit", "--no-verify", "--message", "Snapshot"]):
        output_of("git", *arguments, cwd=copy)
    return copy


def built_wheel(repository, folder):
    """Built from the source distribution, so that it is checked too."""
    output_of(sys.executable, "-m", "build", "--outdir", folder / "dist", repository, cwd=folder)
    return next((folder / "dist").glob("*.whl"))


def git_url(repository, folder):
    return f"git+{repository.as_uri()}"


@pytest.fixture(scope="module", params=[built_wheel, git_url])
def command(request, repository, tmp_path_factory):
    """The `playground` command of a fresh environment that has no extras."""
    folder = tmp_path_factory.mktemp("installed")
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    output_of(sys.executable, "-m", "venv", folder / "venv", cwd=folder)
    source = request.param(repository, folder)
    output_of(programs / "python", "-m", "pip", "install", source, cwd=folder)
    yield programs / "playground"
    shutil.rmtree(folder)


def test_send_answers_from_the_conversation(command, tmp_path):
    typed = "User: My name is Ada.\nAssistant: Hello!\nUser: What is my name?"
    answer = json.loads(output_of(command, "send", "-", "--json", cwd=tmp_path, stdin=typed))
    assert "Ada" in answer["reply"]
    assert answer["cost_usd"] > 0


def test_a_program_is_recorded_traced_and_reported_on(command, tmp_path):
    bot = (
        "import httpx, os; body = {'model': 'gpt-4o', 'messages': [{'role': 'user', 'content': 'Hello'}]}; "
        "httpx.post(os.environ['OPENAI_BASE_URL'] + '/chat/completions', json=body).raise_for_status()"
    )
    python = command.with_name("python")
    output_of(command, "record", "--save", "calls.jsonl", "--", python, "-c", bot, cwd=tmp_path)
    traced = json.loads(output_of(command, "trace", "calls.jsonl", "--json", cwd=tmp_path))
    assert (traced["calls"], traced["input_tokens"]) == (1, 8)
    assert "Hello" in output_of(command, "report", "calls.jsonl", cwd=tmp_path)


@pytest.mark.browser
def test_the_app_starts_and_answers(page, command, tmp_path):
    with App(tmp_path / "app", env={"PYTHONPATH": ""}, command=[command], cwd=tmp_path) as app:
        page.goto(app.url)
        settle(page)
        say(page, "My name is Ada.")
        assert "Ada" in say(page, "What is my name?")
    assert "Traceback" not in app.log.read_text()
