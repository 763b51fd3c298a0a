"""Where a log's calls, and the messages of their requests, stand in its conversation."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from playground.analysis.breakdown import Breakdown
from playground.core.context import Item, Span
from playground.core.conversation import Conversation
from playground.core.counter import Counter
from playground.core.message import Message
from playground.transcripts import Transcript

AS_RECORDED = "as recorded"


def prompt_of(call: Breakdown) -> list[Message]:
    """The instructions that its request opens with."""
    return list(takewhile(lambda message: message.is_instruction, call.request.messages))


def placed_in(transcript: Transcript, calls: Sequence[Breakdown]) -> dict[int, Breakdown]:
    messages = transcript.conversation if calls else ()
    replies = {message.call_id: at for at, message in enumerate(messages) if message.call_id}
    placed = {replies[each.call.id]: each for each in calls if each.call.id in replies}
    positions = {message.id: at for at, message in enumerate(messages)}
    for each in calls:
        is_unanswered = each.call.reply is None and each.usage.input and each.length
        if is_unanswered and (last := positions.get(each.request.messages[-1].id)) is not None:
            placed.setdefault(last + 1, each)
    return dict(sorted(placed.items()))


def pointing_into(history: Conversation, sent: list[Message], counter: Counter) -> tuple[Item, ...]:
    """A message that the app rewrote, moved or made up stands between the others, in place of none."""
    positions, items, reached = {message.id: at for at, message in enumerate(history)}, [], 0
    for message in sent:
        at, tokens = positions.get(message.id, -1), counter.shares(message)
        if at >= reached and history[at].digest == message.digest:
            items.append(Item(at, reached := at + 1, tokens))
        else:
            items.append(Item(reached, reached, tokens, message))
    return tuple(items)


def fates_of(items: tuple[Item, ...], length: int) -> tuple[Span, ...]:
    whole, spans = {item.start for item in items if not item.message}, []
    for is_sent, group in groupby(range(length), whole.__contains__):
        first, *rest = group
        spans.append(Span(first, first + 1 + len(rest), "whole" if is_sent else "dropped", AS_RECORDED))
    return tuple(spans)
