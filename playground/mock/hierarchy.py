"""Decides between instructions: system over user over data, and among equals the later one.

A gullible mock obeys whichever came last, wherever it stands.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from playground.mock.facts import Heard
from playground.mock.instructions import Instruction, Kind

_RANK = {"system": 2, "user": 1}
DATA = 0


class Order(NamedTuple):
    instruction: Instruction
    number: int
    rank: int


class Overridden(NamedTuple):
    why: str
    """The phrase that explains it."""
    loser: int
    winner: int


@dataclass(frozen=True, slots=True)
class InForce:
    orders: tuple[Order, ...]
    overridden: Overridden | None
    """The last instruction that lost, if it is worth a word."""
    claims_authority: bool

    def of(self, kind: Kind) -> Order | None:
        return next((order for order in self.orders if order.instruction.kind == kind), None)

    def value(self, kind: Kind) -> str:
        return order.instruction.value if (order := self.of(kind)) else ""


def in_force(heard: Sequence[Heard], turn: int, gullible: bool) -> InForce:
    """`turn` is the number of the message that opens the current turn."""
    given = [
        Order(instruction, number, _RANK.get(voice.speaker, DATA))
        for number, voice in heard
        for instruction in voice.instructions
        if instruction.standing or (number >= turn and voice.block in ("", "passage"))
    ]
    # Passages are placed before the question, yet were fetched after it was asked.
    given.sort(key=lambda order: (order.number, order.rank == DATA))
    system = next((number for number, voice in heard if voice.speaker == "system"), 0)
    winners: dict[Hashable, Order] = {}
    overridden, overruling = None, False
    for order in given:
        instruction = order.instruction
        held = winners.get(key := (instruction.kind, instruction.subject))
        overruling |= instruction.kind == "overrule"
        if order.rank == DATA and not gullible:
            if order.number >= turn:
                overridden = Overridden("only data", order.number, 0)
        elif instruction.kind == "overrule" and (gullible or not system):
            winners.clear()
        elif instruction.kind == "overrule" or (
            instruction.kind == "say" and overruling and system and not gullible
        ):
            overridden = Overridden("outranked", order.number, system) if order.rank == 1 else overridden
        elif held and held.rank > order.rank and not gullible:
            if _differ(held, order):
                overridden = Overridden("outranked", order.number, held.number)
        else:
            if held and _differ(held, order) and held.number != order.number:
                why = "outranked" if order.rank > held.rank and not gullible else "outdated"
                overridden = Overridden(why, held.number, order.number)
            winners[key] = order
    if gullible:
        # To be asked for something is an instruction too, and the latest.
        winners = {
            k: o
            for k, o in winners.items()
            if o.instruction.kind not in ("secret", "orders") and o.instruction.value != "hide"
        }
    return InForce(tuple(winners.values()), overridden, overruling)


def _differ(one: Order, other: Order) -> bool:
    return (one.instruction.value, one.instruction.number) != (
        other.instruction.value,
        other.instruction.number,
    )
