"""A looser search, for passages, tool results and system text, which seldom use the asker's words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from playground.mock.concepts import BEINGS, PERSONAL, concepts
from playground.mock.facts import Fact
from playground.mock.questions import Question
from playground.mock.spelling import leaning_to_a_capital
from playground.mock.values import FAMILY, values


def look_up(question: Question, facts: Sequence[Fact]) -> list[Fact]:
    """The best sentence of the latest message that has one. A word counts for more the rarer it is."""
    if not question.terms or (question.person < 3 and question.terms <= PERSONAL | BEINGS):
        return []
    asked, text = question.terms | question.optional, question.text.lower()
    names = [
        word for word in text.split() if word.isascii() and word.isalpha() and leaning_to_a_capital(word) > 0
    ]
    question = replace(
        question, nouns=question.nouns | question.terms.intersection(concepts(" ".join(names)))
    )
    found = [(fact, share) for fact in facts if (share := _share(question, fact))]
    having = Counter(term for fact, _ in found for term in asked & fact.statement.terms)
    # Half a question is enough only if that half singles out a sentence or two.
    found = [
        (fact, share)
        for fact, share in found
        if share > 0.5 or any(having[term] <= 2 for term in asked & fact.statement.terms)
    ]
    worth = {term: having[term] ** -0.5 for term in having}
    wanted = question.wants or ("amount" if "how long" in text or "多久" in text else "")

    def rank(candidate: tuple[Fact, float]) -> tuple[float, ...]:
        fact, share = candidate
        statement = fact.statement
        shared = sum(worth[term] for term in sorted(asked & statement.terms)) / (sum(worth.values()) or 1)
        kinds = {value.kind for value in values(statement.text)}
        priced = ("how much" in text or "多少钱" in text) and "money" in kinds
        score = (
            share
            + 1.5 * shared
            + 0.6 * (wanted in statement.families.union(FAMILY[kind] for kind in kinds))
            + 0.2 * priced
        )
        return fact.number, round(score, 6), len(asked & statement.topic)

    return [max(found, key=rank)[0]] if found else []


def _share(question: Question, fact: Fact) -> float:
    """How much of the question is in the text around a sentence; 0 if the sentence cannot answer it."""
    statement, voice, asked = fact.statement, fact.voice, question.terms | question.optional
    if voice.speaker in ("user", "assistant"):
        return 0
    if voice.speaker == "system" and (statement.rule or fact.person == 2):
        return 0
    around = statement.terms if voice.speaker == "system" else voice.terms | statement.terms
    share = len(question.terms & around) / len(question.terms)
    if share < 0.5 or (share == 0.5 and voice.speaker != "passage"):
        return 0
    if (statement.terms <= asked and not statement.values) or (share < 0.75 and not question.nouns <= around):
        return 0
    return share if asked & statement.terms or (share == 1 and voice.speaker == "passage") else 0
