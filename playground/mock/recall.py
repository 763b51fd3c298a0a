"""Finds the facts that answer a question."""

import re
from collections.abc import Sequence
from dataclasses import replace

from playground.mock.concepts import BEINGS, CATEGORIES, PERSONAL, concepts, with_implied
from playground.mock.facts import Fact
from playground.mock.questions import GENERIC, Question
from playground.mock.statement import Statement, person_of
from playground.mock.text import pattern
from playground.mock.values import FAMILY, values

MAX_ANSWERS = 3
_A_NAME = re.compile(r"(?!(?:The|This|That|My|Our|Your|All|It)\b)[A-Z][a-z]+(?: [A-Z][a-z]+)?")
_OF_ONESELF = pattern(r"\b(?:i|we|me|us)\b|我(?!们?的)")
_WHAT_IS = pattern(r"\bwhat(?:'?s| is| are| was) (?:the|my|our|an?)\b|是什么")
_UNLIKE = PERSONAL - {"@like", "@dislike"}


def recall(question: Question, facts: Sequence[Fact]) -> list[Fact]:
    """The latest of the best matches, or several where a topic has many values, as allergies do."""
    ranked = [
        (rank, fact)
        for fact in facts
        if not question.terms.isdisjoint(fact.statement.terms) and (rank := _rank(question, fact))
    ]
    if not ranked:
        return _in_other_words(question, facts) or _in_the_same_words(question, facts)
    top = max(rank for rank, _ in ranked)
    best = [fact for rank, fact in ranked if rank == top]
    last = best[-1].statement
    if last.single or not last.topic & question.terms or question.wants:
        return best[-1:]
    return [fact for fact in best if fact.statement.topic == last.topic][-MAX_ANSWERS:]


def _in_other_words(question: Question, facts: Sequence[Fact]) -> list[Fact]:
    """ "My name and age" is two questions, and "how many guests are coming" is about the guests."""
    if len(both := question.terms & PERSONAL) > 1 and re.search(" and |和", question.text):
        each = (replace(question, terms=question.terms - both | {one}) for one in sorted(both))
        return [fact for part in each for fact in recall(part, facts)]
    if question.optional and "how many" in question.text.lower():
        counted = [
            f
            for f in facts
            if question.optional <= f.statement.terms and _rank(replace(question, terms=question.optional), f)
        ]
        return counted[-1:]
    return []


def _in_the_same_words(question: Question, facts: Sequence[Fact]) -> list[Fact]:
    """The last resort, whatever the grammar: the latest clause with all the question's words, and more."""
    asked = question.terms | (question.optional - GENERIC)
    if not asked or question.advice or asked <= PERSONAL | BEINGS:
        return []
    # One word is too little for "what is the budget?", which a mere mention of it does not answer.
    if len(asked) < 2 and (question.points_back or _WHAT_IS.search(question.text)):
        return []
    for fact in reversed(facts):
        statement = fact.statement
        if not asked < statement.terms or statement.remark or fact.voice.speaker not in ("user", "assistant"):
            continue
        # "The cat ate my homework" is about the cat, and still tells of my homework.
        in_passing = asked.isdisjoint(statement.holder | PERSONAL) and "@past" not in statement.needs
        in_passing &= question.person in (3, person_of(statement.value))
        anywhere = {FAMILY[value.kind] for value in values(statement.text)} | statement.families
        placed = len(asked) > 1 or (statement.elliptical and not statement.values)
        if (in_passing or _about_the_same_one(question, fact)) and (
            not question.wants or question.wants in anywhere or (question.wants == "place" and placed)
        ):
            return [fact]
    return []


def _done_by_another(question: Question, statement: Statement) -> bool:
    """What my sister or Hana bought does not answer "what did I buy?"."""
    if not _OF_ONESELF.search(question.text) or _OF_ONESELF.search(statement.text, 1):
        return False
    if question.terms & (PERSONAL | BEINGS) or statement.text.startswith(("I ", "i ", "I'", "We ", "we ")):
        return False
    named = statement.holder if _A_NAME.fullmatch(statement.subject) else frozenset()
    doer = named | BEINGS.intersection(concepts(statement.text)[:1])
    return bool(doer) and doer.isdisjoint(question.terms | question.optional)


def _rank(question: Question, fact: Fact) -> tuple[float, ...] | None:
    statement, asked = fact.statement, question.terms
    mentioned = asked | question.optional
    if not _about_the_same_one(question, fact) or not _has_what_is_wanted(question, fact):
        return None
    share = len(asked & statement.terms) / len(asked)
    on_topic = bool(with_implied(statement.topic) & asked)
    named_in_full = on_topic and statement.single and statement.topic <= mentioned
    if share < 1:
        missing = asked - statement.terms
        if missing & (PERSONAL | BEINGS) or asked & PERSONAL or question.advice:
            return None
        if not (
            (named_in_full and share >= 0.5)
            or share >= 0.66
            or (statement.topic and len(asked - missing) >= 2)
        ):
            return None
    if not question.yes_or_no and statement.terms <= mentioned and not statement.values:
        return None
    if (
        not on_topic
        and not statement.values
        and not question.yes_or_no
        and len(asked) < 2
        and not question.who
    ):
        return None
    wanted, has = question.optional & CATEGORIES, statement.terms & CATEGORIES
    if wanted and has and not wanted & has:
        return None
    if statement.holder and question.optional and not on_topic and not question.optional & statement.terms:
        return None
    return (
        share,
        not statement.remark,
        on_topic,
        len(question.optional & statement.terms),
        not question.wants or question.wants in statement.families,
        -len(statement.topic - mentioned) if on_topic else 0,
        fact.voice.speaker not in ("tool", "passage"),
        bool(statement.values) or bool(asked & PERSONAL) or statement.corrects or not statement.single,
    )


def _about_the_same_one(question: Question, fact: Fact) -> bool:
    """ "My name" is not "my dog's name", "your name" or "the name of the hotel"."""
    statement, mentioned = fact.statement, question.terms | question.optional
    if "@past" in statement.needs - mentioned or _done_by_another(question, statement):
        return False
    if question.of_another and statement.holder:
        return True
    if question.who and question.terms - statement.topic:
        return True
    if statement.needs - mentioned and not _by_another_word(question, fact):
        return False
    if not question.terms & PERSONAL:
        return not (question.person == 1 and fact.person == 2)
    if statement.holder:
        of_a_category = "@like" in question.terms and not statement.needs and fact.person == 1
        return (
            bool(statement.holder & mentioned)
            or _by_another_word(question, fact)
            or (of_a_category and not mentioned - PERSONAL)
        )
    if question.of_another or (question.terms & _UNLIKE and question.terms & BEINGS - statement.topic):
        return bool(question.terms & BEINGS)
    if not statement.topic & PERSONAL and question.terms <= PERSONAL:
        return False
    if question.person == 3 or fact.person == question.person:
        return True
    return question.person == 1 and fact.person == 3 and fact.voice.speaker != "passage"


def _by_another_word(question: Question, fact: Fact) -> bool:
    """The question says "my pet" for a dog, or "Grace" for "my sister Grace"."""
    statement = fact.statement
    if len(statement.needs) != 1:
        return False
    return bool(question.terms & (statement.terms & BEINGS | statement.holder) - statement.needs)


def _has_what_is_wanted(question: Question, fact: Fact) -> bool:
    statement = fact.statement
    if not question.wants or question.wants in statement.families:
        return True
    if question.wants == "place":
        return "proper" in statement.families or bool(question.terms & PERSONAL - {"@birth"})
    return question.wants == "amount" and bool(question.terms & PERSONAL)


def look_up(question: Question, facts: Sequence[Fact]) -> list[Fact]:
    """A looser search, for passages, tool results and system text, which seldom use the asker's words.

    The sentence must share a word with the question, and the text around it at least half of them.
    """
    asked = question.terms | question.optional
    if not question.terms or (question.person < 3 and question.terms <= PERSONAL | BEINGS):
        return []
    best: tuple[float, ...] = ()
    found = []
    for fact in facts:
        statement, voice = fact.statement, fact.voice
        if voice.speaker in ("user", "assistant") or (
            voice.speaker == "system" and (statement.rule or fact.person == 2)
        ):
            continue
        around = statement.terms if voice.speaker == "system" else voice.terms | statement.terms
        share = len(question.terms & around) / len(question.terms)
        if (
            share < 0.5
            or (share == 0.5 and voice.speaker != "passage")
            or (statement.terms <= asked and not statement.values)
        ):
            continue
        if share < 0.75 and not question.nouns <= around:
            continue
        shared = len(asked & statement.terms)
        if not shared and (share < 1 or voice.speaker != "passage"):
            continue
        wanted = question.wants or (
            "amount" if "how long" in question.text.lower() or "多久" in question.text else ""
        )
        priced = "how much" in question.text.lower() and any(
            value.kind == "money" for value in statement.values
        )
        rank = (
            fact.number,
            share + shared / len(asked) + 0.6 * (wanted in statement.families) + 0.2 * priced,
            len(asked & statement.topic),
        )
        if rank > best:
            best, found = rank, [fact]
    return found
