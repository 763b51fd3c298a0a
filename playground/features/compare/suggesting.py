"""Suggests probes: the facts that the user plainly states, then distinctive sentences from all along."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeVar

from playground.core.message import Message
from playground.features.compare.probes import Probe
from playground.features.compare.progress import Progress, quietly
from playground.features.compare.wording import sentences
from playground.mock import Statement, standing_facts, statements
from playground.text.search import terms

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
    said = [Message.of("user", messages[at].text[:_OPENING]) for at in read]
    for done, message in enumerate(said):
        statements(message.text)  # The slow part, which the mock remembers.
        progress("Reading the transcript for facts", done / len(said))
    facts = [fact for fact in standing_facts(said) if _is_worth_asking(fact.statement)]
    # A question with several answers, such as "What do I like?", has no one piece of evidence.
    asked = Counter(fact.statement.question for fact in facts)
    for fact in facts:
        if asked[fact.statement.question] > 1:
            continue
        value, evidence = fact.statement.value, [read[fact.number - 1]]
        earlier = [read[number - 1] for number in fact.numbers if number != fact.number]
        if earlier and any(each.elliptical for each in statements(said[fact.number - 1].text)):
            evidence.insert(0, earlier[0])  # "Make that Thursday" means nothing alone.
        outdated = (at for at in earlier if not set(terms(value)) <= set(terms(messages[at].text[:_OPENING])))
        yield Probe(fact.statement.question, tuple(evidence), value, tuple(outdated))


def _is_worth_asking(statement: Statement) -> bool:
    """A short value that is the user's own, or a name or figure. "That is great" is neither."""
    if not statement.question or statement.remark or not 0 < len(terms(statement.value)) <= _LONGEST_VALUE:
        return False
    return bool(statement.values) or (statement.person == 1 and not statement.holder)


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
