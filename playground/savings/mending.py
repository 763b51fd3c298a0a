"""A bug that loses history, and what the run would cost once it is mended."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from playground.analysis.assumptions import Assumptions
from playground.analysis.ledger import Ledger
from playground.analysis.replay import FULL, Replayer
from playground.core.billing import total_cost
from playground.core.conversation import Conversation
from playground.features.traces.analysis import Analysis
from playground.features.traces.findings.history import dropped, latest_only, replies_not_appended
from playground.savings.changes import Change
from playground.transcripts import Imported


def mending(replayers: Sequence[Replayer], cost: Decimal | None) -> Change | None:
    """Trimming and compaction are taken to be on purpose."""
    calls = sorted((call for each in replayers for call in each.recorded), key=lambda each: each.call.at)
    if not calls:
        return None
    for number, call in enumerate(calls, 1):
        call.number = number
    analysis = Analysis(Imported("", tuple(each.transcript for each in replayers)), calls, {})
    found = (each for rule in (latest_only, replies_not_appended, dropped) for each in rule(analysis))
    if not (bug := next((each for each in found if each.rule != "history-dropped"), None)):
        return None
    hit = {calls[number - 1].conversation for number in bug.calls}
    faulty = [each for each in replayers if each.number in hit]
    groups = [[each] for each in faulty]
    if bug.rule == "latest-only" and all(len(each.pauses) <= 1 for each in faulty):
        # With no session id, each call was read as a conversation of its own.
        first = max(
            (each for each in replayers if each.number < min(hit)), key=lambda e: e.number, default=None
        )
        groups = [[*filter(None, [first]), *faulty]]
    saving = None if cost is None else total_cost(map(_saving, groups))
    return Change("history", "Mend the bug that loses history.", bug.message, bug.why, saving=saving)


def _saving(parts: Sequence[Replayer]) -> Decimal | None:
    """Of sending all that was said in these, as one conversation."""
    first = parts[0]
    before = Ledger([call.call for each in parts for call in each.placed.values()])
    if len(parts) == 1:
        after = first.replay(FULL)
    else:
        later = (message for each in parts[1:] for message in each.conversation if not message.is_instruction)
        whole = replace(first.transcript, conversation=Conversation((*first.conversation, *later)), calls=())
        after = Replayer(whole, Assumptions(cache=first.was_marked), str(first.facts.model)).replay(FULL)
    mended = Ledger(after.calls).cost
    return None if before.cost is None or mended is None else before.cost - mended
