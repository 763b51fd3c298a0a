"""Stage 4, retrieve: spend what is left on older turns, in the order that the preset ranks them.

A turn comes back whole, from its user message to the next. Each answer so stays with its question,
each tool result with its call, and the roles still alternate.
"""

from collections.abc import Iterator
from dataclasses import replace

from playground.core.context import Span
from playground.core.framing import frame
from playground.memory import joining
from playground.memory.layout import lay_out
from playground.memory.plan import Plan

PATIENCE = 30
"""After this many turns in a row that do not fit, the budget counts as full."""
_SHOWN_MISSES = 3


def retrieve(plan: Plan) -> None:
    rank, budget = plan.policy.preset.rank, plan.policy.budget
    if rank is None or budget is None or plan.cut <= plan.head or plan.spare <= 0:
        return
    if joining.quotes_older_turns(plan):
        plan.spare -= plan.given.counter.text(frame("earlier_messages", "") + joining.SEPARATOR)

    seen, failures = set[int](), 0
    for turn in rank(plan):
        if turn.start in seen:
            continue
        seen.add(turn.start)
        failures = 0 if _take(plan, turn) else failures + 1
        if failures and turn.score is not None and len(seen) <= _SHOWN_MISSES:
            plan.misses.append(turn)
        if failures == PATIENCE:
            break

    taken = {turn.start for turn in plan.picks}
    for turn in _newest_first(plan):
        if turn.start not in taken and not _take(plan, turn):
            break

    # Joined text is priced piece by piece, which can be a token or two out.
    while plan.picks and joining.blocks(plan) and lay_out(plan).tokens > budget:
        plan.picks.pop()


def _take(plan: Plan, turn: Span) -> bool:
    running = plan.running if turn.fate == "whole" else plan.ledger.loose
    tokens = running[turn.stop] - running[turn.start]
    if joining.quotes_older_turns(plan):
        turn = replace(turn, fate="retrieved", why=f"{turn.why}; quoted before the new message")
        if tokens <= 2 * plan.spare + 50:  # a quote is never that much shorter, so spare the counting
            tokens = sum(plan.given.counter.text(line + "\n") for line in joining.quotes(plan, turn))
    if tokens > plan.spare:
        return False
    plan.spare -= tokens
    plan.picks.append(turn)
    return True


def _newest_first(plan: Plan) -> Iterator[Span]:
    """What the ranking does not use goes to a longer recent stretch."""
    stop = plan.cut
    while stop > plan.head and plan.ledger.turns_before(stop):
        start, _ = plan.turn_at(stop - 1)
        yield Span(start, stop, "whole", "recent, and there was room")
        stop = start
