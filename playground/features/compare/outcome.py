"""An Outcome: what one policy cost on some conversations, and what it kept of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from playground.analysis.ledger import Ledger
from playground.analysis.needs import Need
from playground.analysis.replay import Replay
from playground.core.billing import Usage
from playground.features.compare.survival import SENT, State
from playground.memory import Policy

FEWEST_CHECKED, FEWEST_REACHING_BACK = 10, 5


@dataclass(frozen=True, slots=True)
class Recall:
    """What became of each probe's fact when it was asked."""

    states: tuple[State, ...]

    def share(self, *states: State) -> float | None:
        """None without probes."""
        return sum(state in states for state in self.states) / len(self.states) if self.states else None

    @property
    def sent(self) -> float | None:
        """The share that the request held outside any summary. This is the figure called recall."""
        return self.share(*SENT)

    @property
    def in_summary(self) -> float | None:
        return self.share("present in a summary")

    @property
    def stale(self) -> float | None:
        return self.share("stale")


class Lack(NamedTuple):
    """A call whose request does not hold all that its reply used."""

    replay: Replay
    number: int
    """Among its conversation's calls, from 1."""
    position: int
    """Of its reply."""
    needs: tuple[Need, ...]


@dataclass(frozen=True, eq=False)
class Outcome:
    label: str
    policy: Policy | None
    """None for a log's own requests, which cannot be taken to Chat or put to a model."""
    replays: Sequence[Replay]
    recall: Recall
    probe_counts: Sequence[int]
    """How many of the probes belong to each replay."""

    @cached_property
    def ledger(self) -> Ledger:
        """Of all the conversations, with the calls that made Notes."""
        return Ledger.joining(replay.ledger for replay in self.replays)

    @property
    def usage(self) -> Usage:
        return self.ledger.usage

    @property
    def cost(self) -> Decimal | None:
        return self.ledger.cost

    @property
    def cost_each(self) -> Decimal | None:
        """Of the average conversation."""
        return None if self.cost is None else self.cost / len(self.replays)

    @cached_property
    def notes(self) -> Ledger:
        return Ledger([call for call in self.ledger.calls if call.purpose != "reply"])

    @property
    def cached_share(self) -> float:
        return self.usage.cached / self.usage.input if self.usage.input else 0

    @cached_property
    def largest(self) -> int:
        """Tokens in the longest request for a reply."""
        return max((call.usage.input for call in self.ledger.calls if call.purpose == "reply"), default=0)

    @cached_property
    def first_overflow(self) -> int | None:
        """The earliest turn with a request that does not fit the window."""
        return min(
            (each.replayer.turn_at(each.overflows[0]) for each in self.replays if each.overflows),
            default=None,
        )

    @cached_property
    def refetches(self) -> Ledger:
        return Ledger([call for replay in self.replays for call in replay.refetches])

    @cached_property
    def bill(self) -> Decimal:
        """The cost, or input tokens where the price is unknown."""
        return Decimal(self.usage.input) if self.cost is None else self.cost

    @cached_property
    def expense(self) -> Decimal:
        """What policies are ranked by: the bill, and that of fetching again what calls lacked."""
        return self.bill + (self.refetches.usage.input if self.cost is None else self.refetches.cost or 0)

    @cached_property
    def can_be_judged(self) -> bool:
        """Whether there are probes, or enough Needs, to show what a policy loses."""
        if self.recall.states:
            return True
        drops = self.policy and self.policy.drops_messages
        if drops and sum(each.replayer.needs.reaching_back for each in self.replays) < FEWEST_REACHING_BACK:
            return False  # Such Needs would be met with no history at all.
        calls = sum(len(replay.replies) for replay in self.replays)
        return self.calls_with_needs >= max(FEWEST_CHECKED, calls / 5)

    @property
    def in_words(self) -> str:
        return self.policy.in_words if self.policy else self.label.capitalize()

    @cached_property
    def calls_with_needs(self) -> int:
        return sum(len(replay.replayer.needs.by_reply) for replay in self.replays)

    @cached_property
    def lacks(self) -> list[Lack]:
        return [
            Lack(replay, number, position, replay.lacks[position])
            for replay in self.replays
            for number, position in enumerate(replay.replies, 1)
            if position in replay.lacks
        ]

    @property
    def calls_intact(self) -> float | None:
        """Of the calls that have Needs, the share whose request holds them all. None if none has any."""
        checked = self.calls_with_needs
        return (checked - len(self.lacks)) / checked if checked else None

    @property
    def drops_task(self) -> bool:
        return any(replay.drops_task for replay in self.replays)

    @cached_property
    def parts(self) -> list["Outcome"]:
        """One for each conversation."""
        bounds = pairwise(accumulate(self.probe_counts, initial=0))
        return [
            Outcome(self.label, self.policy, [replay], Recall(self.recall.states[start:stop]), [stop - start])
            for replay, (start, stop) in zip(self.replays, bounds, strict=True)
        ]

    @property
    def facts_lost(self) -> int:
        return sum(state not in SENT for state in self.recall.states)

    def worst(self, most: int = 5) -> list["Outcome"]:
        """The parts that lose something: most calls first, and then most facts."""
        losing = (each for each in self.parts if each.lacks or each.facts_lost)
        return sorted(losing, key=lambda each: (-len(each.lacks), -each.facts_lost))[:most]
