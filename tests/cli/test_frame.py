"""What every command shares, and opening the app."""

import os
import re
import subprocess
import sys

import pytest

from playground.cli import output
from playground.transcripts import limits
from tests.cli.running import run
from tests.needs import ROOT

HEAVY = {"streamlit", "genai_prices", "tiktoken", "pandas", "altair", "numpy", "bm25s", "jsonschema"}
HEAVY |= {"jinja2", "pypdf", "onnxruntime", "sqlalchemy", "httpx"}


def python(source):
    return subprocess.run([sys.executable, "-c", source], cwd=ROOT, capture_output=True, text=True)


def test_help_imports_nothing_heavy():
    done = python(
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from playground.cli import main; sys.argv[1:] = ['--help']; main()"
    )
    assert "payload" in done.stdout
    assert "typer" in done.stderr.split()
    assert HEAVY.isdisjoint(done.stderr.split())


def test_chat_and_a_command_import_no_optional_extra():
    done = python(
        "import sys, playground.ui.shell, playground.ui.chat.toolbar, playground.cli.send, playground.api;"
        "import playground.engine.turn, playground.savings.plan; print(*sys.modules)"
    )
    assert "streamlit" in done.stdout.split()
    assert {"mcp", "psycopg", "onnxruntime", "tokenizers", "huggingface_hub"}.isdisjoint(done.stdout.split())


def test_a_crash_does_not_print_local_variables():
    done = python(
        "import sys; from playground.cli.frame import make_app\n"
        "def crash():\n key = 'sk-' + 'local'; 1 / 0\n"
        "make_app([crash])(['crash'])"
    )
    assert "ZeroDivisionError" in done.stderr
    assert "sk-local" not in done.stderr


def test_version_is_the_projects():
    version = re.search(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)[1]
    assert run("--version").stdout == f"playground {version}\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["count", "missing.json"], "missing.json cannot be read"),
        (["count", "-", "--model", "gpt-4o"], "PROVIDER:NAME"),
        (["count", "-", "--policy", "newest"], "newest"),
        (["count", "-", "--tool", "rm"], "get_weather"),
        (["count", "-", "--guard", "all"], "injection"),
        (["count", "-", "--documents", "missing"], "no such file"),
        (["count", "-", "--temperature", "nan"], "temperature"),
        (["count", "-", "--conversation", "2"], "holds 1"),
        (["count", "-", "--conversation", "0"], "--conversation"),
        (["send", "-", "--live"], "OPENAI_API_KEY"),
        (["convert", "-", "--json", "--to", "markdown"], "only one"),
        (["--server.port", "1", "count", "-"], "no command"),
    ],
)
def test_an_error_goes_to_standard_error_with_status_2(arguments, words):
    result = run(*arguments, stdin="User: Hi")
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_a_file_or_a_pipe_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 10)
    assert "limit" in run("convert", saved("User: Hello there")).stderr
    assert "limit" in run("convert", "-", stdin="User: Hello there").stderr


def test_exact_output_is_defused_only_on_a_terminal(capsysbinary, monkeypatch):
    output.print_exact("a\x1b[2J\x9b")
    assert capsysbinary.readouterr().out == "a\x1b[2J\x9b".encode()
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    output.print_exact("a\x1b[2J\x9b")
    assert capsysbinary.readouterr().out == b"a\\u001b[2J\\u009b\n"


@pytest.fixture
def started(monkeypatch):
    """Runs `playground` and returns what Streamlit would have been started with."""
    from streamlit.web import cli

    seen = []
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if "STREAMLIT" not in k})
    monkeypatch.setattr(cli, "_main_run", lambda file, args, flag_options: seen.append((file, flag_options)))

    def start(*arguments):
        result = run(*arguments)
        assert result.exit_code == 0, result.stderr
        return seen[-1]

    return start


def test_the_app_opens_on_loopback_with_no_statistics_or_prompt(started):
    script, options = started()
    assert script == str(ROOT / "app.py")
    assert options["server_address"] == "127.0.0.1"
    assert options["browser_gatherUsageStats"] is options["server_showEmailPrompt"] is False
    assert "PLAYGROUND_SHARED" not in os.environ


def test_streamlit_options_are_passed_on_in_either_spelling(started):
    _, options = started("--server.port", "8502", "--shared", "--server.address=::1")
    assert (options["server_port"], options["server_address"]) == (8502, "::1")
    assert os.environ["PLAYGROUND_SHARED"] == "1"
    started("--no-shared")
    assert os.environ["PLAYGROUND_SHARED"] == "0"


def test_an_address_in_the_environment_is_respected(started):
    os.environ["STREAMLIT_SERVER_ADDRESS"] = "127.0.0.2"
    assert started()[1]["server_address"] == "127.0.0.2"
