"""Suggests probes: the facts that the user plainly states, then distinctive sentences from all along."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeVar

from playground.core.message import Message
from playground.features.compare.probes import Probe
from playground.features.compare.progress import Progress, quietly
from playground.text.corrections import is_correction
from playground.text.facts import stated_facts
from playground.text.search import terms
from playground.text.sentences import sentences

MOST, ENOUGH = 30, 12
"""Stated facts are thinned to MOST. Fewer than ENOUGH are made up with distinctive sentences."""
_MOST_READ, _OPENING = 1000, 4000
"""User messages that are read for facts, and characters of each message."""
_WORD = re.compile(r"[\u3400-\u9fff]{2,6}|[^\W_][\w'’-]{2,39}")
_CLUES, _LONGEST_VALUE = 3, 6

Item = TypeVar("Item")


def suggest_probes(messages: Sequence[Message], progress: Progress = quietly) -> tuple[Probe, ...]:
    stated = evenly(list(_stated(messages, progress)), MOST)
    taken = {at for probe in stated for at in (*probe.evidence, *probe.outdated)}
    general = _distinctive(messages, taken, ENOUGH - len(stated)) if len(stated) < ENOUGH else ()
    return tuple(sorted((*stated, *general), key=lambda probe: probe.evidence))


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most` of them, evenly spaced, with the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[number * (len(items) - 1) // max(1, most - 1)] for number in range(most)]


def _stated(messages: Sequence[Message], progress: Progress) -> Iterator[Probe]:
    own = [at for at, message in enumerate(messages) if message.enabled and message.role == "user"]
    read = evenly(own, _MOST_READ)
    answers: dict[str, list[tuple[int, str]]] = {}
    for done, at in enumerate(read):
        for fact in stated_facts(messages[at].text[:_OPENING]):
            if 0 < len(terms(fact.value)) <= _LONGEST_VALUE:
                answers.setdefault(fact.question, []).append((at, fact.value))
        progress("Reading the transcript for facts", done / len(read))
    for question, (*earlier, (at, value)) in answers.items():
        outdated = sorted({was for was, old in earlier if was != at and terms(old) != terms(value)})
        # "What do I like?" may have several answers, and "Make that Thursday" may have changed this one.
        following = (messages[later].text for later in own[bisect_right(own, at) :][:1])
        if (not outdated or _corrects(messages[at].text)) and not any(
            _corrects(text) and not stated_facts(text[:_OPENING]) for text in following
        ):
            yield Probe(question, (at,), value, tuple(outdated))


def _corrects(text: str) -> bool:
    return any(map(is_correction, sentences(text[:_OPENING])))


def _distinctive(messages: Sequence[Message], taken: set[int], wanted: int) -> Iterator[Probe]:
    """From each stretch of the conversation, the sentence whose words are rarest in the rest."""
    spoken = [at for at, each in enumerate(messages) if each.enabled and each.role in ("user", "assistant")]
    found = {at: set(terms(messages[at].text[:_OPENING])) for at in spoken}
    holders = Counter(term for each in found.values() for term in each)
    free = [at for at in spoken if at not in taken and len(found[at]) > _CLUES]

    def rarity(words: Sequence[str] | set[str]) -> float:
        return sum(sorted((1 / holders[term] for term in set(words) if holders[term]), reverse=True)[:6])

    stretches = min(wanted, len(free))
    for number in range(stretches):
        stretch = free[number * len(free) // stretches : (number + 1) * len(free) // stretches]
        at = max(stretch, key=lambda at: (messages[at].role == "user", rarity(found[at])))
        sentence = max(sentences(messages[at].text[:_OPENING]), key=lambda each: rarity(terms(each)))
        words = list({tuple(terms(word)): word for word in _WORD.findall(sentence) if terms(word)}.values())
        clues = sorted(words, key=lambda word: -rarity(terms(word)))[:_CLUES]
        if clues:
            named = ", ".join(f"“{word}”" for word in words if word in clues)
            yield Probe(f"What was said about {named}?", (at,))
