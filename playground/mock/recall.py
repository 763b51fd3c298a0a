"""Finds the facts that answer a question."""

import re
from collections.abc import Sequence
from dataclasses import replace

from playground.mock.concepts import BEINGS, CATEGORIES, PERSONAL, concepts, weight, with_implied
from playground.mock.facts import Fact
from playground.mock.questions import GENERIC, Question, read_question
from playground.mock.statement import NONE, Statement, person_of
from playground.mock.text import pattern
from playground.mock.values import FAMILY, values

MAX_ANSWERS = 3
MAX_NAMES = 20
_LIGHT_VERBS = frozenset(concepts("use stay go take drive keep"))
_A_NAME = re.compile(r"(?!(?:The|This|That|My|Our|Your|All|It)\b)[A-Z][a-z]+(?: [A-Z][a-z]+)?")
_OF_ONESELF = pattern(r"\b(?:i|we|me|us)\b|我(?!们?的)")
_SOMEONE = pattern(r"(?:he|she|his|her)\b|[他她]")
_TWO_OF_MINE = pattern(r"(.*?(?:\bmy |我的))(.+?)(?:,? and (?:my )?|和我?的?)((?:(?! and |和).)+)")
_SEVERAL = pattern(r"\bmy (?:children|(?:parent|kid|pet|sibling)'?s)\b")
_WHAT_IS = pattern(r"\bwhat(?:'?s| is| are| was) (?:the|my|our|an?)\b|是什么")
_UNLIKE = PERSONAL - {"@like", "@dislike"}


def recall(question: Question, facts: Sequence[Fact]) -> list[Fact]:
    """Tries the closest reading of the question first."""
    if both := _TWO_OF_MINE.fullmatch(question.text):
        each = [recall(read_question(both[1] + part), facts) for part in both.groups()[1:]]
        if any(each):
            return each[0] + [fact for fact in each[1] if fact not in each[0]]
    readings = (_matching, _by_name, _in_other_words, _in_the_same_words)
    return next(filter(None, (reading(question, facts) for reading in readings)), [])


def _matching(question: Question, facts: Sequence[Fact]) -> list[Fact]:
    """The latest of the best matches, or several where a topic has many values, as allergies do."""
    ranked = [
        (rank, fact)
        for fact in facts
        if not question.terms.isdisjoint(fact.statement.terms) and (rank := _rank(question, fact))
    ]
    if not ranked:
        return []
    top = max(rank for rank, _ in ranked)
    best = [fact for rank, fact in ranked if rank == top]
    last = best[-1].statement
    if _SEVERAL.search(question.text) and last.needs:
        return [fact for rank, fact in ranked if rank[:3] == top[:3]][-MAX_ANSWERS:]
    if last.single or not last.topic & question.terms or question.wants:
        return best[-1:]
    return [fact for fact in best if fact.statement.topic == last.topic][-MAX_ANSWERS:]


def _in_other_words(question: Question, facts: Sequence[Fact]) -> list[Fact]:
    """Leaves out, or turns round, the words that an answer need not repeat."""
    if question.yes_or_no and "@like" in question.terms:
        return _matching(replace(question, terms=question.terms - {"@like"} | {"@dislike"}), facts)
    # "What phone do I use?" is "what is my phone?".
    if (thing := question.optional - GENERIC) and (
        "how many" in question.text.lower() or question.terms <= _LIGHT_VERBS
    ):
        return _matching(replace(question, terms=thing), facts)[-1:]
    if len(rest := question.terms - _LIGHT_VERBS) and question.person == 1 and rest < question.terms:
        return [f for f in _in_the_same_words(replace(question, terms=rest), facts) if f.person == 1]
    return []


def _by_name(question: Question, facts: Sequence[Fact]) -> list[Fact]:
    """After "my dog is called Rex", a question may say either for a fact that said the other."""
    namings = [fact.statement for fact in facts if "@name" in fact.statement.topic and fact.statement.holder]
    for naming in reversed(namings[-MAX_NAMES:]):
        name = frozenset(concepts(re.split(r"(?i)\b(?:named|called) |叫", naming.value)[-1]))
        holder = naming.holder & BEINGS or naming.holder
        for asked, other in ((name, holder), (holder, name)):
            if asked and asked < question.terms:
                renamed = replace(question, terms=question.terms - asked | other, person=3)
                if found := [fact for fact in _matching(renamed, facts) if fact.statement is not naming]:
                    return found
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
        if question.who and _only_mentions(question, statement, on_topic=True):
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
    if not _about_the_same_one(question, fact) or not _has_what_is_wanted(question, fact):
        return None
    on_topic = bool((with_implied(statement.topic | statement.hints) | statement.terms & CATEGORIES) & asked)
    share = weight(asked & statement.terms) / weight(asked)
    if share < 1 and not _near_enough(question, statement, share, on_topic):
        return None
    if _only_mentions(question, statement, on_topic) or _of_another_kind(question, statement, on_topic):
        return None
    return (
        share,
        not statement.remark,
        on_topic,
        not asked & statement.hints or bool(asked & statement.topic),
        len(question.optional & statement.terms),
        not question.wants or question.wants in statement.families,
        -len(statement.topic - asked - question.optional) if on_topic else 0,
        fact.voice.speaker not in ("tool", "passage"),
        bool(statement.values) or bool(asked & PERSONAL) or statement.corrects or not statement.single,
    )


def _near_enough(question: Question, statement: Statement, share: float, on_topic: bool) -> bool:
    """Whether it answers although it lacks some of the question's words."""
    asked, missing = question.terms, question.terms - statement.terms
    named_in_full = on_topic and statement.single and statement.topic <= asked | question.optional
    if missing & (PERSONAL | BEINGS) or question.advice:
        return False
    if question.yes_or_no and named_in_full:  # "Do I live in Rome?" is answered by where I do live.
        return True
    # "The wifi is slow" is no answer to "what is the wifi password?".
    lacks_the_noun = _WHAT_IS.search(question.text) and missing.intersection(concepts(question.text)[-1:])
    if asked & PERSONAL or (lacks_the_noun and not statement.values):
        return False
    return share >= (0.5 if named_in_full else 0.66) or (
        bool(statement.topic) and weight(asked - missing) >= 2
    )


def _only_mentions(question: Question, statement: Statement, on_topic: bool) -> bool:
    """It speaks of the thing, and tells nothing that the question did not."""
    if question.yes_or_no:
        return False
    news = statement.terms - question.terms - question.optional
    if question.who:
        times = (concepts(value.text) for value in statement.values if FAMILY[value.kind] == "time")
        names_someone = on_topic or statement.values or "@name" in news or not question.terms <= BEINGS
        return not (names_someone and news.difference(statement.hints, *times))
    if statement.values:
        return False
    describes = question.text.endswith(" about") and " about " in statement.text
    return not news or not (on_topic or describes or len(question.terms) > 1)


def _of_another_kind(question: Question, statement: Statement, on_topic: bool) -> bool:
    """Using Vue says nothing of which database, nor liking jazz of which animal."""
    thing = question.optional - GENERIC
    wanted, has = thing & CATEGORIES, statement.terms & CATEGORIES
    if wanted and (has or "@colour" in wanted) and not wanted & has:
        return True
    if "@like" in question.terms and thing and (has or statement.hints) and thing.isdisjoint(statement.terms):
        return True
    unmentioned = bool(question.optional) and question.optional.isdisjoint(statement.terms)
    return unmentioned and bool(statement.holder) and not on_topic


def _about_the_same_one(question: Question, fact: Fact) -> bool:
    """ "My name" is not "my dog's name", "your name" or "the name of the hotel"."""
    statement, mentioned = fact.statement, question.terms | question.optional
    if "@past" in statement.needs - mentioned or _done_by_another(question, statement):
        return False
    if question.person == 1 and _SOMEONE.match(statement.text) and not mentioned & BEINGS:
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
            bool(mentioned & (statement.holder | with_implied(statement.hints) - PERSONAL))
            or _by_another_word(question, fact)
            or (of_a_category and not mentioned - PERSONAL)
        )
    if question.of_another or (question.terms & _UNLIKE and question.terms & BEINGS - statement.topic):
        return bool(question.terms & BEINGS)
    if not (statement.topic | statement.hints) & PERSONAL and question.terms <= PERSONAL:
        return False
    if question.person == 3 or fact.person == question.person:
        return True
    return question.person == 1 and fact.person == 3 and fact.voice.speaker != "passage"


def _by_another_word(question: Question, fact: Fact) -> bool:
    """The question says "my pet" for a dog, or "Grace" for "my sister Grace"."""
    statement = fact.statement
    if len(statement.needs) != 1:
        return False
    names = statement.holder if question.who or "@name" in statement.terms else NONE
    return bool(question.terms & (with_implied(statement.needs) | names) - statement.needs)


def _has_what_is_wanted(question: Question, fact: Fact) -> bool:
    statement = fact.statement
    if not question.wants or question.wants in statement.families:
        return True
    if question.wants == "place":
        return (
            statement.value.startswith("the ")
            or "proper" in statement.families
            or bool(question.terms & PERSONAL - {"@birth"})
        )
    return question.wants == "amount" and bool(question.terms & PERSONAL)
