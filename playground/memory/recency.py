"""Ranks older turns by when they were last used.

A turn is used when it is written, and again whenever a later message refers to it. Walking back from
the newest message, and naming each turn just after those that it refers to, lists the turns by last
use without looking at more of the past than will be sent.

A message refers to earlier ones that share two of its uncommon words, or one if it is short.
"""

from collections.abc import Iterator

from playground.core.context import Span
from playground.core.message import Message
from playground.memory.catalogue import catalogue_of, searchable
from playground.memory.plan import Plan
from playground.text.search import terms

BEST_MATCHES = 2
_CANDIDATES = 12
_SHORT_MESSAGE = 4
"""Terms. One shared word is a reference only from a message this short; a longer one needs two."""


def most_recently_used(plan: Plan) -> Iterator[Span]:
    conversation, totals = plan.conversation, plan.totals
    known = conversation.upto(plan.tail).derive((_Referents, frozenset(plan.inputs.roles_off)), _Referents)
    start = plan.cut
    for at in reversed(range(plan.head, plan.tail if plan.new is None else max(plan.tail, plan.new + 1))):
        if at < start and totals.turns_before(at + 1):
            start, stop = plan.turn_at(at)
            yield Span(start, stop, "whole", "recently used")
        if conversation[at].role not in ("user", "assistant"):
            continue
        found = known[at] if at in known and at < plan.tail else _referents(plan, at)
        if at < plan.tail:  # many different questions may follow one history
            known[at] = found
        for position in found:
            if plan.head <= position < plan.cut:
                yield Span(*plan.turn_at(position), "whole", f"used again by message {at + 1}")


class _Referents(dict[int, tuple[int, ...]]):
    """What each message refers to. Filled in on demand, since most of the past is never asked about."""

    def add(self, message: Message) -> None:
        pass


def _referents(plan: Plan, at: int) -> tuple[int, ...]:
    """The messages of earlier turns that share most of this one's uncommon words."""
    conversation, turns = plan.conversation, plan.totals.turns
    number = plan.totals.turns_before(min(at + 1, plan.last))
    before = at if at == plan.new else turns[number - 1] if number else 0
    index = catalogue_of(plan).words
    words = dict.fromkeys(terms(searchable(conversation[at], plan.inputs)))
    # Asking often about a fact makes its words common, which must not be what evicts it.
    needed, most = (1, before * 2 // 3) if len(words) <= _SHORT_MESSAGE else (2, before // 10)
    uncommon = {word: 1.0 for word in words if 0 < index.holding(word, before) <= max(8, most)}
    if len(uncommon) < needed:
        return ()
    scores = index.weighted_scores(uncommon, before)
    near_best = (scores >= scores.max() / 2).nonzero()[0]
    best = near_best[(-scores[near_best]).argsort(kind="stable")][:_CANDIDATES].tolist()
    best += near_best[:1].tolist()
    shares = (
        p for p in best if len(uncommon.keys() & terms(searchable(conversation[p], plan.inputs))) >= needed
    )
    found = list(shares)
    # Repeats of a question match it best, but the earliest mention is what they were all asking about.
    # The user's latest statement goes before it, since that may have changed the answer.
    stated = [
        p for p in found if conversation[p].role == "user" and conversation[p].text.rstrip()[-1:] not in "?？"
    ]
    return tuple(dict.fromkeys([*found[:BEST_MATCHES], *sorted(stated)[-1:], min(found)])) if found else ()
