"""Outcomes as rows, under the names that JSON and CSV both use."""

from decimal import Decimal
from itertools import groupby
from typing import Any

from playground.core.billing import total_cost
from playground.features.compare.advice import monthly
from playground.features.compare.outcome import Outcome


def summary_row(outcome: Outcome, per_day: int | None) -> dict[str, Any]:
    usage, recall = outcome.usage, outcome.recall
    return {
        "policy": outcome.label,
        "input_tokens": usage.input,
        "cached_tokens": usage.cached,
        "output_tokens": usage.output,
        "cost_usd": outcome.cost,
        "recall": recall.sent,
        "calls_intact": outcome.calls_intact,
        "in_summary": recall.in_summary,
        "stale": recall.stale,
        "cost_per_month_usd": monthly(outcome, per_day),
        "calls": sum(map(len, outcome.charges)),
        "calls_with_needs": outcome.calls_with_needs,
        "calls_lacking": len(outcome.lacks),
        "drops_task": outcome.drops_task,
        "note_calls": len(outcome.notes),
        "note_cost_usd": outcome.notes_cost,
        "largest_request_tokens": outcome.largest,
        "first_overflow_turn": outcome.first_overflow,
    }


def worst_rows(outcome: Outcome) -> list[dict[str, Any]]:
    """The conversations that fare worst, each with the first thing that a call of its lacked."""
    return [
        {
            "conversation": part.replays[0].scenario.number,
            "title": part.replays[0].scenario.title,
            "recall": part.recall.sent,
            "calls_intact": part.calls_intact,
            "first_lack": next(
                (
                    {"call": lack.number, "value": need.value, "message": need.source + 1}
                    for lack in part.lacks
                    for need in lack.call.lacks
                ),
                None,
            ),
        }
        for part in outcome.worst()
    ]


def call_rows(outcome: Outcome) -> list[dict[str, Any]]:
    """For the first conversation: each call for a reply, together with those that made its Notes."""
    rows: list[dict[str, Any]] = []
    running: Decimal | None = Decimal(0)
    for _, group in groupby(outcome.charges[0], lambda charge: charge.call.cue.length):
        charges = list(group)
        cost = total_cost(charge.cost for charge in charges)
        running = total_cost((running, cost))
        rows.append(
            {
                "policy": outcome.label,
                "call": len(rows) + 1,
                "turn": charges[-1].call.cue.turn,
                "request_tokens": charges[-1].usage.input,
                "input_tokens": sum(charge.usage.input for charge in charges),
                "cached_tokens": sum(charge.usage.cached for charge in charges),
                "output_tokens": sum(charge.usage.output for charge in charges),
                "cost_usd": cost,
                "running_cost_usd": running,
                "fits": all(charge.call.fits for charge in charges),
                "needs_lacking": len(charges[-1].call.lacks),
            }
        )
    return rows
