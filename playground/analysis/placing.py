"""Fits a replay to a log: where its calls and messages stand, and how its cache really behaved."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from playground.analysis.breakdown import Breakdown
from playground.analysis.recorded import Fit
from playground.core.context import Context, Item, Span
from playground.core.conversation import Conversation
from playground.core.counter import Counter
from playground.core.message import Message
from playground.pricing import ModelFacts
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


def sends_as_recorded(context: Context, call: Breakdown, history: Conversation) -> bool:
    request, position = call.request, len(history)
    sent = sum(item.stop - item.start for item in context.items if not (item.message or item.stand_ins))
    return (
        sent == position == len(request.messages)
        and request.tools == context.tools
        and request.messages.digest(position) == history.digest(position)
    )


def outlasted(placed: Mapping[int, Breakdown], pauses: Mapping[int, float]) -> dict[int, float]:
    """Where the log shows that the cache outlasted its promise, the pause is cut to its lifetime."""
    return {
        position: min(pauses[position], each.facts.cache.lifetime)
        for position, each in placed.items()
        if each.facts.cache
        and each.before
        and each.only_adds
        and 2 * each.usage.cached > each.before.usage.input
    }


def billing_of(
    placed: Mapping[int, Breakdown], pauses: Mapping[int, float], fit: Fit
) -> dict[int, tuple[ModelFacts, float, int]]:
    """Each recorded call's prices, `hit` and `warm`: cache misses in the log apply to every policy."""
    found: dict[int, tuple[ModelFacts, float, int]] = {}
    used_cache = any(each.uses_cache for each in placed.values())
    for position, each in placed.items():
        facts, rules, usage = replace(each.facts, prices=each.call.prices), each.facts.cache, each.usage
        if not rules or each.call.standing == "estimated" or (rules.opt_in and not used_cache):
            found[position] = facts, 1, 0
            continue
        system = each.index.totals[1] if each.length and each.index.messages[0].is_instruction else 0
        warm = min(usage.cached, fit.overhead + round(fit.scale * (each.opening_tokens + system)))
        promised = each.before.usage.input if each.before and each.only_adds else 0
        promised -= promised % rules.block
        could_hit = promised >= max(1, rules.minimum) and pauses[position] <= rules.lifetime
        found[position] = facts, usage.cached / promised if could_hit else float(used_cache), warm
    return found
