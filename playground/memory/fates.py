"""Says what a Plan does with each message, and why."""

from bisect import bisect_left
from collections.abc import Iterator

from playground.core.context import Span, paint
from playground.memory.notes import reach
from playground.memory.plan import Plan
from playground.memory.totals import within


def spans_of(plan: Plan) -> list[Span]:
    """In order, covering the whole conversation. A masked message counts as whole here."""
    totals, head, cut, tail = plan.totals, plan.head, plan.cut, plan.tail
    spans = [
        Span(0, head, "whole", "an opening turn"),
        *_older(plan),
        Span(cut, tail, "whole", _why_recent(plan)),
        Span(tail, len(plan.conversation), "whole", _why_current(plan)),
    ]
    if (opener := plan.opener(cut)) is not None:
        spans = paint(spans, [Span(opener, opener + 1, "whole", "the task of its turn")])
    spans = paint(spans, within(totals.pins, 0, tail))
    spans = paint(spans, within(totals.gaps, 0, tail) + plan.tail_gaps)
    return [span for span in spans if span.start < span.stop]


def _older(plan: Plan) -> list[Span]:
    if plan.cut <= plan.head:
        return []
    spans = list(_left_out(plan))
    for turn in sorted(plan.misses, key=lambda turn: turn.start):
        fate = next(span.fate for span in reversed(spans) if span.start <= turn.start)
        spans = paint(
            spans, [Span(turn.start, turn.stop, fate, f"{turn.why}, but too long to fit", turn.score)]
        )
    return paint(spans, sorted(plan.picks, key=lambda turn: turn.start))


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
        running = plan.totals.spoken if policy.budget is None else plan.mix
        if policy.budget is None:
            least = running[plan.tail] - (policy.size - plan.tail_messages)
        else:
            least = running[cut] - plan.spare
        fitted = bisect_left(running, least, head, cut)
    yield Span(head, fitted, "dropped", policy.preset.why_not.format(size=policy.size))
    whole_turns = plan.totals.turns_before(fitted) < plan.totals.turns_before(cut)
    why = "trimmed early, so that the cache lasts" if whole_turns else "the history must open on a user turn"
    if plan.opener(cut) is not None:
        whole_rounds = plan.totals.rounds_before(fitted) < plan.totals.rounds_before(cut)
        why = "trimmed early, so that the cache lasts" if whole_rounds else "its tool call does not fit"
    yield Span(fitted, cut, "dropped", why)


def _why_recent(plan: Plan) -> str:
    policy = plan.policy
    if policy.preset.clears and plan.cut == plan.head:
        return "short, recent or still in use"
    if policy.size is None:
        return "the whole history is sent"
    if policy.budget is None:
        return f"within the last {policy.size:,} messages"
    return "recent" if plan.cut > plan.head else "everything fits the budget"


def _why_current(plan: Plan) -> str:
    if plan.turn_start < plan.tail:
        return "the newest round is always sent"
    if plan.new != plan.tail:
        return "the last message is always sent"
    return "the new message" if plan.tail_messages == 1 else "part of the current turn"
