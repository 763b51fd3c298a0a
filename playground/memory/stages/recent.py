"""Stage 2, keep recent: find the cut, after which every message is sent.

Moving the cut changes the start of the request, and so empties the provider's prompt cache. With a
step, the amount dropped is rounded up to a multiple of it. The cut then stays where it is for many
turns, and needs no memory of earlier requests to do so.
"""

from bisect import bisect_left

from playground.memory.masking import with_masks
from playground.memory.plan import Plan
from playground.memory.stages.summarise import summary_size
from playground.memory.stand_ins import Mix

BATCH_SHARE = 0.25
"""With a summary or `agent`, and no step, how much of a budget goes at a time."""
SHORT_TURN = 3
"""Rounds. An earlier turn with no more than this stays or goes whole."""


def keep_recent(plan: Plan) -> None:
    policy = plan.policy
    if policy.budget is not None:
        _keep_within_budget(plan, policy.budget)
        return
    plan.mix = with_masks(plan)
    plan.summary_room = summary_size(policy)
    _keep_opening(plan)
    if policy.size is not None:
        room = policy.size - plan.tail_messages
        step = policy.step or (policy.size // 2 if policy.summarises else 0)
        _cut(plan, plan.totals.spoken, room, room, step)
    else:
        plan.cut = plan.head if policy.preset.recent_share else plan.tail


def _keep_within_budget(plan: Plan, budget: int) -> None:
    policy, tail = plan.policy, plan.tail
    if policy.preset.clears or plan.dropped_by(tail, plan.mix) > plan.spare:
        plan.mix = with_masks(plan)
    if plan.dropped_by(tail, plan.mix) > plan.spare:
        plan.summary_room = max(0, min(summary_size(policy), plan.spare))
        plan.spare -= plan.summary_room
        _keep_opening(plan)
        step = policy.step or (int(budget * BATCH_SHARE) if policy.summarises or policy.preset.clears else 0)
        share = int(budget * policy.preset.recent_share) + step - plan.tail_tokens
        _cut(plan, plan.mix, min(share, plan.spare), plan.spare, step)
    plan.spare -= plan.dropped_by(tail, plan.mix) - plan.dropped_by(plan.cut, plan.mix)


def _keep_opening(plan: Plan) -> None:
    """As many of the `first` turns as fit."""
    if not plan.policy.first:
        return
    turns, older = plan.totals.turns, plan.totals.turns_before(plan.turn_start)
    for number in range(1, min(plan.policy.first, older) + 1):
        stop = turns[number] if number < older else plan.turn_start
        if plan.mix[stop] > plan.spare:
            break
        plan.head = stop
    plan.spare -= plan.mix[plan.head]


def _cut(plan: Plan, running: Mix | list[int], wanted: int, most: int, step: int) -> None:
    """Leaves about `wanted` before the tail, and up to `most` for the current turn and the one before."""
    totals, start, ranks = plan.totals, plan.turn_start, plan.policy.preset.rank is not None
    turns, first, older = totals.turns, totals.turns_before(plan.head), totals.turns_before(start)
    everything = plan.dropped_by(plan.tail, running)
    this_turn = everything - running[start]

    def round_after_dropping(amount: int, turn: int, stop: int) -> int:
        low, high = totals.rounds_before(turn), totals.rounds_before(stop)
        number = bisect_left(totals.rounds, amount, low, high, key=lambda at: plan.dropped_by(at, running))
        return totals.rounds[number] if number < high else stop

    def cut_after_dropping(amount: int) -> int:
        if this_turn > most:
            return round_after_dropping(amount, start, plan.tail)
        number = bisect_left(turns, amount, first, older, key=running.__getitem__)
        cut = turns[number] if number < older else start
        if number > first and not ranks:
            before = turns[number - 1]
            rounds = totals.rounds_before(cut) - totals.rounds_before(before)
            if rounds > SHORT_TURN and running[cut] - running[before] > most - this_turn:
                return round_after_dropping(amount, before, cut)
        return cut

    excess = everything - (most if this_turn > most else wanted)
    if step and excess > 0:
        excess += -excess % step
    plan.cut = cut_after_dropping(excess) if most >= 0 else plan.tail
    plan.furthest_cut = cut_after_dropping(excess + step) if step and most >= 0 else plan.cut
    # "Tell me more" means nothing without the previous exchange, so it outranks steps and shares.
    room = (most - this_turn) // (2 if ranks else 1)
    if plan.cut == start and first < older and running[start] - running[turns[older - 1]] <= room:
        plan.cut = turns[older - 1]
