"""What surrounds every command: the top-level options, starting the app, and how a failure is reported."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from playground.cli.output import ERROR, say, warn
from playground.core.errors import PlaygroundError

_STREAMLIT_OPTION = re.compile(r"--[a-z]+\.[A-Za-z]")
_DEFAULTS = {
    "server.address": ("STREAMLIT_SERVER_ADDRESS", "127.0.0.1"),
    "server.showEmailPrompt": ("STREAMLIT_SERVER_SHOW_EMAIL_PROMPT", "false"),
    "browser.gatherUsageStats": ("STREAMLIT_BROWSER_GATHER_USAGE_STATS", "false"),
    "global.disableWidgetStateDuplicationWarning": (
        "STREAMLIT_GLOBAL_DISABLE_WIDGET_STATE_DUPLICATION_WARNING",
        "true",
    ),
}
"""Each holds unless its option or its environment variable is given."""


def split_streamlit_options(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Streamlit's `--section.name VALUE` options from before any command, and the other arguments."""
    theirs: list[str] = []
    ours: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        if _STREAMLIT_OPTION.match(argument):
            theirs.append(argument if "=" in argument else f"{argument}={next(rest, '')}")
        elif argument.startswith("-"):
            ours.append(argument)
        else:
            ours += [argument, *rest]
    return theirs, ours


def launch(options: list[str], shared: bool | None) -> None:
    from streamlit.web import cli

    if shared is not None:
        os.environ["PLAYGROUND_SHARED"] = "1" if shared else "0"
    given = {option.partition("=")[0] for option in options}
    defaults = [
        f"--{name}={value}"
        for name, (variable, value) in _DEFAULTS.items()
        if f"--{name}" not in given and not os.environ.get(variable)
    ]
    sys.argv = ["streamlit", "run", str(_app_script()), *defaults, *options]
    cli.main(prog_name="streamlit")


def _app_script() -> Path:
    """A wheel carries app.py inside the package; a checkout has it beside the package."""
    package = Path(__file__).resolve().parent.parent
    packaged = package / "_app" / "app.py"
    return packaged if packaged.is_file() else package.parent / "app.py"


class _Frame(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # Taken out first, or the 8502 of `--server.port 8502` would be read as a command's name.
        ctx.meta["streamlit"], ours = split_streamlit_options(args)
        return super().parse_args(ctx, ours)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except PlaygroundError as error:
            warn(str(error), label="Error")
            raise typer.Exit(ERROR) from None
        except MemoryError:
            warn("There is too little memory for this. Open fewer or smaller files at a time.", label="Error")
            raise typer.Exit(ERROR) from None


def _version() -> str:
    """A checkout that was never installed has no metadata, but has its pyproject.toml."""
    import tomllib
    from importlib import metadata

    try:
        return metadata.version("context-playground")
    except metadata.PackageNotFoundError:
        project = Path(__file__).resolve().parents[2] / "pyproject.toml"
        return str(tomllib.loads(project.read_text(encoding="utf-8"))["project"]["version"])


def _print_version(asked: bool) -> None:
    if asked:
        say(f"playground {_version()}")
        raise typer.Exit()


def _root(
    context: typer.Context,
    shared: Annotated[
        bool | None,
        typer.Option("--shared/--no-shared", help="Keep each visitor's conversations and keys apart."),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """See what a chat model was sent, what it cost, and what to send instead.

    With no command, opens the app on this machine only. Streamlit's own options, such as
    --server.port 8502, are passed on.
    """
    if context.invoked_subcommand is None:
        launch(context.meta["streamlit"], shared)
    elif context.meta["streamlit"] or shared is not None:
        context.fail("--shared and --server.* options open the app, so they take no command.")


def make_app(commands: Iterable[Callable[..., None]]) -> typer.Typer:
    app = typer.Typer(
        name="playground",
        cls=_Frame,
        add_completion=False,
        rich_markup_mode=None,
        # Typer's own tracebacks can print local variables, and those may hold a key.
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(invoke_without_command=True)(_root)
    for command in commands:
        app.command(context_settings=getattr(command, "context_settings", None))(command)
    return app
