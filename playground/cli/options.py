"""The arguments and options that several commands take, each spelled and explained once."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from playground.core.model import DEFAULT_MODEL
from playground.core.ranges import RANGES
from playground.core.settings import Settings


def _within(name: str) -> dict[str, Any]:
    return dict(zip(("min", "max"), RANGES[name], strict=True))


def _checked_address(address: str | None) -> str | None:
    """Refused here, since a live Call stores its address before it is sent, password and all."""
    Settings().with_address("compatible", address or "")
    return address


FileArgument = Annotated[
    Path, Argument(metavar="FILE", help="A transcript in any format that the app imports, or - for stdin.")
]
ConversationOption = Annotated[
    int | None,
    Option("--conversation", metavar="N", min=1, help="Which of the file's conversations, from 1."),
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON.")]
ModelOption = Annotated[
    str | None,
    Option("--model", metavar="PROVIDER:NAME", help=f"Default: a file's own, or else {DEFAULT_MODEL}."),
]
PolicyOption = Annotated[
    str | None,
    Option(
        "--policy", metavar="POLICY", help="What to send, such as window:20 or tokens:4000. Default: full."
    ),
]
LiveOption = Annotated[bool, Option("--live", help="Call the real model, not the mock. This spends money.")]
BaseUrlOption = Annotated[
    str | None,
    Option(
        "--base-url",
        metavar="URL",
        callback=_checked_address,
        help="The server's address, up to its version segment.",
    ),
]
ReplyLimitOption = Annotated[
    int | None, Option("--reply-limit", metavar="N", min=1, help="The most tokens in a reply. Default: 1024.")
]
TemperatureOption = Annotated[
    float | None,
    Option("--temperature", metavar="T", **_within("temperature"), help="Default: the provider's own."),
]
WindowOption = Annotated[
    int | None,
    Option("--window", metavar="N", min=1, help="A window in tokens, in place of the model's own."),
]
CacheControlOption = Annotated[
    bool | None, Option("--cache-control/--no-cache-control", help="Opt in to Anthropic's prompt cache.")
]
ToolOption = Annotated[
    list[str] | None, Option("--tool", metavar="NAME", help="Offer a built-in tool. Repeatable.")
]
MaxRoundsOption = Annotated[
    int | None,
    Option("--max-rounds", metavar="N", min=1, help="The most rounds of tool calls in a turn. Default: 5."),
]
DocumentsOption = Annotated[
    list[Path] | None, Option("--documents", metavar="PATH", help="A file or folder to search. Repeatable.")
]
GuardOption = Annotated[
    list[str] | None, Option("--guard", metavar="NAME[:ACTION]", help="Switch on a guard. Repeatable.")
]
