"""A conversation's Calls, added up turn by turn for the charts and the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING

from playground.core.call import Call
from playground.core.sources import with_tools_together

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, slots=True)
class Billed:
    """The Calls of one turn."""

    number: int
    calls: list[Call]
    cost: Decimal | None
    total: Decimal | None
    """Of this and the earlier turns that were real if it is, and mock if it is: the two never add up."""

    @property
    def reply(self) -> Call:
        """Its last reply call, which is its largest; or its last call, if it never got that far."""
        return next((call for call in reversed(self.calls) if call.purpose == "reply"), self.calls[-1])


def by_turn(calls: Sequence[Call]) -> list[Billed]:
    grouped: dict[str, list[Call]] = {}
    for call in calls:
        if call.outcome != "running":
            grouped.setdefault(call.turn_id or call.id, []).append(call)
    totals: dict[bool, Decimal | None] = {True: Decimal(0), False: Decimal(0)}
    turns = []
    for number, group in enumerate(grouped.values(), 1):
        cost: Decimal | None = Decimal(0)
        for call in group:
            cost = _add(cost, call.cost)
        live = group[0].live
        totals[live] = _add(totals[live], cost)
        turns.append(Billed(number, group, cost, totals[live]))
    return turns


def resent_share(calls: Sequence[Call]) -> float | None:
    """The part of all billed replies' input that the call before had already sent."""
    replies = [call for call in calls if call.purpose == "reply" and call.usage.input]
    sent = sum(call.estimate for call in replies)
    return sum(call.resent for call in replies) / sent if sent else None


def table(turns: Sequence[Billed]) -> "pd.DataFrame":
    """One row a turn. Tokens by source are our own count of its reply call; the rest covers all its calls."""
    import pandas as pd

    return pd.DataFrame([_row(turn) for turn in turns])


def _row(turn: Billed) -> dict[str, object]:
    reply = turn.reply
    return {
        "turn": turn.number,
        "model": str(reply.model),
        "answered by": "real model" if reply.live else "mock",
        "policy": reply.policy,
        "outcome": reply.outcome,
        "calls": len(turn.calls),
        **{str(source): tokens for source, tokens in with_tools_together(reply.by_source).items()},
        "count": "exact" if reply.exact else "estimated",
        "window": reply.window,
        "input": sum(call.usage.input for call in turn.calls),
        "cached": sum(call.usage.cached for call in turn.calls),
        "output": sum(call.usage.output for call in turn.calls),
        "usage": reply.standing,
        "resent": reply.resent,
        "resent share": round(reply.resent / reply.estimate, 4) if reply.estimate else None,
        "cost (USD)": _number(turn.cost),
        "running total (USD)": _number(turn.total),
        "total per 1,000 conversations (USD)": _number(turn.total and turn.total * 1000),
        "first token (s)": reply.first_token_seconds and round(reply.first_token_seconds, 3),
        "in all (s)": round(sum(call.seconds or 0 for call in turn.calls), 3),
    }


def _add(a: Decimal | None, b: Decimal | None) -> Decimal | None:
    return None if a is None or b is None else a + b


def _number(amount: Decimal | None) -> float | None:
    return None if amount is None else float(amount)
