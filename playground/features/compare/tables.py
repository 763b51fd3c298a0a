"""Outcomes as rows, under the names that JSON and CSV both use."""

from decimal import Decimal
from itertools import groupby
from typing import Any

from playground.core.billing import total_cost
from playground.features.compare.advice import monthly
from playground.features.compare.comparison import Outcome


def summary_row(outcome: Outcome, per_day: int) -> dict[str, Any]:
    usage, recall = outcome.usage, outcome.recall
    return {
        "policy": str(outcome.policy),
        "input_tokens": usage.input,
        "cached_tokens": usage.cached,
        "output_tokens": usage.output,
        "cost_usd": outcome.cost,
        "recall": recall.sent,
        "in_summary": recall.in_summary,
        "stale": recall.stale,
        "cost_per_month_usd": monthly(outcome, per_day),
        "calls": sum(map(len, outcome.charges)),
        "note_calls": len(outcome.notes),
        "note_cost_usd": outcome.notes_cost,
        "largest_request_tokens": outcome.largest,
        "first_overflow_turn": outcome.first_overflow,
    }


def turn_rows(outcome: Outcome) -> list[dict[str, Any]]:
    """For the first conversation: each turn's calls together, those that made Notes included."""
    rows: list[dict[str, Any]] = []
    running: Decimal | None = Decimal(0)
    for turn, group in groupby(outcome.charges[0], lambda charge: charge.call.cue.turn):
        charges = list(group)
        cost = total_cost(charge.cost for charge in charges)
        running = total_cost((running, cost))
        rows.append(
            {
                "policy": str(outcome.policy),
                "turn": turn,
                "request_tokens": charges[-1].usage.input,
                "input_tokens": sum(charge.usage.input for charge in charges),
                "cached_tokens": sum(charge.usage.cached for charge in charges),
                "output_tokens": sum(charge.usage.output for charge in charges),
                "cost_usd": cost,
                "running_cost_usd": running,
                "fits": all(charge.call.fits for charge in charges),
            }
        )
    return rows
