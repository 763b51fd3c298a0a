"""A Comparison: conversations with their probes, and the Outcome of each policy tried on them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, partial

from playground.core.billing import Usage, total_cost
from playground.core.context import Context
from playground.core.errors import InputError
from playground.core.note import Note
from playground.features.compare.meter import Charge, charges_for
from playground.features.compare.probes import Probe
from playground.features.compare.progress import Progress, quietly
from playground.features.compare.replay import Replay, replay
from playground.features.compare.scenario import Scenario
from playground.features.compare.survival import SENT, Asking, NoteReader, State
from playground.features.compare.writers import MockWriter, Writer
from playground.memory import NoteJob, Policy


@dataclass(frozen=True, slots=True)
class Recall:
    """What became of each probe's fact when it was asked."""

    states: tuple[State, ...]

    def share(self, *states: State) -> float | None:
        """None without probes."""
        return sum(state in states for state in self.states) / len(self.states) if self.states else None

    @property
    def sent(self) -> float | None:
        """The share whose evidence messages were all sent. This is the figure called recall."""
        return self.share(*SENT)

    @property
    def in_summary(self) -> float | None:
        return self.share("present in a summary")

    @property
    def stale(self) -> float | None:
        return self.share("stale")


@dataclass(frozen=True, eq=False)
class Outcome:
    """Its totals are over all the conversations, and include the calls that made Notes."""

    policy: Policy
    replays: Sequence[Replay]
    charges: Sequence[Sequence[Charge]]
    """Those of each replay."""
    recall: Recall

    def _all(self) -> Iterable[Charge]:
        return (charge for charges in self.charges for charge in charges)

    @cached_property
    def usage(self) -> Usage:
        return sum((charge.usage for charge in self._all()), Usage())

    @cached_property
    def cost(self) -> Decimal | None:
        return total_cost(charge.cost for charge in self._all())

    @property
    def cost_each(self) -> Decimal | None:
        """Of the average conversation."""
        return None if self.cost is None else self.cost / len(self.replays)

    @cached_property
    def notes(self) -> list[Charge]:
        return [charge for charge in self._all() if charge.call.purpose != "reply"]

    @property
    def notes_cost(self) -> Decimal | None:
        return None if self.cost is None else total_cost(charge.cost for charge in self.notes)

    @property
    def cached_share(self) -> float:
        return self.usage.cached / self.usage.input if self.usage.input else 0

    @cached_property
    def largest(self) -> int:
        """Tokens in the longest request for a reply."""
        return max(
            (charge.usage.input for charge in self._all() if charge.call.purpose == "reply"), default=0
        )

    @cached_property
    def first_overflow(self) -> int | None:
        """The earliest turn with a request that does not fit the window."""
        return min((charge.call.cue.turn for charge in self._all() if not charge.call.fits), default=None)

    @property
    def expense(self) -> Decimal:
        """What policies are ranked by: the cost, or input tokens where the price is unknown."""
        return Decimal(self.usage.input) if self.cost is None else self.cost


class Comparison:
    """Keep it between questions: no policy is replayed twice, even after the probes change."""

    def __init__(
        self,
        scenarios: Sequence[Scenario],
        probes: Sequence[Sequence[Probe]],
        write: Callable[[Scenario, NoteJob], tuple[Note, Usage]] | None = None,
    ) -> None:
        """`probes` has an entry for each scenario. Notes are the mock's unless `write` is given."""
        if not any(scenario.cues for scenario in scenarios):
            raise InputError("There is nothing to replay: this conversation has no user message.")
        self.scenarios = tuple(scenarios)
        mocks = {facts: MockWriter(facts) for facts in {scenario.summariser for scenario in scenarios}}
        self._writers: dict[Scenario, Writer] = {
            scenario: partial(write, scenario) if write else mocks[scenario.summariser]
            for scenario in scenarios
        }
        self._replays: dict[Policy, tuple[list[Replay], list[list[Charge]]]] = {}
        self.set_probes(probes)

    def set_probes(self, probes: Sequence[Sequence[Probe]]) -> None:
        pairs = zip(self.scenarios, probes, strict=True)
        self.askings = tuple(Asking(probe, scenario) for scenario, each in pairs for probe in each)
        self._recalls: dict[Policy, Recall] = {}
        self._outcomes: dict[Policy, Outcome] = {}

    @property
    def probes(self) -> tuple[Probe, ...]:
        return tuple(asking.probe for asking in self.askings)

    def outcome(self, policy: Policy, progress: Progress = quietly) -> Outcome:
        if policy not in self._outcomes:
            self._outcomes[policy] = Outcome(
                policy, *self._replayed(policy, progress), self.recall(policy, progress)
            )
        return self._outcomes[policy]

    def adopt(self, outcomes: Iterable[Outcome]) -> tuple[Outcome, ...]:
        """Takes on what another Comparison found with equal scenarios and probes, and leaves it untouched."""
        adopted = []
        for each in outcomes:
            pairs = zip(each.replays, self.scenarios, strict=True)
            replays = [replace(played, scenario=scenario) for played, scenario in pairs]
            self._replays.setdefault(each.policy, (replays, [list(charges) for charges in each.charges]))
            self._recalls.setdefault(each.policy, each.recall)
            adopted.append(self.outcome(each.policy))
        return tuple(adopted)

    def recall(self, policy: Policy, progress: Progress = quietly) -> Recall:
        """Needs no replay unless the policy makes Notes."""
        if policy not in self._recalls:
            read, states = NoteReader(), []
            for done, asking in enumerate(self.askings):
                context = self.asked(asking, policy, progress)
                states.append(asking.state(context, read(context)))
                progress(f"Asking the probes under {policy}", done / len(self.askings))
            self._recalls[policy] = Recall(tuple(states))
        return self._recalls[policy]

    def asked(self, asking: Asking, policy: Policy, progress: Progress = quietly) -> Context:
        """The request that puts a probe after the last message."""
        scenario = asking.scenario
        if policy.summarises or policy.keeps_facts:
            played = self._replayed(policy, progress)[0][self._places[scenario]]
        else:
            played = Replay(scenario, policy, (), scenario.notes)
        return asking.context(played, self._writers[scenario])

    @cached_property
    def _places(self) -> dict[Scenario, int]:
        return {scenario: place for place, scenario in enumerate(self.scenarios)}

    def _replayed(self, policy: Policy, progress: Progress) -> tuple[list[Replay], list[list[Charge]]]:
        if policy not in self._replays:
            replays: list[Replay] = []

            def report(done: float) -> None:
                progress(f"Replaying {policy}", (len(replays) + done) / len(self.scenarios))

            for scenario in self.scenarios:
                replays.append(replay(scenario, policy, self._writers[scenario], report))
            self._replays[policy] = replays, [charges_for(each) for each in replays]
        return self._replays[policy]
