"""Where text that nobody typed goes: at the front of a user message that is being sent anyway.

Some chat templates drop or refuse a second system message, and others two user turns in a row.
Text that seldom changes goes early, on the first recent turn. Text that can change on every turn
goes late, on the new message, so that all that comes before it can be read from the cache.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from playground.core.context import Source, Span
from playground.core.message import Message, Text
from playground.memory.plan import Plan
from playground.memory.totals import within
from playground.text.framing import frame, quote

SEPARATOR = "\n\n"
CARRIER = Message("user", (Text(""),), id="carrier")
"""Carries the blocks when no user message is being sent."""


class Block(NamedTuple):
    source: Source
    text: str
    late: bool


def blocks(plan: Plan) -> list[Block]:
    """In the order sent."""
    found = []
    if plan.summary and plan.summary.block:
        found.append(Block("summary", plan.summary.block, late=False))
    if plan.picks and quotes_older_turns(plan):
        turns = sorted(plan.picks, key=lambda turn: turn.start)
        if lines := [line for turn in turns for line in quotes(plan, turn)]:
            found.append(Block("history", frame("earlier_messages", "\n".join(lines)), late=True))
    if plan.facts and plan.facts.block:
        found.append(Block("facts", plan.facts.block, late=plan.policy.facts))
    if plan.inputs.documents:
        found.append(Block("documents", plan.inputs.documents, late=True))
    return found


def quotes_older_turns(plan: Plan) -> bool:
    """With a step, retrieved turns would spoil the stable prefix if they were sent in their place."""
    return plan.policy.step > 0


def quotes(plan: Plan, turn: Span) -> Iterator[str]:
    """The turn's messages, but for those that are never sent and those that always are."""
    apart = within(plan.totals.gaps, turn.start, turn.stop) + within(plan.totals.pins, turn.start, turn.stop)
    skipped = {at for span in apart for at in range(span.start, span.stop)}
    return (quote(plan.sent(at, masked=False)) for at in range(turn.start, turn.stop) if at not in skipped)


def in_front(texts: Sequence[str], message: Message) -> Message:
    return message.with_text(SEPARATOR.join(filter(None, (*texts, message.text))))


def first_instruction(plan: Plan) -> int | None:
    if plan.totals.instructions and plan.totals.instructions[0] < plan.last:
        return plan.totals.instructions[0]
    if plan.last < len(plan.conversation):
        message = plan.conversation[plan.last]
        return plan.last if message.is_instruction and plan.inputs.is_on(message) else None
    return None


def with_rules(plan: Plan) -> tuple[int | None, Message] | None:
    """The system message that holds the rules, and the position of the one it replaces, if any."""
    if not plan.inputs.rules or "system" in plan.inputs.roles_off:
        return None
    if (at := first_instruction(plan)) is None:
        return None, Message("system", (Text(plan.inputs.rules),), id="rules")
    message = plan.conversation[at]
    return at, message.with_text(SEPARATOR.join(filter(None, (message.text, plan.inputs.rules))))


def definition_tokens(plan: Plan) -> int:
    if not plan.inputs.tools:
        return 0
    with_system = first_instruction(plan) is not None or with_rules(plan) is not None
    return plan.inputs.counter.tools(plan.inputs.tools, with_system)


def standing_tokens(plan: Plan) -> int:
    """What the request costs beyond its messages and Notes: priming, tools, parameters, rules, documents."""
    counter = plan.inputs.counter
    tokens = counter.priming + definition_tokens(plan) + plan.inputs.parameters.tokens
    if rules := with_rules(plan):
        at, message = rules
        tokens += counter.message(message) - (0 if at is None else counter.message(plan.conversation[at]))
    if plan.inputs.documents:
        tokens += _added_by(plan, plan.inputs.documents, late=True)
    return tokens


def facts_tokens(plan: Plan) -> int:
    return _added_by(plan, plan.facts.block, plan.policy.facts) if plan.facts and plan.facts.block else 0


def _added_by(plan: Plan, text: str, late: bool) -> int:
    """What a block adds to the message that would carry it if everything were sent."""
    counter, turns = plan.inputs.counter, plan.totals.turns_before(plan.last)
    if plan.new == plan.last and (late or not turns):
        host = plan.conversation[plan.last]
    elif turns:
        host = plan.conversation[plan.totals.turns[turns - 1 if late else 0]]
    else:
        return counter.message(in_front([text], CARRIER))
    return counter.message(in_front([text], host)) - counter.message(host)
