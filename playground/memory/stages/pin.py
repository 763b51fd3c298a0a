"""Stage 1, pin: pay first for what every policy must send.

That is the system and pinned messages, the tool definitions, the task with its documents, the
newest round, and the standing facts. The later stages share out what is left.
"""

from bisect import bisect_left

from playground.core.context import Span
from playground.core.conversation import Conversation
from playground.memory import joining
from playground.memory.inputs import AssemblyInputs
from playground.memory.masking import with_cap
from playground.memory.notes import carry, valid_notes
from playground.memory.pairing import CALL_OFF, MISSING, faults, goes_on, opens_a_group
from playground.memory.plan import UNLIMITED, Plan
from playground.memory.policy import Policy
from playground.memory.totals import TokenTotals, switched_off, within


def pin(conversation: Conversation, policy: Policy, inputs: AssemblyInputs, margin: int = 0) -> Plan:
    """Starts a Plan, with `margin` tokens of the budget held back."""
    last = _last_group(conversation, inputs)
    totals = TokenTotals.of(conversation, last, inputs)
    plan = Plan(conversation, policy, inputs, totals, last, spare=(policy.budget or UNLIMITED) - margin)
    _find_current_turn(plan)
    plan.mix = plan.unmasked = with_cap(plan)
    _price_current_turn(plan)
    plan.spare -= totals.pinned[last] + plan.tail_tokens + joining.standing_tokens(plan)
    _add_facts(plan)
    return plan


def _last_group(conversation: Conversation, inputs: AssemblyInputs) -> int:
    """Where the last message that is on stands or, if it is a tool result, the message before the results."""
    for position in reversed(range(len(conversation))):
        if inputs.is_on(message := conversation[position]) and not goes_on(message):
            return position
    return 0


def _find_current_turn(plan: Plan) -> None:
    """Sets `tail`, from where everything is sent, `turn_start` and `new`."""
    conversation, totals, last = plan.conversation, plan.totals, plan.last
    plan.tail = plan.turn_start = last
    ending = [message for message in conversation[last:] if plan.inputs.is_on(message)]
    if not ending:
        return
    final = ending[-1]
    if final.is_instruction and totals.spoken[last]:
        # A reminder after the question does not make the question old.
        final = conversation[bisect_left(totals.spoken, totals.spoken[last]) - 1]
    if ending[0].role == "user":
        plan.new = last
    elif final.role in ("user", "tool") or opens_a_group(final):
        turns, rounds = totals.turns_before(last), totals.rounds_before(last)
        plan.new = totals.turns[turns - 1] if turns else None
        plan.turn_start = plan.new or 0
        if ending[0].role != "assistant":
            plan.tail = max(totals.rounds[rounds - 1] if rounds else (0 if turns else last), plan.turn_start)
        if totals.spoken[plan.tail] - totals.spoken[plan.turn_start] <= bool(turns):
            plan.tail = plan.turn_start = plan.turn_start if turns else plan.tail


def _price_current_turn(plan: Plan) -> None:
    totals, inputs, tail, last = plan.totals, plan.inputs, plan.tail, plan.last
    plan.tail_tokens = plan.mix[last] - plan.mix[tail]
    plan.tail_messages = totals.spoken[last] - totals.spoken[tail]
    if plan.task is not None:
        plan.tail_tokens += totals.loose[plan.task + 1] - totals.loose[plan.task]
        plan.tail_messages += 1
    for gap in within(totals.gaps, tail, last):
        if gap.why in MISSING:
            plan.tail_tokens += sum(
                inputs.counter.message(plan.sent(at)) for at in range(gap.start, gap.stop)
            )
            plan.tail_messages += gap.stop - gap.start
        else:
            plan.tail_gaps.append(gap)

    ending = plan.conversation[last:]
    final = max((at for at, message in enumerate(ending) if inputs.is_on(message)), default=0)
    found = faults(ending, inputs.is_on) if len(ending) > 1 else [""]
    for at, message in enumerate(ending):
        if not inputs.is_on(message):
            plan.tail_gaps.append(switched_off(message, last + at))
        elif found[at] == CALL_OFF and at != final:
            plan.tail_gaps.append(Span(last + at, last + at + 1, "dropped", CALL_OFF))
        else:
            plan.tail_tokens += inputs.counter.message(plan.sent(last + at))
            plan.tail_messages += not message.is_instruction


def _add_facts(plan: Plan) -> None:
    """Typed facts are sent whole, like a pin. A model's list may take half of what is left."""
    plan.bare = plan.spare < 0
    if not plan.inputs.notes:
        return
    if plan.policy.keeps_facts:
        note = next(valid_notes("facts", plan.conversation, plan.inputs), None)
    else:
        note = next((n for n in reversed(plan.inputs.notes) if n.upto == 0 and n.kind == "facts"), None)
    if note:
        typed = note.upto == 0
        plan.facts = carry(note, None if typed else plan.spare // 2, plan.inputs.counter)
        plan.spare -= joining.facts_tokens(plan)
        plan.bare = plan.spare < 0 and (typed or not plan.facts.block)
