"""Turns a finished Plan into a Context: ranges of the conversation, and the few messages that differ."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial

from playground.core.context import SOURCES, Context, Item, Source, Span, StandIns
from playground.core.counter import Counter
from playground.core.errors import Notice
from playground.core.message import Message
from playground.core.sources import source_of
from playground.memory import joining
from playground.memory.fates import spans_of
from playground.memory.plan import Plan
from playground.pricing import Stretch, role_code


def lay_out(plan: Plan) -> Context:
    plan = _unmasking_retrieved(plan)
    inputs, spans = plan.inputs, spans_of(plan)
    ranges = _ranges_sent(plan, spans)
    forgets = not inputs.counter.keeps_reasoning and plan.totals.by_source["reasoning"][plan.last] > 0
    items = _items(plan, ranges, *_altered(plan, ranges, _hosts(plan, ranges)[1] if forgets else None))
    if forgets:
        items = _without_earlier_reasoning(plan, items)

    by_source = dict.fromkeys(SOURCES, 0)
    for item in items:
        for source, tokens in item.tokens.items():
            by_source[source] += tokens
    by_source["tool definitions"] = joining.definition_tokens(plan)
    by_source["parameters"] = inputs.parameters.tokens
    by_source["new message" if by_source["new message"] else "history"] += inputs.counter.priming

    return Context(
        plan.conversation,
        tuple(items),
        tuple(spans),
        by_source,
        exact=not inputs.tools
        and inputs.parameters.exact
        and all(_is_exact(plan, item) for item in items or [_NOTHING]),
        tools=inputs.tools,
        window=inputs.window,
        reply_reserve=inputs.reply_reserve,
        notes=tuple(carried.note for carried in (plan.summary, plan.facts) if carried),
        awaits=tuple(plan.due),
        shortened=_shortened(plan),
        over_budget=_over_budget(plan, by_source),
        caveats=tuple(dict.fromkeys((*_caveats(plan, items), *inputs.parameters.caveats))),
    )


_NOTHING = Item(0, 0, {}, joining.CARRIER)


def _ranges_sent(plan: Plan, spans: Sequence[Span]) -> list[tuple[int, int]]:
    """The stretches that are sent as messages of their own."""
    in_place = ("whole",) if joining.quotes_older_turns(plan) else ("whole", "retrieved")
    ranges: list[tuple[int, int]] = []
    for span in spans:
        if span.fate in in_place:
            start = ranges.pop()[0] if ranges and ranges[-1][1] == span.start else span.start
            ranges.append((start, span.stop))
    return ranges


def _unmasking_retrieved(plan: Plan) -> Plan:
    """A turn is retrieved for what it says, so none of it is masked."""
    if plan.mix is plan.unmasked or not plan.picks:
        return plan
    mix = plan.mix
    stretches = [
        each
        for pick in plan.picks
        if pick.fate == "retrieved"
        for each in plan.unmasked.within(pick.start, pick.stop)
    ]
    for edition in {edition for _, _, edition in stretches}:
        mix = mix.over([(start, stop) for start, stop, each in stretches if each == edition], edition)
    shown = copy(plan)
    shown.mix = mix
    return shown


def _without_earlier_reasoning(plan: Plan, items: list[Item]) -> list[Item]:
    """Some models pass over the reasoning before the last user message, which must open an Item."""
    roles = [(item.message or plan.conversation[item.start]).role for item in items]
    turn = max((number for number, role in enumerate(roles) if role == "user"), default=0)
    return [
        replace(item, tokens={source: n for source, n in item.tokens.items() if source != "reasoning"})
        for item in items[:turn]
    ] + items[turn:]


def _caveats(plan: Plan, items: Sequence[Item]) -> Iterator[Notice]:
    for item in items:
        if item.stop > plan.last:
            yield from plan.inputs.counter.caveats(item.message or plan.conversation[item.start])
        elif plan.totals.caveats:
            yield from plan.mix.at(item.start).totals.caveats_in(item.start, item.stop)


def _altered(
    plan: Plan, ranges: Sequence[tuple[int, int]], apart: int | None
) -> tuple[dict[int, Item], list[Item]]:
    """The messages that need an Item to themselves, by position, and those that are inserted."""
    conversation, inserted = plan.conversation, []
    alone = {
        at: _item(plan, at, plan.sent(at))
        for at in (*range(plan.last, len(conversation)), plan.new, apart)
        if at is not None and plan.inputs.is_on(conversation[at])
    }
    if rules := joining.with_rules(plan):
        at, message = rules
        if at is None:
            inserted.append(Item(0, 0, {"system": plan.inputs.counter.message(message)}, message))
        else:
            alone[at] = _item(plan, at, message)

    if blocks := joining.blocks(plan):
        early, late = _hosts(plan, ranges)
        for host in {early, late}:
            if carried := [block for block in blocks if (late if block.late else early) == host]:
                if host is None:
                    inserted.append(_carrying(plan, None, carried))
                else:
                    alone[host] = _carrying(plan, host, carried)
    return alone, inserted


def _hosts(plan: Plan, ranges: Sequence[tuple[int, int]]) -> tuple[int | None, int | None]:
    """The user messages that carry the early blocks and the late ones; None if none is being sent."""
    totals = plan.totals
    late = plan.last if plan.new == plan.last else None
    for start, stop in reversed(ranges) if late is None else ():
        number = totals.turns_before(min(stop, plan.last))
        if number and totals.turns[number - 1] >= start:
            late = totals.turns[number - 1]
            break
    if (opener := plan.opener(plan.cut)) is not None:
        return opener, late
    number = totals.turns_before(plan.cut if plan.cut > plan.head else 0)
    return (totals.turns[number] if number < totals.turns_before(plan.last) else late), late


def _item(plan: Plan, at: int, message: Message) -> Item:
    tokens = dict(plan.inputs.counter.shares(message))
    if at == plan.new:
        tokens["new message"] = tokens.pop(source_of(message))
    changed = None if message is plan.conversation[at] else message
    return Item(at, at + 1, tokens, changed, _stand_ins(plan, at))


def _stand_ins(plan: Plan, at: int) -> StandIns | None:
    return None if plan.sent(at) is plan.conversation[at] else plan.mix.at(at).stand_ins


def _carrying(plan: Plan, at: int | None, blocks: Sequence[joining.Block]) -> Item:
    """Each block is charged what it adds, so that the shares sum to the message's true count."""
    host = joining.CARRIER if at is None else plan.sent(at)
    tokens: dict[Source, int] = {} if at is None else dict(_item(plan, at, host).tokens)
    message = host
    for block in reversed(blocks):
        message = joining.in_front([block.text], message)
        added = plan.inputs.counter.message(message) - sum(tokens.values())
        tokens[block.source] = tokens.get(block.source, 0) + added
    if at is not None:
        return Item(at, at + 1, tokens, message, _stand_ins(plan, at))
    at = (
        len(plan.conversation)
        if plan.tail_messages == 0
        else plan.tail + (joining.first_instruction(plan) == plan.tail)
    )
    return Item(at, at, tokens, message)


def _items(
    plan: Plan, ranges: Sequence[tuple[int, int]], alone: dict[int, Item], inserted: list[Item]
) -> list[Item]:
    def stretch(start: int, stop: int) -> Iterator[Item]:
        for first, end, edition in plan.mix.within(start, stop):
            yield Item(first, end, edition.totals.tokens(first, end), stand_ins=edition.stand_ins)

    items, positions = list[Item](), sorted(alone)
    for start, stop in ranges:
        for at in positions[bisect_left(positions, start) : bisect_left(positions, stop)]:
            items += (*stretch(start, at), alone[at])
            start = at + 1
        items += stretch(start, stop)
    return sorted(inserted + items, key=lambda item: (item.start, item.stop)) if inserted else items


def _is_exact(plan: Plan, item: Item) -> bool:
    if item.message or item.stop > plan.last:
        return plan.inputs.counter.is_exact(item.message or plan.conversation[item.start])
    inexact = plan.mix.at(item.start).totals.inexact
    return inexact[item.start] == inexact[item.stop]


def _shortened(plan: Plan) -> str:
    return " ".join(
        f"The {name} {'was cut' if carried.block else 'was left out'} to fit the "
        f"{plan.policy.budget or 0:,} budget. Shorten it, or raise the budget."
        for name, carried in (("summary", plan.summary), ("list of facts", plan.facts))
        if carried and carried.shortened
    )


def _over_budget(plan: Plan, by_source: dict[Source, int]) -> str:
    budget, tokens = plan.policy.budget, sum(by_source.values())
    if budget is None or tokens <= budget:
        return ""
    pinned = plan.totals.pinned[plan.tail] - plan.totals.by_source["system"][plan.tail]
    parts = {
        "the system prompt": by_source["system"],
        "tool definitions": len(plan.inputs.tools),
        "the output schema": by_source["parameters"],
        "pinned messages": pinned,
        "typed facts": by_source["facts"],
        "documents": by_source["documents"],
        "the task and the newest round" if plan.tail_messages > 1 else "the last message": plan.tail_messages,
    }
    named = ", ".join(name for name, present in parts.items() if present) or "the reply's opening"
    cap = " cap long tool results," if plan.conversation and plan.conversation[-1].role == "tool" else ""
    return (
        f"What must always be sent ({named}) is {tokens:,} tokens, {tokens - budget:,} over the "
        f"{budget:,} budget. None of it was cut. Raise the budget,{cap} or shorten or unpin something."
    )


class _Tally:
    """`forgetting` leaves out reasoning, as some models do once its turn is over."""

    def __init__(self, counter: Counter, forgetting: bool) -> None:
        self._counter, self._forgetting = counter, forgetting
        self.keys: list[Hashable] = []
        self.totals = [0]
        self.roles = bytearray()

    def add(self, message: Message) -> None:
        shares = self._counter.shares(message)
        tokens = sum(shares.values()) - (shares.get("reasoning", 0) if self._forgetting else 0)
        self.totals.append(self.totals[-1] + tokens)
        self.roles.append(role_code(message.role))
        self.keys.append((message.digest, tokens))


def runs_of(context: Context, counter: Counter) -> list[Stretch]:
    """The tools and parameters, then the messages by digest. With the priming, they are all of it."""
    tallies: dict[tuple[int, bool], _Tally] = {}
    runs: list[Stretch] = []
    if opening := context.by_source["tool definitions"] + context.by_source["parameters"]:
        runs.append(Stretch(((context.tools, opening),), (0, opening), 0, 1, bytes([role_code("system")])))
    for item in context.items:
        if item.message:
            tokens = sum(item.tokens.values())
            runs.append(
                Stretch(
                    ((item.message.digest, tokens),), (0, tokens), 0, 1, bytes([role_code(item.message.role)])
                )
            )
            continue
        source = context.source_of(item)
        forgetting = not counter.keeps_reasoning and "reasoning" not in item.tokens
        if (tally := tallies.get((id(source), forgetting))) is None:
            tally = source.derive((_Tally, counter.key, forgetting), partial(_Tally, counter, forgetting))
            tallies[id(source), forgetting] = tally
        if runs and runs[-1].keys is tally.keys and runs[-1].stop == item.start:
            runs[-1] = Stretch(tally.keys, tally.totals, runs[-1].start, item.stop, tally.roles)
        else:
            runs.append(Stretch(tally.keys, tally.totals, item.start, item.stop, tally.roles))
    return runs
