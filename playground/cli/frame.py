"""What surrounds every command: the top-level options, and how a failure is reported."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from playground.cli.launch import launch, split_streamlit_options
from playground.cli.output import ERROR, say, warn
from playground.core.errors import PlaygroundError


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
