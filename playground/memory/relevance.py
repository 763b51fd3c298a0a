"""Ranks older turns by how much they bear on the new message.

Each message is scored by the words that it shares with the query and, with `embed`, by its meaning.
Four things that hold of conversations then adjust the scores:

- The best matches show what other words the subject goes by, so those are searched for too.
- An answer seldom repeats its question's words, so a score spreads to its neighbours.
- A question that names a speaker is mostly answered by that speaker.
- A fact is stated once and echoed often, so a message that brings new words counts for more.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

from playground.core.context import Span
from playground.memory.catalogue import Catalogue, catalogue_of
from playground.memory.meanings import similarities
from playground.memory.plan import Plan
from playground.memory.query import Query, queries_for
from playground.search import local_embedder, terms

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Scores: TypeAlias = "NDArray[np.float64]"

FEEDBACK_MESSAGES, FEEDBACK_TERMS, FEEDBACK_WEIGHT = 5, 30, 0.2
SPREAD = (0.25, 0.35, 1, 0.7, 0.25)
"""What a message's score gives to the two before it, to itself, and to the two after it."""
OTHER_SPEAKERS = 0.4
NOVELTY = 0.2
"""The power to which a message's count of first mentions is raised."""
BEST_FIRST = 3
"""So many turns are taken by score alone. The rest go by score over the square root of their length."""


def most_relevant(plan: Plan) -> Iterator[Span]:
    import numpy as np

    ledger, cut = plan.ledger, plan.cut
    starts = ledger.turns[ledger.turns_before(plan.head) : ledger.turns_before(cut)]
    if not starts or not (queries := queries_for(plan)):
        return
    catalogue = catalogue_of(plan)
    speakers = catalogue.speakers(cut)
    named = [name for name in speakers if _naming([name]).search(queries[0].text)]

    by_words = [query.weight * _scaled(catalogue.words.scores(query.text, cut)) for query in queries]
    by_meaning = _by_meaning(plan, queries, named)
    own = sum(by_words) + by_meaning
    own += FEEDBACK_WEIGHT * _by_feedback(catalogue, own, queries)
    scores = np.convolve(own, SPREAD)[2:-2] * (1.0 + np.asarray(catalogue.first_mentions[:cut])) ** NOVELTY
    if named:
        scores *= OTHER_SPEAKERS
        for name in named:
            scores[speakers[name]] /= OTHER_SPEAKERS

    stops = [*starts[1:], cut]
    best = _scaled(np.maximum.reduceat(scores, starts))
    lengths = np.diff([ledger.loose[at] for at in (*starts, cut)])
    for turn in _order(best, lengths):
        start, stop = starts[turn], stops[turn]
        shared = [each[start:stop].max() for each in by_words]
        if max(shared) > by_meaning[start:stop].max() / 2:
            why = f"shares words with {queries[shared.index(max(shared))].about}"
        elif by_meaning[start:stop].any():
            why = f"close in meaning to {queries[0].about}"
        else:
            why = "shares words with a match" if own[start:stop].any() else "next to a match"
        yield Span(start, stop, "retrieved", why, round(float(best[turn]), 3))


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
            queries, similarities(plan, plan.given.embedder or local_embedder(), texts), strict=True
        ):
            if near.any():
                above = np.round(near - near[near != 0].mean(), 5).astype(np.float64) * (near != 0)
                scores += query.weight * _scaled(np.maximum(above, 0))
    return scores


def _by_feedback(catalogue: Catalogue, scores: Scores, queries: Sequence[Query]) -> Scores:
    """Pseudo-relevance feedback: a second search, for the telling words of the best matches."""
    size, index = len(scores), catalogue.words
    leaders = [at for at in (-scores).argsort(kind="stable")[:FEEDBACK_MESSAGES].tolist() if scores[at] > 0]
    asked = {term for query in queries for term in terms(query.text)}
    weights = Counter[str]()
    for at in leaders:
        words = dict.fromkeys(terms(catalogue.said[at][:2000]))
        for term in words:
            if term not in asked and index.holding(term, size) > 1:
                weights[term] += scores[at] * index.rarity(term, size) / len(words) ** 0.5
    found = index.weighted_scores(dict(weights.most_common(FEEDBACK_TERMS)), size)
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
