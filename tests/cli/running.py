"""Runs the `playground` command in this process."""

from typer.testing import CliRunner

from playground.cli import app


def run(*arguments, stdin=None):
    """The result has `exit_code`, `stdout`, `stdout_bytes` and `stderr`. A traceback fails the test."""
    words = [str(argument) for argument in arguments]
    return CliRunner().invoke(app, words, input=stdin, prog_name="playground", catch_exceptions=False)
