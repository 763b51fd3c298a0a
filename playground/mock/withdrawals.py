"""Reads a fact being taken back, as in "I sold the Ford", and what then takes its place."""

from dataclasses import replace
from functools import lru_cache

from playground.mock.concepts import PERSONAL, concepts, weight
from playground.mock.statement import Statement
from playground.mock.text import pattern

_WITHDRAWS = pattern(
    r"^(?:i|we)(?:'ve| have)? (?:just )?(?:quit|left(?! \w+ \w+ (?:in|on|at))|sold|dropped|stopped|gave up"
    r"|got rid of)\b"
    r"|\b(?:no longer|any ?more|cancell?ed|called off)\b|取消了|不[^，是对]{1,10}了$|[卖辞戒]掉?了|离职"
)
_CALLED_OFF = pattern(r"\b(?:cancell?ed|called off)$|取消了$")
_SUCCEEDS = pattern(
    r"^(?:i|we)(?:'m (?:now )?(?:at|with|in)| bought| got an?| switched to) |^我?(?:现在)?[改换]"
)


@lru_cache(maxsize=4096)
def is_withdrawal(text: str) -> bool:
    return bool(_WITHDRAWS.search(text))


def withdraws(statement: Statement, earlier: Statement) -> bool:
    """ "I quit Amazon" takes back "I work at Amazon"."""
    if statement.needs - earlier.terms or earlier.needs - statement.terms:
        return False
    if _CALLED_OFF.search(statement.text):
        return bool(statement.holder) and statement.holder <= earlier.terms and "time" in earlier.families
    value = {concept for concept in concepts(earlier.value) if concept not in earlier.topic}
    return bool(earlier.topic and value) and weight(value & statement.terms) * 2 >= max(2, weight(value))


def succeeds(statement: Statement) -> bool:
    """Whether it gives what took the place of something just withdrawn: "and bought a Kia"."""
    return bool(_SUCCEEDS.search(statement.text)) and not statement.topic & PERSONAL


def in_place_of(earlier: Statement, statement: Statement) -> Statement:
    """The statement, made to answer whatever the earlier one did."""
    return replace(
        statement,
        topic=earlier.topic,
        hints=earlier.hints | statement.hints,
        terms=statement.terms | earlier.topic | earlier.hints,
        families=statement.families | earlier.families,
        holder=earlier.holder,
        needs=earlier.needs,
        person=earlier.person,
        single=earlier.single,
        corrects=True,
    )
