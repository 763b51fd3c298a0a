"""A conversation's growth: its Ledger turn by turn, when it fills the window, and what a month costs."""

from decimal import Decimal
from typing import TYPE_CHECKING

from playground.analysis.ledger import Ledger
from playground.core.billing import DAYS_IN_MONTH
from playground.core.sources import with_tools_together
from playground.engine import Preview

if TYPE_CHECKING:
    import pandas as pd


def table(ledger: Ledger) -> "pd.DataFrame":
    """Tokens by source are our own count of a turn's reply call. The rest covers all its calls."""
    import pandas as pd

    turns = enumerate(zip(ledger.turns, ledger.running_costs, strict=True), 1)
    return pd.DataFrame([_row(number, turn, total) for number, (turn, total) in turns])


def _row(number: int, turn: Ledger, total: Decimal | None) -> dict[str, object]:
    reply = turn.reply
    return {
        "turn": number,
        "model": str(reply.model),
        "answered by": "real model" if reply.live else "mock",
        "policy": reply.policy,
        "outcome": reply.outcome,
        "calls": len(turn.calls),
        **{str(source): tokens for source, tokens in with_tools_together(reply.by_source).items()},
        "count": "exact" if reply.exact else "estimated",
        "window": reply.window,
        "input": turn.usage.input,
        "cached": turn.usage.cached,
        "output": turn.usage.output,
        "usage": reply.standing,
        "resent": reply.resent,
        "resent share": round(reply.resent / reply.estimate, 4) if reply.estimate else None,
        "cost (USD)": _number(turn.cost),
        "running total (USD)": _number(total),
        "total per 1,000 conversations (USD)": _number(total and total * 1000),
        "first token (s)": reply.first_token_seconds and round(reply.first_token_seconds, 3),
        "in all (s)": round(sum(call.seconds or 0 for call in turn.calls), 3),
    }


def _number(amount: Decimal | None) -> float | None:
    return None if amount is None else float(amount)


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
