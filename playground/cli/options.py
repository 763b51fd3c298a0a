"""The arguments and options that several commands take, each spelled and explained once."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from playground.core.model import DEFAULT_MODEL
from playground.core.ranges import range_of
from playground.core.request import CACHE_LIFETIMES, EFFORTS, Parameters
from playground.core.settings import Settings


def _within(name: str) -> dict[str, Any]:
    valid = range_of(Parameters, name)
    return {"min": valid.low, "max": valid.high}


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
LiveOption = Annotated[
    bool, Option("--live", help="Call the real model, not the mock. A hosted one costs money.")
]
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
    int | None,
    Option(
        "--reply-limit",
        metavar="N",
        min=1,
        help="The most tokens in a reply, reasoning included. Default: a request body's own, "
        "or else 1024 and room to reason.",
    ),
]
TemperatureOption = Annotated[
    float | None,
    Option("--temperature", metavar="T", **_within("temperature"), help="Default: the provider's own."),
]
TopPOption = Annotated[
    float | None, Option("--top-p", metavar="P", **_within("top_p"), help="Default: the provider's own.")
]
StopOption = Annotated[
    list[str] | None, Option("--stop", metavar="TEXT", help="End the reply at this text. Repeatable.")
]
SeedOption = Annotated[int | None, Option("--seed", metavar="N", help="A seed for sampling.")]
LogprobsOption = Annotated[
    int | None,
    Option(
        "--logprobs",
        metavar="N",
        **_within("logprobs"),
        help="Ask for the probability of each token of the reply, with N alternatives.",
    ),
]
EffortOption = Annotated[
    str | None, Option("--effort", metavar="LEVEL", help=f"How hard to reason: {', '.join(EFFORTS)}.")
]
ThinkingBudgetOption = Annotated[
    int | None, Option("--thinking-budget", metavar="N", min=0, help="Tokens of reasoning, or 0 for none.")
]
OutputSchemaOption = Annotated[
    str | None,
    Option("--output-schema", metavar="FILE|JSON", help="A JSON Schema that the reply must follow."),
]
ToolChoiceOption = Annotated[
    str | None, Option("--tool-choice", metavar="CHOICE", help="auto, none, required, or a tool's name.")
]
CacheLifetimeOption = Annotated[
    str | None,
    Option("--cache-lifetime", metavar="TIME", help=f"How long to cache: {', '.join(CACHE_LIFETIMES)}."),
]
ExtraOption = Annotated[
    str | None,
    Option("--extra", metavar="FILE|JSON", help="Other keys for the body, in the model's own protocol."),
]
WindowOption = Annotated[
    int | None,
    Option("--window", metavar="N", min=1, help="A window in tokens, in place of the model's own."),
]
CacheControlOption = Annotated[
    bool | None,
    Option(
        "--cache-control/--no-cache-control",
        help="Mark prompt cache breakpoints. Claude caches nothing without.",
    ),
]
ToolOption = Annotated[
    list[str] | None, Option("--tool", metavar="NAME", help="Offer a built-in tool. Repeatable.")
]
ToolsOption = Annotated[
    Path | None,
    Option("--tools", metavar="FILE", help="Offer the tools in a JSON list, or in an MCP tools/list result."),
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
AssumedCacheOption = Annotated[
    bool | None,
    Option(
        "--cache-control/--no-cache-control",
        help="Whether to simulate Claude's prompt cache. Default: on, unless the file shows it off.",
    ),
]
