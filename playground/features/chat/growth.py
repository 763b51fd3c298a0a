"""Where a conversation is heading: when it fills the window, and what a month of such conversations costs."""

from decimal import Decimal

from playground.core.billing import DAYS_IN_MONTH
from playground.engine import Preview

_GROWING = ("history", "new message", "tool calls", "tool results", "media", "reasoning")


def turn_when_full(preview: Preview) -> int | None:
    """The first turn that would not fit, if each adds as much as the average so far.

    None if it is full already, or under a policy that holds the request down.
    """
    context = preview.context
    if str(preview.policy) != "full" or context.window is None or context.overflow:
        return None
    turns = sum(message.role == "user" for message in context.conversation)
    grown = sum(tokens for source, tokens in context.by_source.items() if source in _GROWING)
    if not (turns and grown):
        return None
    free = context.window - context.reply_reserve - context.tokens
    return turns + free * turns // grown + 1


def a_month(cost: Decimal | None, per_day: int) -> Decimal | None:
    return None if cost is None else cost * per_day * DAYS_IN_MONTH
