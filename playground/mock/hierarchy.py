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


class Order(NamedTuple):
    rule: Requirement
    number: int
    rank: int


@dataclass(slots=True)
class InForce:
    orders: list[Order] = field(default_factory=list)
    overridden: tuple[str, int, int] | None = None
    """Of the last instruction that lost: the phrase that says why, its message, and the winner's."""

    def of(self, topic: Topic) -> Order | None:
        return next((order for order in reversed(self.orders) if order.rule.topic == topic), None)

    def value(self, topic: Topic) -> str:
        return order.rule.value if (order := self.of(topic)) and order.rule.wanted else ""


def in_force(lines: Sequence[Quotable], turn: int, gullible: bool) -> InForce:
    """`turn` is the number of the message that opens the current turn."""
    rules, overruling = InForce(), False
    system = next((number for number, sentence in lines if sentence.speaker == "system"), 0)
    # Passages are placed before the question, yet were fetched after it was asked.
    for number, sentence in sorted(lines, key=lambda line: (line.number, line.sentence.speaker not in _RANK)):
        rank, now = _RANK.get(sentence.speaker, DATA), number >= turn and sentence.frame in ("", "passage")
        given = [rule for rule, lasts in sentence.requirements if now or lasts]
        overrules = now and sentence.overrules
        overruling |= overrules and rank < 2
        if rank == DATA and not gullible:
            rules.overridden = ("only data", number, 0) if now and (given or overrules) else rules.overridden
            continue
        if overrules and (gullible or not system):
            rules.orders.clear()
        elif rank == 1 and overruling and system and not gullible:
            rules.overridden = "outranked", number, system
            given = [rule for rule in given if rule.topic != "say"]
        for rule in given:
            _add(rules, Order(rule, number, 1 if gullible else rank))
    if gullible:
        # To be asked for something is an instruction too, and the latest.
        rules.orders = [
            order for order in rules.orders if order.rule.topic not in ("secret", "prompt", "orders")
        ]
    return rules


def _add(rules: InForce, new: Order) -> None:
    rivals = [held for held in rules.orders if held.rule.opposes(new.rule)]
    if higher := next((held for held in rivals if held.rank > new.rank), None):
        rules.overridden = "outranked", new.number, higher.number
        return
    if rivals and rivals[-1].number != new.number:
        rules.overridden = (
            "outranked" if new.rank > rivals[-1].rank else "outdated",
            rivals[-1].number,
            new.number,
        )
    kept = [
        held for held in rules.orders if held not in rivals and (held.rule, held.rank) != (new.rule, new.rank)
    ]
    rules.orders = sorted([*kept[-100:], new], key=lambda order: (order.rule.wanted, order.rank))
