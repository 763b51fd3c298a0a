"""Stage 2, keep recent: find the cut, after which every turn is sent as it is.

Moving the cut changes the start of the request, and so empties the provider's prompt cache. With a
step, the amount dropped is rounded up to a multiple of it. The cut then stays where it is for many
turns, and needs no memory of earlier requests to do so.
"""

from bisect import bisect_left

from playground.memory.plan import Plan
from playground.memory.stages.summarise import summary_size

BATCH_SHARE = 0.25
"""With a summary and no step, how much of a budget is summarised at a time."""


def keep_recent(plan: Plan) -> None:
    policy = plan.policy
    if policy.budget is not None:
        _keep_within_budget(plan, policy.budget)
        return
    plan.masking = policy.mask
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
    plan.masking = policy.mask and plan.totals.loose[tail] > plan.spare
    running = plan.running
    if running[tail] > plan.spare:
        plan.summary_room = max(0, min(summary_size(policy), plan.spare))
        plan.spare -= plan.summary_room
        _keep_opening(plan)
        step = policy.step or (int(budget * BATCH_SHARE) if policy.summarises else 0)
        share = int(budget * policy.preset.recent_share) + step - plan.tail_tokens
        _cut(
            plan, running, min(share, plan.spare), plan.spare // 2 if policy.preset.rank else plan.spare, step
        )
    plan.spare -= running[tail] - running[plan.cut]


def _keep_opening(plan: Plan) -> None:
    """As many of the `first` turns as fit."""
    if not plan.policy.first:
        return
    turns, running = plan.totals.turns, plan.running
    older = plan.totals.turns_before(plan.tail)
    for number in range(1, min(plan.policy.first, older) + 1):
        stop = turns[number] if number < older else plan.tail
        if running[stop] > plan.spare:
            break
        plan.head = stop
    plan.spare -= running[plan.head]


def _cut(plan: Plan, running: list[int], room: int, room_for_one_turn: int, step: int) -> None:
    """Cuts at the earliest user turn that leaves no more than `room` before the current turn."""
    turns, tail = plan.totals.turns, plan.tail
    first, older = plan.totals.turns_before(plan.head), plan.totals.turns_before(tail)

    def turn_after_dropping(amount: int) -> int:
        number = bisect_left(turns, amount, first, older, key=running.__getitem__)
        return turns[number] if number < older else tail

    excess = running[tail] - room
    if step and excess > 0:
        excess += -excess % step
    plan.cut = turn_after_dropping(excess) if room >= 0 else tail
    plan.furthest_cut = turn_after_dropping(excess + step) if step else plan.cut
    # "Tell me more" means nothing without the previous exchange, so it outranks steps and shares.
    if plan.cut == tail and first < older and running[tail] - running[turns[older - 1]] <= room_for_one_turn:
        plan.cut = turns[older - 1]
