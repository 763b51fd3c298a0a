"""What a reader must know before trusting a comparison."""

from collections.abc import Iterable, Iterator, Sequence

from playground.analysis.placing import AS_RECORDED
from playground.analysis.replay import Replayer
from playground.features.compare.outcome import Outcome
from playground.features.compare.sweep import Sweep
from playground.memory import UNPAIRED
from playground.text.wording import counted
from playground.tools import schema_faults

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
    if kinds := dict.fromkeys(each.name for each in found.untried):
        said.append(f"To keep this quick, some sizes of these policies were not tried: {', '.join(kinds)}.")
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
