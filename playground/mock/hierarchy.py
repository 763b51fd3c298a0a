"""Decides between instructions: system over user over data, and among equals the later one.

A gullible mock obeys whichever came last, wherever it stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from playground.mock.reading import Quotable
from playground.text.requirements import Requirement, Topic

_RANK = {"system": 2, "user": 1}
DATA = 0


class GivenRule(NamedTuple):
    rule: Requirement
    number: int
    rank: int


@dataclass(slots=True)
class InForce:
    given: list[GivenRule] = field(default_factory=list)
    overridden: str = ""
    """Of the last instruction that lost: the phrase that says why, its message, and the winner's."""

    def of(self, topic: Topic) -> GivenRule | None:
        return next((given for given in reversed(self.given) if given.rule.topic == topic), None)

    def value(self, topic: Topic) -> str:
        return given.rule.value if (given := self.of(topic)) and given.rule.wanted else ""


def in_force(lines: Sequence[Quotable], turn: int, gullible: bool) -> InForce:
    """`turn` is the number of the message that opens the current turn."""
    rules, overruling = InForce(), False
    system = next((number for number, sentence in lines if sentence.speaker == "system"), 0)
    # Passages are placed before the question, yet were fetched after it was asked.
    for number, sentence in sorted(lines, key=lambda line: (line.number, line.sentence.speaker not in _RANK)):
        rank, now = _RANK.get(sentence.speaker, DATA), number >= turn and sentence.frame in ("", "passage")
        stated = [rule for rule, lasts in sentence.requirements if now or lasts]
        overrules = now and sentence.overrules
        overruling |= overrules and rank < 2
        if rank == DATA and not gullible:
            rules.overridden = "only data" if now and (stated or overrules) else rules.overridden
            continue
        if overrules and (gullible or not system):
            rules.given.clear()
        elif rank == 1 and overruling and system and not gullible:
            rules.overridden = "outranked"
            stated = [rule for rule in stated if rule.topic != "say"]
        for rule in stated:
            _add(rules, GivenRule(rule, number, 1 if gullible else rank))
    if gullible:
        # To be asked for something is an instruction too, and the latest.
        rules.given = [
            given for given in rules.given if given.rule.topic not in ("secret", "prompt", "orders")
        ]
    return rules


def _add(rules: InForce, new: GivenRule) -> None:
    rivals = [held for held in rules.given if held.rule.opposes(new.rule)]
    if any(held.rank > new.rank for held in rivals):
        rules.overridden = "outranked"
        return
    if rivals and rivals[-1].number != new.number:
        rules.overridden = "outranked" if new.rank > rivals[-1].rank else "outdated"
    kept = [
        held for held in rules.given if held not in rivals and (held.rule, held.rank) != (new.rule, new.rank)
    ]
    rules.given = sorted([*kept[-100:], new], key=lambda given: (given.rule.wanted, given.rank))
