"""`playground count`: the tokens of the next request, by source."""

from playground.cli.choices import Choices, next_request, with_choices
from playground.cli.options import JsonOption
from playground.cli.output import print_json, say


@with_choices
def count(choices: Choices, as_json: JsonOption = False) -> None:
    """Count the tokens of the next request, by source."""
    upcoming = next_request(choices)
    context = upcoming.context
    if as_json:
        print_json(
            {
                "input_tokens": context.tokens,
                "exact": context.exact,
                "by_source": dict(context.by_source),
                "window": context.window,
                "reply_reserve": context.reply_reserve,
                "model": str(upcoming.request.model),
            }
        )
        return
    standing = "exact" if context.exact else "estimated"
    say(f"{context.tokens:,} input tokens ({standing}) for {upcoming.request.model}")
    for source, tokens in context.by_source.items():
        if tokens:
            say(f"  {source:<12}{tokens:>10,}")
    window = "unknown" if context.window is None else f"{context.window:,}"
    say(f"Window: {window}, with {context.reply_reserve:,} reserved for the reply")
