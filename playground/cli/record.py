"""`playground record`: runs a program with its model calls going through a recording proxy."""

import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from playground.cli.options import BaseUrlOption, LiveOption
from playground.cli.output import note, say, warn
from playground.core.errors import InputError
from playground.text.wording import counted

if TYPE_CHECKING:
    from playground.recording.recorder import Recorder
    from playground.recording.routes import Route

_FROM_KEYBOARD = ("SIGINT", "SIGQUIT")
_STOPPING = (*_FROM_KEYBOARD, "SIGTERM", "SIGHUP")
_CODEX = (
    "Codex does not read OPENAI_BASE_URL, and goes straight to OpenAI on your own account. Run it as: "
    """playground record -- sh -c 'codex -c openai_base_url="$OPENAI_BASE_URL"'"""
)


def record(
    command: Annotated[
        list[str] | None, typer.Argument(metavar="[-- COMMAND...]", help="The program to run.")
    ] = None,
    live: LiveOption = False,
    base_url: BaseUrlOption = None,
    save: Annotated[
        Path | None,
        typer.Option(
            "--save",
            metavar="FILE",
            help="Also write the calls to this file. What it held is kept as FILE.1, FILE.2 and so on.",
        ),
    ] = None,
    name: Annotated[
        str,
        typer.Option("--name", metavar="NAME", show_default=False, help="Default: the command and policy."),
    ] = "",
    port: Annotated[
        int, typer.Option("--port", metavar="N", min=0, max=65535, show_default=False, help="Default: any.")
    ] = 0,
    policy: Annotated[
        str | None, typer.Option("--policy", metavar="POLICY", help="Apply this to each request on its way.")
    ] = None,
    cache_control: Annotated[
        bool, typer.Option("--cache-control", help="Add Claude's cache markers to each request.")
    ] = False,
    cache_lifetime: Annotated[
        Literal["5m", "1h"] | None,
        typer.Option("--cache-lifetime", metavar="5m|1h", help="The same, with this lifetime."),
    ] = None,
) -> None:
    """Record the calls that your own program makes.

    Runs the command with the SDKs' base URLs pointing at a proxy on this machine, and exits with its
    status. With no command, prints those URLs and serves until Ctrl-C. Unless --live is given, the mock
    answers and the program gets placeholders for its model keys.
    """
    from playground.recording.file import name_for
    from playground.recording.proxy import Proxy, listen, serving, url_of
    from playground.recording.recorder import Recorder
    from playground.recording.routes import client_for, mock_routes, routes_for, variables_for

    rewrite = None
    if policy is not None or cache_control or cache_lifetime:
        from playground.api.rewriting import Rewriter
        from playground.memory import parse_policy

        chosen = None if policy is None else parse_policy(policy)
        rewrite = Rewriter(
            chosen, cache_control or bool(cache_lifetime), cache_lifetime, lambda said: recorder.tell(said)
        )

    with listen(port) as listener:
        url, status = url_of(listener), 0
        routes = routes_for(base_url or "", os.environ, url) if live else mock_routes()
        client, variables = client_for(live), variables_for(url, os.environ, live)
        note(f"Recording at {url}. {_who_answers(routes, live, bool(base_url))}")
        if command and Path(command[0]).stem == "codex" and "base_url" not in " ".join(command):
            warn(_CODEX)
        name = name or " ".join(filter(None, (name_for(command or ()), policy)))
        recorder, signals = Recorder(warn, save, name), list[int]()
        with (
            _on_signals(signals.append),  # No signal may end us while answered calls wait to be written.
            closing(recorder),
            serving(Proxy(routes, client, recorder, live, rewrite), listener),
        ):
            if command:
                status = _run(command, variables, signals)
            else:
                _serve(variables, signals)
    with suppress(OSError):  # The terminal may have closed.
        _sum_up(recorder)
        if rewrite and recorder.written[recorder.own]:
            _say_effect(recorder)
    raise typer.Exit(status)


record.context_settings = {"allow_interspersed_args": False}  # type: ignore[attr-defined]
"""A `--live` after the command is the command's, and must not spend money."""


def _who_answers(routes: "Mapping[str, Route]", live: bool, has_address: bool) -> str:
    if live:
        return f"Calls go on to {', '.join(dict.fromkeys(route.address for route in routes.values()))}."
    said = (
        "The mock answers, at no cost, and model keys in the environment are replaced with placeholders. "
        "A program with its own address and key can still be billed."
    )
    return f"{said} --base-url is used only with --live." if has_address else said


def _run(command: list[str], variables: Mapping[str, str], signals: list[int]) -> int:
    try:
        program = subprocess.Popen(command, env={**os.environ, **variables})
    except OSError as error:
        raise InputError(
            f"{command[0]} cannot be run: {error.strerror}. Give the command as you would type it, "
            "as in: playground record -- python bot.py"
        ) from None

    def pass_on(number: int) -> None:
        # A terminal sends its Ctrl-C to the program as well, and a second one may mean "quit".
        if signal.Signals(number).name not in _FROM_KEYBOARD or not (
            sys.stdin.isatty() or sys.stderr.isatty()
        ):
            program.send_signal(number)

    with _on_signals(pass_on):
        for number in signals:  # These came while it was starting.
            program.send_signal(number)
        status = program.wait()
    return status if status >= 0 else 128 - status


def _serve(variables: Mapping[str, str], signals: list[int]) -> None:
    note("Set these for your program. Ctrl-C stops recording.")
    for name, value in variables.items():
        say(f"export {name}={shlex.quote(value)}")
    while not signals:
        time.sleep(0.1)


@contextmanager
def _on_signals(handle: Callable[[int], None]) -> Iterator[None]:
    numbers = [number for number in signal.Signals if number.name in _STOPPING]
    # Under nohup a hang-up is ignored, and the program inherits that only if we leave it so.
    numbers = [each for each in numbers if each.name != "SIGHUP" or signal.getsignal(each) != signal.SIG_IGN]
    usual = [signal.signal(number, lambda number, _: handle(number)) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, usual, strict=True):
            signal.signal(number, handler)


def _say_effect(recorder: "Recorder") -> None:
    from playground.features.traces.against import effect_in

    if recorder.left:
        warn(f"Not rewritten: {recorder.left:,} of {counted(recorder.calls, 'call')}.")
    with suppress(InputError, ValueError):  # No request could be read, which has been said.
        note(effect_in(recorder.own))


def _sum_up(recorder: "Recorder") -> None:
    for path, count in recorder.unrecorded.items():
        warn(f"Passed on but not recorded, as we do not read that API: {counted(count, 'call')} to {path}.")
    if not (recorder.calls or recorder.unrecorded or recorder.has_told):
        warn(
            "No chat call came through the proxy. A program that sets a base URL of its own goes straight "
            "to that server: have it read OPENAI_BASE_URL, ANTHROPIC_BASE_URL or GOOGLE_GEMINI_BASE_URL. "
            "Codex takes the address only as its openai_base_url setting."
        )
    for file, written in recorder.written.items():
        if written < recorder.calls:
            warn(f"{file} lacks {recorder.calls - written:,} of {counted(recorder.calls, 'call')}.")
    file, written = max(recorder.written.items(), key=lambda each: each[1])
    if written:
        look = f"Open the Traces page, or run: playground trace {shlex.quote(str(file))}"
        note(f"Recorded {counted(written, 'call')}. {look}")
