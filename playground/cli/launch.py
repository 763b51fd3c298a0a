"""`playground` with no command: starts Streamlit on the app."""

import os
import re
import sys
from pathlib import Path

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
