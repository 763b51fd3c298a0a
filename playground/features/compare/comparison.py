"""A Comparison: conversations with their probes, and the Outcome of each policy tried on them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from playground.core.billing import Usage
from playground.core.context import Context
from playground.core.errors import InputError
from playground.core.job import Progress, quietly
from playground.core.note import Note
from playground.features.compare.as_recorded import RecordedReplay, replay_as_recorded
from playground.features.compare.goal import Goal
from playground.features.compare.meter import Charge, charges_for
from playground.features.compare.outcome import Outcome, Recall
from playground.features.compare.probes import Probe
from playground.features.compare.replay import Replay, replay
from playground.features.compare.scenario import Scenario
from playground.features.compare.survival import SENT, Asking, State
from playground.features.compare.wording import WordReader
from playground.features.compare.writers import MockWriter, Writer
from playground.memory import PRESETS, NoteJob, Policy

FULL = Policy(PRESETS["full"])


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
        self._reader = WordReader()
        self.set_probes(probes)

    def set_probes(self, probes: Sequence[Sequence[Probe]]) -> None:
        pairs = zip(self.scenarios, probes, strict=True)
        self.askings = tuple(
            Asking(probe, scenario, self._reader) for scenario, each in pairs for probe in each
        )
        self._probe_counts = [len(each) for each in probes]
        self._states: dict[Policy, dict[int, State]] = {}
        self._lost = [0] * len(self.askings)
        """How many policies have lost each probe's fact."""
        self._outcomes: dict[Policy, Outcome] = {}
        self._as_recorded: Outcome | None = None

    @property
    def probes(self) -> tuple[Probe, ...]:
        return tuple(asking.probe for asking in self.askings)

    def outcome(self, policy: Policy, progress: Progress = quietly) -> Outcome:
        if policy not in self._outcomes:
            self._outcomes[policy] = Outcome(
                policy, *self._replayed(policy, progress), self.recall(policy, progress), self._probe_counts
            )
        return self._outcomes[policy]

    def baseline(self, progress: Progress = quietly) -> Outcome:
        """What savings are measured against: a log's own requests, or else full history."""
        if not all(scenario.recording for scenario in self.scenarios):
            return self.outcome(FULL, progress)
        if self._as_recorded is None:
            replays: dict[Scenario, RecordedReplay] = {}
            for scenario in self.scenarios:
                progress("Replaying the run as recorded", len(replays) / len(self.scenarios))
                replays[scenario] = replay_as_recorded(scenario)
            states = (
                each.state(replays[each.scenario].continued(each.conversation)) for each in self.askings
            )
            played = list(replays.values())
            charges = [charges_for(each) for each in played]
            self._as_recorded = Outcome(FULL, played, charges, Recall(tuple(states)), self._probe_counts)
        return self._as_recorded

    def adopt(self, outcomes: Iterable[Outcome]) -> tuple[Outcome, ...]:
        """Takes on what another Comparison found with equal scenarios and probes, and leaves it untouched."""
        adopted = []
        for each in outcomes:
            pairs = zip(each.replays, self.scenarios, strict=True)
            replays = [replace(played, scenario=scenario) for played, scenario in pairs]
            self._replays.setdefault(each.policy, (replays, [list(charges) for charges in each.charges]))
            self._states[each.policy] = dict(enumerate(each.recall.states))
            adopted.append(self.outcome(each.policy))
        return tuple(adopted)

    def recall(self, policy: Policy, progress: Progress = quietly) -> Recall:
        """Needs no replay unless the policy makes Notes."""
        return Recall(tuple(self._state(policy, number, progress) for number in range(len(self.askings))))

    def recalls_enough(self, policy: Policy, goal: Goal, progress: Progress = quietly) -> bool:
        """Asks the probes that are most often lost first, and stops as soon as too many are."""
        total = left = len(self.askings)
        for number in sorted(range(total), key=lambda number: -self._lost[number]):
            left -= self._state(policy, number, progress) not in goal.kept_states
            if left / total < goal.share:
                return False
        return True

    def _state(self, policy: Policy, number: int, progress: Progress) -> State:
        states, asking = self._states.setdefault(policy, {}), self.askings[number]
        if number not in states:
            states[number] = asking.state(self.asked(asking, policy, progress))
            self._lost[number] += states[number] not in SENT
            progress(f"Asking the probes under {policy}", len(states) / len(self.askings))
        return states[number]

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
