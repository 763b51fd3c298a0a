"""Outcomes as rows, under the names that JSON and CSV both use."""

from decimal import Decimal
from itertools import takewhile
from typing import Any

from playground.analysis.ledger import Ledger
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
        "refetch_usd": None if outcome.cost is None else outcome.refetches.cost,
        "recall": recall.sent,
        "calls_intact": outcome.calls_intact,
        "in_summary": recall.in_summary,
        "stale": recall.stale,
        "cost_per_month_usd": monthly(outcome, per_day),
        "calls": len(outcome.ledger.calls),
        "calls_with_needs": outcome.calls_with_needs,
        "calls_lacking": len(outcome.lacks),
        "drops_task": outcome.drops_task,
        "note_calls": len(outcome.notes.calls),
        "note_cost_usd": None if outcome.cost is None else outcome.notes.cost,
        "largest_request_tokens": outcome.largest,
        "first_overflow_turn": outcome.first_overflow,
    }


def worst_rows(outcome: Outcome) -> list[dict[str, Any]]:
    """The conversations that fare worst, each with the first thing that a call of its lacked."""
    return [
        {
            "conversation": part.replays[0].replayer.number,
            "title": part.replays[0].replayer.title,
            "recall": part.recall.sent,
            "calls_intact": part.calls_intact,
            "first_lack": next(
                (
                    {"call": lack.number, "value": need.value, "message": need.source + 1}
                    for lack in part.lacks
                    for need in lack.needs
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
    replay = outcome.replays[0]
    calls, overflows = iter(replay.calls), set(replay.overflows)
    for position, reply in replay.replies.items():
        ledger = Ledger([*takewhile(lambda call: call.purpose != "reply", calls), reply])
        running = total_cost((running, ledger.cost))
        rows.append(
            {
                "policy": outcome.label,
                "call": len(rows) + 1,
                "turn": replay.replayer.turn_at(position),
                "request_tokens": reply.usage.input,
                "input_tokens": ledger.usage.input,
                "cached_tokens": ledger.usage.cached,
                "output_tokens": ledger.usage.output,
                "cost_usd": ledger.cost,
                "running_cost_usd": running,
                "fits": position not in overflows,
                "needs_lacking": len(replay.lacks.get(position, ())),
            }
        )
    return rows
