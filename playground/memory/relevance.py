"""Ranks older turns: by how much they bear on the new message, or by when they were last used.

For relevance, a message is scored by the words it shares with the query and, with `embed`, by its meaning.
Four things that hold of conversations then adjust the scores:

- The best matches show what other words the subject goes by, so those are searched for too.
- An answer seldom repeats its question's words, so a score spreads to its neighbours.
- A question that names a speaker is mostly answered by that speaker.
- A fact is stated once and echoed often, so a message that brings new words counts for more.

For recency, a turn is used when it is written, and again whenever a later message refers to it. Walking
back from the newest message, and naming each turn just after those that it refers to, lists the turns by
last use without looking at more of the past than will be sent.

A message refers to earlier ones that share two of its uncommon words, or one if it is short.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import TYPE_CHECKING, TypeAlias

from playground.core.context import Span
from playground.core.message import Message
from playground.memory.catalogue import Catalogue, catalogue_of, searchable, similarities
from playground.memory.plan import Plan
from playground.text.cues import is_follow_up, subject_terms
from playground.text.search import local_embedder, rarity, terms

_LONGEST = 8000
"""Characters taken from each end of a long message: the question is at one end or the other."""


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    weight: float
    about: str
    """What a turn that matches it bears on."""


def queries_for(plan: Plan) -> list[Query]:
    """The new message, the previous exchange or both, the weightier first."""
    conversation, inputs = plan.conversation, plan.inputs
    text = "" if plan.new is None else _ends(searchable(conversation[plan.new], inputs))
    subject = subject_terms(text)
    if not subject:
        own, borrowed = 0.0, 1.0
    elif not any(catalogue_of(plan).words.holding(term, plan.cut) for term in subject):
        own, borrowed = 1.0, 0.5
    else:
        own, borrowed = 1.0, 0.7 if is_follow_up(text) else 0.0

    previous = ""
    if borrowed and (turns := plan.totals.turns_before(plan.tail if plan.new is None else plan.new)):
        stop = len(conversation) if plan.new is None else plan.new
        ends = dict.fromkeys((plan.totals.turns[turns - 1], stop - 1))
        previous = "\n".join(_ends(searchable(conversation[at], inputs)) for at in ends)
    found = (Query(text, own, "the new message"), Query(previous, borrowed, "the previous exchange"))
    return [query for query in found if query.weight and query.text.strip()]


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _LONGEST else f"{text[:_LONGEST]} {text[-_LONGEST:]}"


if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Scores: TypeAlias = "NDArray[np.float64]"

FEEDBACK_MESSAGES, FEEDBACK_TERMS, FEEDBACK_WEIGHT = 5, 30, 0.2
SPREAD = (0.25, 0.35, 1, 0.7, 0.25)
"""What a message's score gives to the two before it, to itself, and to the two after it."""
OTHER_SPEAKERS = 0.4
NOVELTY, MOST_NOVEL = 0.2, 4
"""The power to which first mentions are raised, and a cap that keeps a match above its neighbours."""
BEST_FIRST = 3
"""So many turns are taken by score alone. The rest go by score over the square root of their length."""
_FAINT = 1e-9


def most_relevant(plan: Plan) -> Iterator[Span]:
    import numpy as np

    totals, cut = plan.totals, plan.cut
    starts = totals.turns[totals.turns_before(plan.head) : totals.turns_before(cut)]
    if not starts or not (queries := queries_for(plan)):
        return
    catalogue = catalogue_of(plan)
    speakers = catalogue.speakers(cut)
    named = [name for name in speakers if _naming([name]).search(queries[0].text)]

    by_words = [query.weight * _scaled(catalogue.words.scores(query.text, cut)) for query in queries]
    by_meaning = _by_meaning(plan, queries, named)
    own = sum(by_words) + by_meaning
    own += FEEDBACK_WEIGHT * _by_feedback(catalogue, own, queries)
    novelty = (1.0 + np.minimum(catalogue.first_mentions[:cut], MOST_NOVEL)) ** NOVELTY
    scores = np.convolve(own, SPREAD)[2:-2] * novelty
    if named:
        scores *= OTHER_SPEAKERS
        for name in named:
            scores[speakers[name]] /= OTHER_SPEAKERS

    stops = [*starts[1:], cut]
    best = _scaled(np.maximum.reduceat(scores, starts))
    lengths = np.diff([totals.loose[at] for at in (*starts, cut)])
    # The reason shown for a turn is its strongest evidence.
    evidence = {
        f"shares words with {query.about}": each for query, each in zip(queries, by_words, strict=True)
    }
    evidence[f"close in meaning to {queries[0].about}"] = by_meaning / 2
    evidence["shares words with a match"] = np.where(own > 0, _FAINT, 0)
    evidence["next to a match"] = np.full(cut, _FAINT / 2)
    reasons = list(evidence)
    strongest = np.maximum.reduceat(np.stack(list(evidence.values())), starts, axis=1).argmax(axis=0)
    for turn in _order(best, lengths):
        yield Span(
            starts[turn], stops[turn], "retrieved", reasons[strongest[turn]], round(float(best[turn]), 3)
        )


def _by_meaning(plan: Plan, queries: Sequence[Query], named: Sequence[str]) -> Scores:
    """How far each message stands above the average in nearness to the query."""
    import numpy as np

    scores = np.zeros(plan.cut)
    if plan.policy.embed:
        # A speaker's name would make every message that greets them seem near.
        texts = [
            (_naming(named).sub("", each.text).strip() if named else "") or each.text for each in queries
        ]
        for query, near in zip(
            queries, similarities(plan, plan.inputs.embedder or local_embedder(), texts), strict=True
        ):
            if not np.isnan(near).all():
                above = np.round(near - np.nanmean(near), 5).astype(np.float64)
                scores += query.weight * _scaled(np.fmax(above, 0))
    return scores


def _by_feedback(catalogue: Catalogue, scores: Scores, queries: Sequence[Query]) -> Scores:
    """Pseudo-relevance feedback: a second search, for the telling words of the best matches."""
    size, index = len(scores), catalogue.words
    leaders = [at for at in (-scores).argsort(kind="stable")[:FEEDBACK_MESSAGES].tolist() if scores[at] > 0]
    asked = {term for query in queries for term in terms(query.text)}
    weights = defaultdict[str, float](float)
    for at in leaders:
        words = dict.fromkeys(terms(catalogue.said[at][:2000]))
        share = float(scores[at]) / max(1, len(words)) ** 0.5
        for term in words:
            if term not in asked:
                weights[term] += share
    telling = {
        term: weights[term] * rarity(held, size)
        for term in weights
        if (held := index.holding(term, size)) > 1
    }
    found = index.weighted_scores(
        {term: telling[term] for term in nlargest(FEEDBACK_TERMS, telling, telling.__getitem__)}, size
    )
    found[leaders] = 0  # they match their own words, which proves nothing
    found = _scaled(found)
    found[leaders] = 1
    return found


def _order(scores: Scores, lengths: "NDArray[np.int64]") -> list[int]:
    """The turns that scored, best first, and the later of two equals first: it may be a correction."""
    by_score = scores.argsort(kind="stable")[::-1][:BEST_FIRST]
    by_value = (scores / (lengths + 1) ** 0.5).argsort(kind="stable")[::-1]
    return list(
        dict.fromkeys(turn for order in (by_score, by_value) for turn in order[scores[order] > 0].tolist())
    )


def _scaled(scores: Scores) -> Scores:
    """So that the best is 1."""
    best = scores.max()
    return scores / best if best > 0 else scores


def _naming(names: Sequence[str]) -> re.Pattern[str]:
    either = "|".join(map(re.escape, names))
    return re.compile(rf"(?<![a-z0-9])(?:{either})(?:['’]s)?(?![a-z0-9])", re.IGNORECASE)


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
