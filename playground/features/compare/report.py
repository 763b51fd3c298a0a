"""The report of a comparison: the advice, the policies side by side, and one conversation's requests."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from playground.analysis.colours import NEUTRAL, POLICY_COLOURS
from playground.analysis.replay import FULL, Replay
from playground.analysis.report.report import Chart, Messages, Payload, Payloads, Report, Series, Table, money
from playground.core.billing import dollars
from playground.features.compare.advice import percent
from playground.features.compare.goal import Goal
from playground.features.compare.outcome import Outcome
from playground.features.compare.tables import call_rows
from playground.wire import encode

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
