"""Says what a Plan does with each message, and why."""

from bisect import bisect_left
from collections.abc import Iterator

from playground.core.context import Span
from playground.memory.notes import reach
from playground.memory.plan import Plan
from playground.memory.totals import clip, within


def spans_of(plan: Plan) -> list[Span]:
    """In order, covering the whole conversation."""
    totals, head, cut, tail = plan.totals, plan.head, plan.cut, plan.tail
    spans = [
        Span(0, head, "whole", "an opening turn"),
        *_older(plan),
        Span(cut, tail, "whole", _why_recent(plan)),
        Span(tail, len(plan.conversation), "whole", _why_current(plan)),
    ]
    if plan.masking:
        masks = [
            mask
            for span in spans[:-1]
            if span.fate == "whole"
            for mask in within(totals.masks, span.start, span.stop)
        ]
        spans = _paint(spans, masks)
    spans = _paint(spans, within(totals.pins, 0, tail))
    spans = _paint(spans, within(totals.gaps, 0, tail) + plan.tail_gaps)
    return [span for span in spans if span.start < span.stop]


def _older(plan: Plan) -> list[Span]:
    if plan.cut <= plan.head:
        return []
    spans = list(_left_out(plan))
    for turn in sorted(plan.misses, key=lambda turn: turn.start):
        fate = next(span.fate for span in reversed(spans) if span.start <= turn.start)
        spans = _paint(
            spans, [Span(turn.start, turn.stop, fate, f"{turn.why}, but too long to fit", turn.score)]
        )
    return _paint(spans, sorted(plan.picks, key=lambda turn: turn.start))


def _left_out(plan: Plan) -> Iterator[Span]:
    head, cut, summary = plan.head, plan.cut, plan.summary
    if not summary and "summary" not in plan.due:
        yield from _dropped(plan)
        return
    covered = max(head, reach(summary.note if summary else None)[0]) if "summary" in plan.due else cut
    if summary and summary.shortened and not summary.block:
        yield Span(head, covered, "dropped", "there is no room for its summary")
    elif summary and summary.shortened:
        yield Span(head, covered, "summarised", "in the summary, which was cut to fit the budget")
    else:
        yield Span(head, covered, "summarised", "in the summary")
    yield Span(covered, cut, "summarised", "will be summarised before sending")


def _dropped(plan: Plan) -> Iterator[Span]:
    """Tells apart what is too old from what went only to make a clean cut."""
    policy, head, cut = plan.policy, plan.head, plan.cut
    if policy.summarises and plan.leaves_out_turns:
        yield Span(head, cut, "dropped", "there is no room for it, or for a summary")
        return
    fitted = cut
    if policy.size is not None and policy.preset.rank is None:
        if policy.budget is None:
            running, room = plan.totals.spoken, policy.size - plan.tail_messages
            least = running[plan.tail] - room
        else:
            running = plan.running
            least = running[cut] - plan.spare
        fitted = bisect_left(running, least, head, cut)
    yield Span(head, fitted, "dropped", policy.preset.why_not.format(size=policy.size))
    whole_turns = plan.totals.turns_before(fitted) < plan.totals.turns_before(cut)
    why = "trimmed early, so that the cache lasts" if whole_turns else "the history must open on a user turn"
    yield Span(fitted, cut, "dropped", why)


def _why_recent(plan: Plan) -> str:
    policy = plan.policy
    if policy.size is None:
        return "the whole history is sent"
    if policy.budget is None:
        return f"within the last {policy.size:,} messages"
    return "recent" if plan.cut > plan.head else "everything fits the budget"


def _why_current(plan: Plan) -> str:
    if plan.new != plan.tail:
        return "the last message is always sent"
    return "the new message" if plan.tail_messages == 1 else "part of the current turn"


def _paint(below: list[Span], above: list[Span]) -> list[Span]:
    """Lays some ordered spans over others that cover them."""
    if not above:
        return below
    painted: list[Span] = []
    at, index = below[0].start, 0
    for top in [*above, None]:
        stop = top.start if top else below[-1].stop
        while at < stop:
            while below[index].stop <= at:
                index += 1
            painted.append(clip(below[index], at, stop))
            at = painted[-1].stop
        if top:
            painted.append(top)
            at = top.stop
    return painted
