"""A comparison to take away: its rows under the names that JSON and CSV use, and its report."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import takewhile
from typing import Any

from playground.analysis.ledger import Ledger
from playground.analysis.replay import FULL, Replay
from playground.analysis.report.report import Chart, Messages, Payload, Payloads, Report, Series, Table, money
from playground.core.billing import dollars, total_cost
from playground.core.sources import NEUTRAL, POLICY_COLOURS
from playground.features.compare.advice import monthly, percent
from playground.features.compare.goal import Goal
from playground.features.compare.outcome import Outcome
from playground.wire import encode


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


_LACKS = 20


def compare_report(
    tried: Sequence[Outcome],
    chosen: Sequence[Outcome],
    goal: Goal,
    headline: str,
    plan: Sequence[dict[str, str]],
    notes: Sequence[str],
    place: int = 0,
) -> Report:
    """`tried` begins with the baseline, and `chosen` with the best. `place` is the conversation to show."""
    coloured = list(zip(chosen, POLICY_COLOURS, strict=False))
    best, replayers = chosen[0], [replay.replayer for replay in chosen[0].replays]
    replayer, whose = (
        replayers[place],
        f" of conversation {replayers[place].number}" if len(replayers) > 1 else "",
    )
    sizes = [
        Series(each.label, colour, [(row["call"], row["request_tokens"]) for row in rows])
        for each, colour in coloured
        if (rows := call_rows(each.parts[place]))
    ]
    lacks = [
        {
            "It used": lack.needs[0].value[:200],
            "Conversation": str(lack.replay.replayer.number),
            "Call": str(lack.number),
            "From message": str(lack.needs[0].source + 1),
        }
        for lack in best.lacks[:_LACKS]
    ]
    replay = best.replays[place]
    payloads = [
        Payload(f"Call {number:,}", call, partial(body_of, replay, position))
        for number, (position, call) in enumerate(replay.replies.items(), 1)
    ]
    return Report(
        f"Memory policies: {replayer.title or 'one conversation'}"
        if len(replayers) == 1
        else f"Memory policies: {len(replayers):,} conversations",
        headline,
        [f"Simulated on {', '.join(dict.fromkeys(str(each.facts.model) for each in replayers))}.", *notes],
        [
            Table("The plan", list(plan)),
            Table("Policies", list(map(_row, chosen)), "Cost and tokens are those of one conversation."),
            _frontier(tried, coloured, goal),
            Chart(f"Tokens in each request{whose}", sizes, "lines"),
            Table(f"What calls lack under {best.label}", lacks, f"Up to {_LACKS} are listed."),
            Messages(f"Messages{whose}", replayer.conversation, folded=True),
            Payloads(f"Requests{whose} under {best.label}", payloads, folded=True),
        ],
        (replayer.conversation, replace(replayer.setup, policy=str(best.policy or FULL))),
    )


def _row(outcome: Outcome) -> dict[str, str]:
    return {
        "Policy": f"{outcome.in_words} ({outcome.label})" if outcome.policy else outcome.label,
        "Cost": dollars(outcome.cost_each),
        "Calls intact": percent(outcome.calls_intact),
        "Recall": percent(outcome.recall.sent),
        "Tokens in": f"{outcome.usage.input // len(outcome.replays):,}",
        "Cached": f"{outcome.cached_share:.0%}",
        "Overflows": f"turn {outcome.first_overflow:,}" if outcome.first_overflow else "no",
    }


def _frontier(tried: Sequence[Outcome], coloured: Sequence[tuple[Outcome, str]], goal: Goal) -> Chart:
    def points(outcomes: Sequence[Outcome]) -> list[tuple[float, float]]:
        pairs = ((each.cost_each, goal.score(each)) for each in outcomes)
        return [(float(cost), kept) for cost, kept in pairs if cost is not None and kept is not None]

    series = [Series("every policy tried", NEUTRAL, points(tried))]
    series += (Series(each.label, colour, points([each])) for each, colour in coloured)
    drawn = [each for each in series if each.points]
    return Chart("Share kept against cost", drawn, "dots", "Cost of a conversation", money, "{:.0%}".format)


def body_of(replay: Replay, position: int) -> bytes:
    return encode(replay.replayer.request(replay.context(position))).body
