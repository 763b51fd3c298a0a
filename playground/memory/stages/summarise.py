"""Stage 3, summarise: let Notes stand in for what the cut leaves out.

Assembly never calls a model. It carries the best Note that there is, and records in `plan.due` the
ones that should be made before the request is sent.
"""

import re

from playground.core.note import Note
from playground.memory.notes import carry, is_partial, reach, valid_notes
from playground.memory.plan import Plan
from playground.memory.policy import Policy

SUMMARY_SHARE = 0.2
LONGEST_SUMMARY = 2000
UNBUDGETED_SUMMARY = 400
SHORTEST_SUMMARY = 16
"""With less room than this, frame included, a summary is not worth a call."""
_JOINING = 2
"""Tokens for the blank line between a block and the message that carries it."""
_ONLY_A_QUESTION = re.compile(r"[^.!?,;:\n。！？，；：]{1,200}[?？]")
_LOOK_BACK = 20


def summary_size(policy: Policy) -> int:
    """The tokens set aside for the summary."""
    if not policy.summarises:
        return 0
    if policy.budget is None:
        return UNBUDGETED_SUMMARY
    return min(max(int(policy.budget * SUMMARY_SHARE), 2 * SHORTEST_SUMMARY), LONGEST_SUMMARY)


def summarise(plan: Plan) -> None:
    plan.spare += plan.summary_room
    if plan.summary_room >= SHORTEST_SUMMARY and plan.leaves_out_turns:
        _carry_summary(plan)
    if plan.policy.keeps_facts:
        _ask_for_facts(plan)


def _carry_summary(plan: Plan) -> None:
    notes = valid_notes("summary", plan.conversation, plan.inputs)
    note = next((note for note in notes if _is_usable(note, plan)), None)
    covered, _ = reach(note)
    if covered > plan.cut:
        plan.spare += plan.dropped_by(covered, plan.mix) - plan.dropped_by(plan.cut, plan.mix)
        plan.cut = covered
    elif plan.totals.spoken[covered] < plan.totals.spoken[plan.cut]:
        plan.due["summary"] = plan.cut

    tokens = 0
    if note:
        plan.summary = carry(note, plan.spare - _JOINING, plan.inputs.counter)
        tokens = plan.inputs.counter.text(plan.summary.block) + _JOINING
    plan.spare -= max(tokens, plan.summary_room if plan.due else 0)


def _is_usable(note: Note, plan: Plan) -> bool:
    """One that stops short is rolled forward. One that runs a little ahead saves a call."""
    if note.upto <= plan.cut:
        return True
    if is_partial(note) or note.upto > (plan.tail if note.edited else plan.furthest_cut):
        return False
    return note.upto == plan.tail or plan.totals.can_cut_at(note.upto)


def _ask_for_facts(plan: Plan) -> None:
    """Before an unread user message leaves; with the `facts` option, as soon as one states something."""
    totals, conversation = plan.totals, plan.conversation
    covered, _ = reach(plan.facts.note if plan.facts else None)
    if totals.turns_before(max(covered, plan.head)) < totals.turns_before(plan.cut):
        # Reading on to the current turn puts off the next call for as long as possible.
        plan.due["facts"] = plan.tail
    if plan.policy.facts:
        known = totals.turns_before(plan.last)
        turns = totals.turns[max(0, known - _LOOK_BACK) : known] + (
            [plan.last] if plan.new == plan.last else []
        )
        if any(
            at >= covered and not _ONLY_A_QUESTION.fullmatch(conversation[at].text.strip()) for at in turns
        ):
            plan.due["facts"] = max(turns[-1] + 1, plan.tail)
