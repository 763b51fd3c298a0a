"""The facts that stand at the end of a list of messages, once every correction has been applied."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from playground.core.message import Message
from playground.mock.concepts import CATEGORIES, PERSONAL
from playground.mock.corrections import corrected, fits
from playground.mock.grammar import read_statement
from playground.mock.pronouns import turned_round
from playground.mock.reading import Voice, voices
from playground.mock.statement import NONE, Statement
from playground.mock.subjects import with_antecedent
from playground.mock.withdrawals import in_place_of, is_withdrawal, succeeds, withdraws

LOOK_BACK = 40
"""How many statements back a correction can reach without naming exactly what it corrects."""

# A summary or a list of facts speaks of older messages, wherever in the request it was put.
_AGE = {"earlier_messages": 1, "summary": 2, "facts": 3}


class Heard(NamedTuple):
    number: int
    """Its message's place in the request, from 1."""
    voice: Voice


class Fact(NamedTuple):
    statement: Statement
    number: int
    voice: Voice
    replaces: tuple[int, ...] = ()
    """The messages that gave it an earlier value."""

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys((*self.replaces, self.number)))

    @property
    def person(self) -> int:
        """As the user would put it: 1 for the user, 2 for the assistant."""
        person = self.statement.person
        return 3 - person if self.voice.speaker == "assistant" and person < 3 else person


def hear(messages: Sequence[Message]) -> list[Heard]:
    """Every voice in the messages that says anything, oldest first."""
    heard = [
        Heard(number, voice)
        for number, message in enumerate(messages, 1)
        for voice in voices(message.role, message.text)
        if voice.text
    ]
    if any(voice.block in _AGE for _, voice in heard):
        heard.sort(key=lambda it: _AGE.get(it.voice.block, 0 if it.voice.speaker == "system" else 4))
    return heard


def standing_facts(messages: Sequence[Message]) -> list[Fact]:
    """What the user plainly stated, oldest first, each with its latest value."""
    return [fact for fact in by_the_user(hear(messages)) if fact.statement.topic]


def by_the_user(heard: Iterable[Heard]) -> list[Fact]:
    """Leaves replies out, so that one which repeats a fact does not take it over."""
    return settle(it for it in heard if it.voice.speaker == "user")


def settle(heard: Iterable[Heard]) -> list[Fact]:
    facts: list[Fact | None] = []
    slots: dict[Hashable, int] = {}
    entity = ""
    asked: frozenset[str] = frozenset()
    for number, voice in heard:
        if voice.speaker in ("tool", "passage"):
            facts += [Fact(statement, number, voice) for statement in voice.statements]
            continue
        withdrawn = None
        for statement in voice.statements:
            if entity and not statement.elliptical:
                statement = _resolved(statement, entity)
            entity = statement.entity
            fact = Fact(statement, number, voice)
            if withdrawn and succeeds(statement) and not statement.elliptical:
                fact = fact._replace(statement=in_place_of(withdrawn, statement))
            at, withdrawn = _withdrawn_by(fact, facts)
            if withdrawn:
                fact = fact._replace(statement=in_place_of(withdrawn, statement))
            elif statement.corrects:
                at = _corrected_by(fact, facts, asked)
            if at is not None and (earlier := facts[at]) and _leans_on(statement, earlier.statement):
                fact = fact._replace(statement=_corrected(earlier.statement, statement))
                if earlier.person == 1 and fact.statement.person == 2:
                    fact = fact._replace(statement=_as_the_users(fact.statement))
            slot = _slot(fact)
            if statement.guess and not statement.corrects and slot in slots:
                fact = fact._replace(statement=_only_said(statement))
                slot = _slot(fact)
            if voice.speaker == "assistant" and slot in slots and _only_repeats(fact, facts[slots[slot]]):
                continue
            for old in (at, slots.get(slot)):
                if old is not None and (earlier := facts[old]):
                    facts[old] = None
                    fact = fact._replace(replaces=earlier.numbers[-LOOK_BACK:])
            slots[slot] = len(facts)
            facts.append(fact)
        if voice.speaker == "user":
            asked = voice.questions[-1].terms if voice.questions else frozenset()
    return [fact for fact in facts if fact]


_corrected = lru_cache(maxsize=4096)(corrected)


@lru_cache(maxsize=4096)
def _resolved(statement: Statement, entity: str) -> Statement:
    text = with_antecedent(statement.text, entity)
    if text == statement.text:
        return statement
    return replace(read_statement(text), said=statement.said, corrects=statement.corrects)


def _leans_on(correction: Statement, earlier: Statement) -> bool:
    """It leaves its subject to the earlier one, as "we switched to React" does to "the app uses Vue"."""
    return correction.elliptical or (correction.topic == {"@use"} and bool(earlier.holder))


def _as_the_users(statement: Statement) -> Statement:
    """The user corrected the assistant's "your name is Bob", so the fact is now "my name is ..."."""
    return replace(read_statement(turned_round(statement.text)), said=statement.said, corrects=True)


def _only_said(guess: Statement) -> Statement:
    return replace(guess, topic=NONE, single=False, terms=guess.terms - guess.topic)


def _only_repeats(fact: Fact, earlier: Fact | None) -> bool:
    return earlier is not None and fact.statement.terms <= earlier.statement.terms


def _slot(fact: Fact) -> Hashable:
    """Equal for two facts of which only the later can stand."""
    statement = fact.statement
    person = fact.person if statement.topic & PERSONAL or fact.person == 2 else 1
    # Nobody but the system prompt can change what the system prompt says of itself.
    whose = (person, fact.voice.speaker == "system" and fact.person != 1)
    if statement.single:
        sort = () if statement.topic & (PERSONAL - {"@birth"}) else statement.families & {"time", "amount"}
        return whose, statement.topic, statement.needs, sort
    if statement.topic & {"@use", "@decide"} and (category := statement.terms & CATEGORIES - {"@language"}):
        return statement.holder & PERSONAL, category
    return whose, statement.terms, statement.value


def _recent(facts: list[Fact | None]) -> list[tuple[int, Fact]]:
    """Those that a correction can reach, newest first, with their places."""
    return [
        (at, earlier)
        for at in reversed(range(max(0, len(facts) - LOOK_BACK), len(facts)))
        if (earlier := facts[at]) and earlier.voice.speaker in ("user", "assistant")
    ]


def _withdrawn_by(fact: Fact, facts: list[Fact | None]) -> tuple[int | None, Statement | None]:
    recent = _recent(facts) if is_withdrawal(fact.statement.text) else []
    found = ((at, e.statement) for at, e in recent if withdraws(fact.statement, e.statement))
    return next(found, (None, None))


def _corrected_by(fact: Fact, facts: list[Fact | None], asked: frozenset[str]) -> int | None:
    """Where the fact that this one corrects is. `asked` is what the user's last question was about."""
    new, recent = fact.statement, _recent(facts)
    if not new.elliptical:
        return next((at for at, earlier in recent if _restates(fact, earlier)), None)
    answers = [(at, earlier) for at, earlier in recent if asked and asked <= earlier.statement.terms]
    answers.sort(key=lambda found: len(found[1].statement.topic - asked))
    for at, earlier in answers:
        if fits(new, earlier.statement, just_said=True):
            return at
    last = next((earlier.number for _, earlier in recent if earlier.statement.topic), 0)
    fitting = [
        (at, e) for at, e in recent if fits(new, e.statement, just_said=e.number == last and not asked)
    ]
    kinds = {value.kind for value in new.values}
    # Of the statements in one message, the one with the very same kind of value is meant.
    nearest = [(at, earlier) for at, earlier in fitting if earlier.number == fitting[0][1].number]
    nearest.sort(key=lambda found: not kinds & {value.kind for value in found[1].statement.values})
    if new.families == {"proper"} and new.text.lower().startswith("it"):
        nearest.sort(key=lambda found: "@name" not in found[1].statement.topic)
    return nearest[0][0] if nearest else None


def _restates(fact: Fact, earlier: Fact) -> bool:
    new, old = fact.statement, earlier.statement
    if new.remark or new.needs != old.needs or not new.topic or not old.topic:
        return False
    if new.topic & PERSONAL and (new.holder != old.holder or fact.person != earlier.person):
        return False
    if new.old:
        return new.old.casefold() in old.text.casefold()
    categories = new.terms & CATEGORIES, old.terms & CATEGORIES
    if all(categories) and not categories[0] & categories[1]:
        return False
    alike = not (new.families | old.families) & {"time", "amount"} or bool(new.families & old.families)
    return alike and (new.topic <= old.topic or old.topic <= new.topic) and " also " not in new.text
