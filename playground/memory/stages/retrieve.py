"""Stage 4, retrieve: spend what is left on older turns, in the order that the preset ranks them.

A turn comes back whole, from its user message to the next. Each answer so stays with its question,
each tool result with its call, and the roles still alternate.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace

from playground.core.context import Span
from playground.memory import joining
from playground.memory.catalogue import catalogue_of
from playground.memory.layout import lay_out
from playground.memory.plan import Plan
from playground.memory.relevance import most_recently_used, most_relevant
from playground.text.framing import frame
from playground.text.search import terms

RANKINGS = {"relevance": most_relevant, "recency": most_recently_used}
MOST_MISSES = 30
"""After this many turns in a row that do not fit, the budget counts as full."""
_SHOWN_MISSES = 3
MOST_CORRECTIONS, _LOOK_BACK = 3, 50


def retrieve(plan: Plan) -> None:
    rank, budget = plan.policy.preset.rank, plan.policy.budget
    if rank is None or budget is None or plan.cut <= plan.head or plan.spare <= 0:
        return
    if plan.opener(plan.cut) is not None or plan.cut > plan.turn_start:
        return  # The latest rounds of a long turn have taken the room.
    if joining.quotes_older_turns(plan):
        plan.spare -= plan.inputs.counter.text(frame("earlier_messages", "") + joining.SEPARATOR)

    seen, failures = set[int](), 0
    for turn in _with_corrections(plan, RANKINGS[rank](plan)):
        if turn.start in seen:
            continue
        seen.add(turn.start)
        failures = 0 if _take(plan, turn) else failures + 1
        if failures and turn.score is not None and len(seen) <= _SHOWN_MISSES:
            plan.misses.append(turn)
        if failures == MOST_MISSES:
            break

    taken = {turn.start for turn in plan.picks}
    for turn in _newest_first(plan):
        if turn.start not in taken and not _take(plan, turn):
            break

    # Joined text is priced piece by piece, which can be a token or two out.
    while plan.picks and joining.blocks(plan) and lay_out(plan).tokens > budget:
        plan.picks.pop()


def _with_corrections(plan: Plan, ranked: Iterable[Span]) -> Iterator[Span]:
    """Follows a turn with later ones that may correct it, since "make that Friday" matches no question.

    Those that come right after it or share its words go first, then the latest.
    """
    catalogue, offered = catalogue_of(plan), set[int]()
    known = bisect_left(catalogue.corrections, plan.cut, key=lambda correction: correction[0])
    corrections, left = catalogue.corrections[max(0, known - _LOOK_BACK) : known], MOST_CORRECTIONS
    for turn in ranked:
        offered.add(turn.start)
        yield turn
        later = [each for each in corrections if left and each[0] >= turn.stop and each[0] not in offered]
        if later and plan.picks and plan.picks[-1].start == turn.start:
            words = frozenset(terms(catalogue.said[turn.start][:2000]))
            later.sort(key=lambda each: (each[0] == turn.stop or not words.isdisjoint(each[1]), each[0]))
            for at, _ in reversed(later[-left:]):
                offered.add(at)
                left -= 1
                yield Span(*plan.turn_at(at), turn.fate, f"may correct message {turn.start + 1}")


def _take(plan: Plan, turn: Span) -> bool:
    running = plan.mix if turn.fate == "whole" else plan.unmasked
    tokens = running[turn.stop] - running[turn.start]
    if joining.quotes_older_turns(plan):
        turn = replace(turn, fate="retrieved", why=f"{turn.why}; quoted before the new message")
        if tokens <= 2 * plan.spare + 50:  # a quote is never that much shorter, so spare the counting
            tokens = sum(plan.inputs.counter.text(line + "\n") for line in joining.quotes(plan, turn))
    if tokens > plan.spare:
        return False
    plan.spare -= tokens
    plan.picks.append(turn)
    return True


def _newest_first(plan: Plan) -> Iterator[Span]:
    """What the ranking does not use goes to a longer recent stretch."""
    stop = plan.cut
    while stop > plan.head and plan.totals.turns_before(stop):
        start, _ = plan.turn_at(stop - 1)
        yield Span(start, stop, "whole", "recent, and there was room")
        stop = start
