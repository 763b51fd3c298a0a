"""A bug that loses history, and the run as it would be once that is mended."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from playground.analysis.assumptions import Assumptions
from playground.analysis.replay import FULL, Replay, Replayer
from playground.core.conversation import Conversation
from playground.features.traces.analysis import Analysis
from playground.features.traces.findings.history import dropped, latest_only, replies_not_appended
from playground.savings.changes import Change
from playground.transcripts import Imported


class Mending(NamedTuple):
    change: Change
    replays: list[Replay]
    is_certain: bool
    """Calls with no session id may be unrelated, and then nothing is lost."""


def mending(baseline: Sequence[Replay]) -> Mending | None:
    """Trimming and compaction are taken to be on purpose."""
    replayers = [each.replayer for each in baseline]
    calls = sorted((call for each in replayers for call in each.recorded), key=lambda each: each.call.at)
    for number, call in enumerate(calls, 1):
        call.number = number
    analysis = Analysis(Imported("", tuple(each.transcript for each in replayers)), calls, {})
    found = (each for rule in (latest_only, replies_not_appended, dropped) for each in rule(analysis))
    if not (bug := next((each for each in found if each.rule != "history-dropped"), None)):
        return None
    hit = {calls[number - 1].conversation for number in bug.calls}
    is_certain = bug.rule != "latest-only" or any(len(e.pauses) > 1 for e in replayers if e.number in hit)
    if not is_certain:  # The first call lost nothing, so the finding does not name it.
        hit.add(max((each.number for each in replayers if each.number < min(hit)), default=0))
    faulty = [each for each in replayers if each.number in hit]
    mended = [each.replay(FULL) for each in (faulty if is_certain else [_joined(faulty)])]
    change = Change("history", "Mend the bug that loses history.", bug.message, bug.why)
    return Mending(
        change, [*mended, *(each for each in baseline if each.replayer.number not in hit)], is_certain
    )


def _joined(parts: Sequence[Replayer]) -> Replayer:
    first, *rest = parts
    later = (message for each in rest for message in each.conversation if not message.is_instruction)
    whole = replace(first.transcript, conversation=Conversation((*first.conversation, *later)), calls=())
    return Replayer(whole, Assumptions(cache=first.was_marked), str(first.facts.model))
