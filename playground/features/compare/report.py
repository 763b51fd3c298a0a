"""The report of a comparison: the advice, the policies side by side, and one conversation's requests."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from playground.analysis.colours import NEUTRAL, POLICY_COLOURS
from playground.analysis.report.report import Chart, Messages, Payload, Payloads, Report, Series, Table, money
from playground.core.billing import dollars
from playground.features.compare.advice import percent, recommend
from playground.features.compare.goal import Goal
from playground.features.compare.meter import Charge
from playground.features.compare.outcome import Outcome
from playground.features.compare.replay import Replay
from playground.features.compare.tables import call_rows
from playground.wire import encode

_LACKS = 20


def compare_report(
    tried: Sequence[Outcome],
    chosen: Sequence[Outcome],
    goal: Goal,
    notes: Sequence[str],
    per_day: int | None = None,
    place: int = 0,
) -> Report:
    """`tried` begins with the baseline, and `chosen` with the best. `place` is the conversation to show."""
    coloured = list(zip(chosen, POLICY_COLOURS, strict=False))
    best, scenarios = chosen[0], [replay.scenario for replay in chosen[0].replays]
    scenario, whose = scenarios[place], f" of conversation {scenarios[place].number}" * (len(scenarios) > 1)
    sizes = [
        Series(each.label, colour, [(row["call"], row["request_tokens"]) for row in rows])
        for each, colour in coloured
        if (rows := call_rows(each.parts[place]))
    ]
    lacks = [
        {
            "It used": lack.call.lacks[0].value[:200],
            "Conversation": str(lack.replay.scenario.number),
            "Call": str(lack.number),
            "From message": str(lack.call.lacks[0].source + 1),
        }
        for lack in best.lacks[:_LACKS]
    ]
    part = best.parts[place]
    replies = (charge for charge in part.charges[0] if charge.call.purpose == "reply")
    payloads = [_payload(number, charge, part.replays[0]) for number, charge in enumerate(replies, 1)]
    return Report(
        f"Memory policies: {scenario.title or 'one conversation'}"
        if len(scenarios) == 1
        else f"Memory policies: {len(scenarios):,} conversations",
        recommend(tried, goal, per_day),
        [f"Simulated on {', '.join(dict.fromkeys(str(each.facts.model) for each in scenarios))}.", *notes],
        [
            Table("Policies", list(map(_row, chosen)), "Cost and tokens are those of one conversation."),
            _frontier(tried, coloured, goal),
            Chart(f"Tokens in each request{whose}", sizes, "lines"),
            Table(f"What calls lack under {best.label}", lacks, f"Up to {_LACKS} are listed."),
            Messages(f"Messages{whose}", scenario.conversation, folded=True),
            Payloads(f"Requests{whose} under {best.label}", payloads, folded=True),
        ],
        (scenario.conversation, replace(scenario.setup, policy=str(best.policy))),
    )


def _row(outcome: Outcome) -> dict[str, str]:
    return {
        "Policy": outcome.label,
        "Cost": dollars(outcome.cost_each),
        "Calls intact": percent(outcome.calls_intact),
        "Recall": percent(outcome.recall.sent),
        "Tokens in": f"{outcome.usage.input // len(outcome.replays):,}",
        "Cached": percent(outcome.cached_share),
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


def _payload(number: int, charge: Charge, replay: Replay) -> Payload:
    about = f"{charge.usage.input:,} in ({charge.usage.cached:,} cached), cost {dollars(charge.cost)}"
    return Payload(f"Call {number:,}", about, partial(_body, replay, charge))


def _body(replay: Replay, charge: Charge) -> bytes:
    return encode(replay.scenario.request(replay.context(charge.call))).body
