"""`playground count`: the tokens of the next request, by source."""

from playground.cli.choices import Choices, next_request, with_choices
from playground.cli.options import JsonOption
from playground.cli.output import print_json, say
from playground.core.sources import TOOL_SOURCES, with_tools_together


@with_choices
def count(choices: Choices, as_json: JsonOption = False) -> None:
    """Count the tokens of the next request, by source."""
    upcoming = next_request(choices)
    context = upcoming.context
    by_tool = sorted(
        ((tool.name, upcoming.counter.tool(tool)) for tool in context.tools), key=lambda t: -t[1]
    )
    if as_json:
        print_json(
            {
                "input_tokens": context.tokens,
                "exact": context.exact,
                "lower_bound": context.lower_bound,
                "caveats": [caveat.text for caveat in context.caveats],
                "by_source": with_tools_together(context.by_source),
                "tools": {source.removeprefix("tool "): context.by_source[source] for source in TOOL_SOURCES},
                "by_tool": dict(by_tool),
                "window": context.window,
                "reply_reserve": context.reply_reserve,
                "model": str(upcoming.request.model),
            }
        )
        return
    say(f"{context.tokens:,} input tokens ({context.standing}) for {upcoming.request.model}")
    for source, tokens in context.by_source.items():
        if tokens:
            say(f"  {source:<18}{tokens:>10,}")
    for caveat in context.caveats:
        say(caveat.text)
    if by_tool:
        say("Each tool's definition:")
        for name, tokens in by_tool:
            say(f"  {tokens:>8,}  {name}")
    window = "unknown" if context.window is None else f"{context.window:,}"
    say(f"Window: {window}, with {context.reply_reserve:,} reserved for the reply")
