"""A Plan: the decisions about one request, as the stages make them.

    0        head                       cut            turn_start       tail
    | opening |        older turns       |  recent turns  | task, rounds |  newest round
       kept     summarised, retrieved          kept          kept           always sent
                      or dropped

In a turn too long to send, the cut falls between two of its rounds, and its task is still sent.
System and pinned messages stay wherever they stand.
"""

from dataclasses import dataclass, field

from playground.core.context import Span
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.note import Note, NoteKind
from playground.memory.inputs import AssemblyInputs
from playground.memory.policy import Policy
from playground.memory.stand_ins import Mix
from playground.memory.totals import TokenTotals

UNLIMITED = 10**12


@dataclass(slots=True)
class Carried:
    """A Note in a request."""

    note: Note
    block: str
    """Its text, framed; empty if there is nothing to say or no room at all."""
    shortened: bool = False


@dataclass(slots=True)
class Plan:
    conversation: Conversation
    policy: Policy
    inputs: AssemblyInputs
    totals: TokenTotals
    last: int
    """Where the last message that is on stands, or the call that it answers. The TokenTotals ends here."""
    spare: int
    """Tokens of the budget that no stage has spent yet."""

    unmasked: Mix = field(init=False)
    mix: Mix = field(init=False)
    """Which messages are sent masked. Indexed, the running tokens of what a stage may keep or drop."""

    tail: int = 0
    turn_start: int = 0
    new: int | None = None
    """The current turn's user message, unless the turn has been answered."""
    tail_gaps: list[Span] = field(default_factory=list)
    tail_tokens: int = 0
    tail_messages: int = 0
    bare: bool = False
    """What may never be cut has already used up the budget."""
    facts: Carried | None = None

    head: int = 0
    cut: int = 0
    furthest_cut: int = 0
    """A summary that already reaches this far is worth a shorter recent stretch."""

    summary_room: int = 0
    summary: Carried | None = None
    due: dict[NoteKind, int] = field(default_factory=dict)
    """The Notes still to be made, and how many messages each must cover."""

    picks: list[Span] = field(default_factory=list)
    """The older turns that come back."""
    misses: list[Span] = field(default_factory=list)
    """Those that deserved to, and were too long."""

    @property
    def task(self) -> int | None:
        """The current turn's user message, if rounds that may be cut lie between it and the tail."""
        return self.new if self.new == self.turn_start < self.tail else None

    def sent(self, position: int, masked: bool = True) -> Message:
        """The message at `position`, or its stand-in."""
        stand_ins = (self.mix if masked else self.unmasked).at(position).stand_ins
        if stand_ins and position < len(stand_ins.conversation):
            return stand_ins.conversation[position]
        return self.conversation[position]

    def opener(self, cut: int) -> int | None:
        """The user message that is sent before a cut in the middle of its turn."""
        if cut >= self.turn_start:
            return self.task if cut > self.turn_start else None
        number = self.totals.turns_before(cut + 1)
        return self.totals.turns[number - 1] if number and self.totals.turns[number - 1] < cut else None

    def dropped_by(self, cut: int, running: Mix | list[int]) -> int:
        """How much of a running total lies before a cut and is not sent."""
        opener = self.opener(cut)
        return running[cut] - (0 if opener is None else running[opener + 1] - running[opener])

    @property
    def leaves_out_turns(self) -> bool:
        """Whether more is left out than a greeting that comes before the first user turn."""
        turns, spoken = self.totals.turns, self.totals.spoken
        opening = self.policy.budget is None and self.totals.turns_before(self.cut) == 0
        starts_there = (turns[0] if turns and turns[0] < self.last else self.new) == self.cut
        return spoken[self.cut] > spoken[self.head] and not (opening and starts_there)

    def turn_at(self, position: int) -> tuple[int, int]:
        """The start and stop of the older turn that holds this position."""
        turns, number = self.totals.turns, self.totals.turns_before(position + 1)
        start = turns[number - 1] if number else 0
        return max(start, self.head), min(turns[number], self.cut) if number < len(turns) else self.cut
