"""Finishes what was left running by a process that died, or that could not write its end."""

from collections.abc import Sequence
from dataclasses import replace

from playground.core.billing import Usage
from playground.core.call import Call, Turn
from playground.core.message import Message, Text
from playground.store import spend
from playground.store.transaction import Transaction

INTERRUPTED = (
    "The program stopped before this reply was finished. What had arrived is kept; send again to retry."
)
_BYTES_PER_TOKEN = 4


def tidy(transaction: Transaction, unsaved: Sequence[Call | Turn], dead: set[int]) -> None:
    """Runs under the conversation's lock, so that each thing is finished once, whoever notices it."""
    if not unsaved and not dead:
        return
    state = transaction.state
    orphans = {id for id, owner in state.owners.items() if owner in dead}
    calls = [_interrupted(call) for call in state.calls if call.id in orphans]
    for call in calls + [value for value in unsaved if isinstance(value, Call)]:
        transaction.put("calls", [call])
        spend.settle(transaction.connection, transaction.scope["w"], call)
    ended = {value.id: value for value in unsaved if isinstance(value, Turn)}
    # The turn never got as far as appending the reply of a Call whose end it could not save.
    cut_off = {value.turn_id for value in unsaved if isinstance(value, Call)}
    for stored in state.turns:
        turn = ended.get(stored.id, stored)
        if turn.id in orphans:
            turn = replace(turn, outcome="interrupted", error=INTERRUPTED)
        if turn.id in cut_off or (turn is not stored and turn.outcome in ("interrupted", "failed")):
            turn = replace(turn, reply=_keep_reply(transaction, turn))
        if turn is not stored:
            transaction.put("turns", [turn])


def _interrupted(call: Call) -> Call:
    """The provider will bill what it read and wrote, though it never got to say how much."""
    written = f"{call.reasoning}{call.reply.text if call.reply else ''}".encode(errors="replace")
    guess = Usage(input=call.estimate, output=-(-len(written) // _BYTES_PER_TOKEN))
    usage = replace(
        call.usage, input=call.usage.input or guess.input, output=max(call.usage.output, guess.output)
    )
    cost = call.prices.cost(usage) if call.prices and not call.reused else call.cost
    return replace(
        call, outcome="interrupted", error=INTERRUPTED, usage=usage, standing="estimated", cost=cost
    )


def _keep_reply(transaction: Transaction, turn: Turn) -> str:
    """Appends the text of a turn's last reply, unless it is there already, and returns it."""
    replies = (
        call
        for call in reversed(transaction.state.calls)
        if call.turn_id == turn.id and call.purpose == "reply"
    )
    call = next(replies, None)
    if not call or not call.reply or not call.reply.text:
        return turn.reply
    conversation = transaction.state.version.conversation
    if kept := next((message for message in conversation if message.call_id == call.id), None):
        return kept.text
    if transaction.state.setup.guards and call.outcome != "interrupted":
        return turn.reply  # A guard may have been holding it back. It can still be read in its Call.
    # Text only: a tool call that will never have a result would spoil every later request.
    message = Message("assistant", (Text(call.reply.text),), at=call.at, call_id=call.id)
    transaction.set_conversation(conversation.append(message), undoable=False)
    return message.text
