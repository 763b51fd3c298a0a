"""What a policy keeps and loses, and what to know before trusting that. The baseline always comes first."""

import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from playground.analysis.placing import AS_RECORDED
from playground.analysis.replay import Replayer
from playground.core.billing import DAYS_IN_MONTH, dollars
from playground.features.compare.goal import Goal
from playground.features.compare.outcome import Outcome
from playground.features.compare.sweep import Sweep
from playground.memory import UNPAIRED
from playground.text.wording import counted
from playground.tools import schema_faults

_WRITE_PROBES = "Write probes to say which facts must be kept."


def percent(share: float | None) -> str:
    """Rounded down, so that a near miss never reads as the goal."""
    return "–" if share is None else f"{math.floor(share * 100 + 1e-9)}%"


def monthly(outcome: Outcome, per_day: int | None) -> Decimal | None:
    if outcome.cost_each is None or per_day is None:
        return None
    return outcome.cost_each * per_day * DAYS_IN_MONTH


def worth_showing(outcomes: Sequence[Outcome], goal: Goal) -> list[Outcome]:
    """The best on its own, the cheapest that loses nothing, and the baseline."""
    named = (goal.best(outcomes), goal.lossless.best(outcomes), outcomes[0])
    return list(dict.fromkeys(filter(None, named)))


def losses_in(part: Outcome) -> str:
    """Of one conversation, such as "2 of 9 calls lacked something, 1 of 8 facts lost"."""
    calls, facts = len(part.lacks), part.facts_lost
    said = [f"{calls:,} of {counted(part.calls_with_needs, 'call')} lacked something"] if calls else []
    return ", ".join(
        said + ([f"{facts:,} of {counted(len(part.recall.states), 'fact')} lost"] if facts else [])
    )


def what_it_keeps(outcome: Outcome, goal: Goal) -> str:
    said = []
    if outcome.recall.states:
        noted = goal.count_summaries and outcome.recall.in_summary
        aside = f" ({percent(noted)} only in a summary)" if noted else ""
        said.append(f"It keeps {percent(goal.kept(outcome.recall))} of the probes' facts{aside}.")
    if checked := outcome.calls_with_needs:
        said.append(
            f"{checked - len(outcome.lacks):,} of {counted(checked, 'call')} checked still get all that "
            "they used."
        )
    if outcome.lacks and outcome.cost is not None:
        said.append(f"The saving allows {dollars(outcome.refetches.cost)} for fetching the rest again.")
    return " ".join(said)


def why_it_fails(baseline: Outcome, goal: Goal) -> str:
    """Empty if it may stand."""
    if baseline.first_overflow is not None:
        return f"What you have overflows the window at turn {baseline.first_overflow:,}."
    if not goal.lets_stand(baseline):
        return f"What you have keeps only {percent(goal.kept(baseline.recall))} of the probes' facts."
    return ""


def about_other_policies(outcomes: Sequence[Outcome], goal: Goal, advised: Outcome | None) -> list[str]:
    """Why no policy is advised, or no cheaper one."""
    baseline = outcomes[0]
    if not any(each.can_be_judged for each in outcomes):
        calls = counted(sum(len(replay.replies) for replay in baseline.replays), "call")
        some = f"only {baseline.calls_with_needs:,} of {calls}" if baseline.calls_with_needs else "no call"
        checked = f"{some} can be checked for what a policy would lose"
        return [f"No memory policy is advised, because {checked}. {_WRITE_PROBES}"]
    most = (advised.expense if advised else baseline.bill) * Decimal("0.9")
    cheaper = sorted((each for each in outcomes[1:] if each.expense < most), key=lambda each: each.expense)
    said = [] if advised else [_none_qualifies(outcomes, goal)]
    if not all(each.can_be_judged for each in cheaper):
        said = [
            "Policies that drop messages are not advised, because too few calls reach back to show what "
            f"they would lose. {_WRITE_PROBES}"
        ]
    near = (e for e in cheaper if e.can_be_judged and not goal.keeps_enough(e) and goal.eased.is_met(e))
    if miss := next(near, None):
        saving = percent(float(1 - miss.expense / baseline.bill))
        said.append(
            f"{miss.label} would save {saving}, but keeps {percent(goal.score(miss))}, just under your goal."
        )
    return said


def _none_qualifies(outcomes: Sequence[Outcome], goal: Goal) -> str:
    baseline = outcomes[0]
    facts = [f"{goal.share * 100:g}% of the facts"] if baseline.recall.states else []
    intact = [f"{goal.share_of_calls * 100:g}% of the calls intact"] if baseline.calls_with_needs else []
    wanted = " and ".join(facts + intact)
    if goal.lets_stand(baseline):
        return f"No memory policy that was tried saves money and keeps {wanted}."
    frontier = goal.frontier(outcomes)
    nearest = f"The nearest is {frontier[-1].label}." if frontier else "Every one overflows it."
    return f"No policy that was tried keeps {wanted} and fits the window. {nearest}"


SENT_NOT_SOLVED = "This measures what was sent, not whether the task would still succeed."
SUGGESTED = "Suggested probes share words with their evidence, and so make retrieval look better than it is."
MOCK_SUMMARIES = "Summaries and lists of facts are the mock's, not a real model's."

_NOTICES_SHOWN = 4


def cautions(found: Sweep, shown: Sequence[Outcome], suggested: bool) -> list[str]:
    """About the method."""
    baseline = found.outcomes[0]
    replayers = [replay.replayer for replay in baseline.replays]
    said = [str(notice) for notice in baseline.ledger.notices[:_NOTICES_SHOWN]]
    if suggested:
        said.append(SUGGESTED)
    if any(outcome.notes.calls for outcome in shown):
        said.append(MOCK_SUMMARIES)
    for replayer in replayers:
        if replayer.window is None:
            said.append(f"The window of {replayer.facts.model} is unknown, so every request is taken to fit.")
    if baseline.label == AS_RECORDED and baseline.usage.cached and baseline.ledger.standing != "estimated":
        said.append("Cache misses in the log are applied to every policy.")
    if aside := sum(len(each.aside) for each in replayers):
        said.append(
            f"Every row includes {counted(aside, 'call')} outside the conversation, such as one that failed "
            "or made a title."
        )
    if kinds := dict.fromkeys(each.preset.label for each in found.untried):
        said.append(
            f"To keep this quick, not every size of {' and '.join(f'“{each}”' for each in kinds)} was tried."
        )
    return list(dict.fromkeys(said))


def warnings(replayers: Sequence[Replayer], outcomes: Iterable[Outcome]) -> list[str]:
    """About the requests: what no policy sends or counts, and what one of these policies fails to do."""
    transcripts = [each.transcript for each in replayers]
    said = [
        *_unpaired(replayers),
        *(caveat.about_costs for each in replayers for caveat in each.everything.caveats),
    ]
    if unused := dict.fromkeys(name for each in transcripts for name in each.unused):
        said.append(f"These parts of the file's request are not sent: {', '.join(unused)}.")
    said += schema_faults(dict.fromkeys(tool for each in transcripts for tool in each.tools))
    for outcome in outcomes:
        calls = sum(len(replay.replies) for replay in outcome.replays)
        if over := sum(replay.over_budget for replay in outcome.replays):
            said.append(
                f"{outcome.label} goes over its budget in {over:,} of {counted(calls, 'request')}, "
                "since the system text, tools, pins, task and newest round are never cut."
            )
        if outcome.drops_task:
            said.append(f"{outcome.label} drops the task. Keep the opening turns with the option first=N.")
    return list(dict.fromkeys(said))


def _unpaired(replayers: Sequence[Replayer]) -> Iterator[str]:
    """A call that ends the transcript is in no request, so it is not missed."""
    spans = [
        (replayer, span)
        for replayer in replayers
        for span in replayer.everything.spans
        if span.why in UNPAIRED and not span.sent and span.start < max(replayer.pauses, default=0)
    ]
    if spans:
        replayer, first = spans[0]
        place = f" of conversation {replayer.number}" if len(replayers) > 1 else ""
        more = sum(span.stop - span.start for _, span in spans) - 1
        others = f" Nor are {more:,} more tool calls and results without a partner." if more else ""
        yield f"Message {first.start + 1}{place} is not sent: {first.why}.{others}"
