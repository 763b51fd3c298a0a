"""What a reader must know before trusting a comparison."""

from collections.abc import Iterable, Iterator, Sequence

from playground.features.compare.outcome import Outcome
from playground.features.compare.scenario import Scenario
from playground.features.compare.sweep import Sweep
from playground.memory import UNPAIRED
from playground.text.wording import counted
from playground.tools import schema_faults
from playground.transcripts import Transcript

SENT_NOT_SOLVED = "This measures what was sent, not whether the task would still succeed."
SUGGESTED = "Suggested probes share words with their evidence, and so flatter retrieval."
MOCK_SUMMARIES = "Summaries and lists of facts are the mock's, not a real model's."


def cautions(found: Sweep, shown: Sequence[Outcome], suggested: bool) -> list[str]:
    """About the method."""
    said = [SUGGESTED] * suggested
    if any(outcome.notes for outcome in shown):
        said.append(MOCK_SUMMARIES)
    for scenario in (replay.scenario for replay in found.outcomes[0].replays):
        if scenario.window is None:
            said.append(f"The window of {scenario.facts.model} is unknown, so every request is taken to fit.")
    recordings = [each for replay in found.outcomes[0].replays if (each := replay.scenario.recording)]
    if any(each.facts and each.used_cache for each in recordings):
        said.append("Every policy is given the cache misses that the log had.")
    if aside := sum(len(each.aside) for each in recordings):
        said.append(f"Not replayed: {counted(aside, 'call')} outside the conversation, such as for a title.")
    if found.untried:
        said.append(f"Not tried, to keep this quick: {'; '.join(map(str, found.untried))}.")
    return list(dict.fromkeys(said))


def warnings(
    transcripts: Sequence[Transcript], scenarios: Sequence[Scenario], outcomes: Iterable[Outcome]
) -> list[str]:
    """About the requests: what no policy sends or counts, and what one of these policies fails to do."""
    said = [
        *_unpaired(scenarios),
        *(caveat.about_costs for each in scenarios for caveat in each.everything.caveats),
    ]
    if unused := dict.fromkeys(name for each in transcripts for name in each.unused):
        said.append(f"These parts of the file's request are not sent: {', '.join(unused)}.")
    said += schema_faults(dict.fromkeys(tool for each in transcripts for tool in each.tools))
    for outcome in outcomes:
        calls = [call for replay in outcome.replays for call in replay.replies]
        if over := sum(call.over_budget for call in calls):
            said.append(
                f"{outcome.label} goes over its budget in {over:,} of {counted(len(calls), 'request')}, "
                "since the system text, tools, pins, task and newest round are never cut."
            )
        if outcome.drops_task:
            said.append(f"{outcome.label} drops the task. Keep the opening turns with the option first=N.")
    return list(dict.fromkeys(said))


def _unpaired(scenarios: Sequence[Scenario]) -> Iterator[str]:
    """A call that ends the transcript is in no request, so it is not missed."""
    spans = [
        (scenario, span)
        for scenario in scenarios
        for span in scenario.everything.spans
        if span.why in UNPAIRED and not span.sent and scenario.cues and span.start < scenario.cues[-1].length
    ]
    if spans:
        scenario, first = spans[0]
        place = f" of conversation {scenario.number}" * (len(scenarios) > 1)
        more = sum(span.stop - span.start for _, span in spans) - 1
        others = f" Nor are {more:,} more tool calls and results without a partner." * bool(more)
        yield f"Message {first.start + 1}{place} is not sent: {first.why}.{others}"
