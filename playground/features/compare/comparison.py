"""A Comparison: conversations with their probes, and the Outcome of each policy tried on them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from playground.analysis.placing import AS_RECORDED
from playground.analysis.rebilling import share_caches
from playground.analysis.replay import Replay, Replayer
from playground.analysis.writers import MockWriter, Writer
from playground.core.billing import Usage
from playground.core.context import Context
from playground.core.errors import InputError
from playground.core.job import Progress, quietly
from playground.core.note import Note
from playground.features.compare.goal import Goal
from playground.features.compare.outcome import Outcome, Recall
from playground.features.compare.probes import Probe
from playground.features.compare.survival import SENT, Asking, State, WordReader
from playground.memory import NoteJob, Policy, parse_policy


class Comparison:
    """Keep it between questions: no policy is replayed twice, even after the probes change."""

    def __init__(
        self,
        replayers: Sequence[Replayer],
        probes: Sequence[Sequence[Probe]],
        write: Callable[[Replayer, NoteJob], tuple[Note, Usage]] | None = None,
    ) -> None:
        """`probes` has an entry for each replayer. Notes are the mock's unless `write` is given."""
        if not any(replayer.pauses for replayer in replayers):
            raise InputError("There is nothing to replay: this conversation has no user message.")
        self.replayers = tuple(replayers)
        share_caches([replayer.biller for replayer in replayers])
        mocks = {facts: MockWriter(facts) for facts in {replayer.summariser for replayer in replayers}}
        self._writers: dict[Replayer, Writer] = {
            replayer: partial(write, replayer) if write else mocks[replayer.summariser]
            for replayer in replayers
        }
        self._replays: dict[Policy, list[Replay]] = {}
        self._reader = WordReader()
        self.set_probes(probes)

    def set_probes(self, probes: Sequence[Sequence[Probe]]) -> None:
        pairs = zip(self.replayers, probes, strict=True)
        self.askings = tuple(
            Asking(probe, replayer, self._reader) for replayer, each in pairs for probe in each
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
                str(policy),
                policy,
                self._replayed(policy, progress),
                self.recall(policy, progress),
                self._probe_counts,
            )
        return self._outcomes[policy]

    def baseline(self, progress: Progress = quietly) -> Outcome:
        """What savings are measured against: the bill that every other page shows."""
        own = {None if each.recorded else parse_policy(each.setup.policy) for each in self.replayers}
        if len(own) == 1 and (policy := next(iter(own))):
            return self.outcome(policy, progress)
        if self._as_recorded is None:
            replays: dict[Replayer, Replay] = {}
            for replayer in self.replayers:
                progress("Replaying the run as recorded", len(replays) / len(self.replayers))
                replays[replayer] = replayer.baseline()
            states = tuple(
                each.state(self.asked_after(each, replays[each.replayer])) for each in self.askings
            )
            label = next((each.label for each in replays.values() if each.policy is None), AS_RECORDED)
            self._as_recorded = Outcome(
                label, None, list(replays.values()), Recall(states), self._probe_counts
            )
        return self._as_recorded

    def adopt(self, outcomes: Iterable[Outcome]) -> tuple[Outcome, ...]:
        """Takes on what another Comparison found with equal replayers and probes, and leaves it untouched."""
        adopted = []
        for each in outcomes:
            assert each.policy
            pairs = zip(each.replays, self.replayers, strict=True)
            self._replays.setdefault(each.policy, [replace(played, replayer=own) for played, own in pairs])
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
        replayer = asking.replayer
        if policy.summarises or policy.keeps_facts:
            played = self._replayed(policy, progress)[self._places[replayer]]
        else:
            played = Replay(replayer, policy, notes=list(replayer.notes))
        return self.asked_after(asking, played)

    def asked_after(self, asking: Asking, replay: Replay) -> Context:
        return asking.replayer.continued(replay, asking.conversation, self._writers[asking.replayer])

    @cached_property
    def _places(self) -> dict[Replayer, int]:
        return {replayer: place for place, replayer in enumerate(self.replayers)}

    def _replayed(self, policy: Policy, progress: Progress) -> list[Replay]:
        if policy not in self._replays:
            replays: list[Replay] = []

            def report(done: float) -> None:
                progress(f"Replaying {policy}", (len(replays) + done) / len(self.replayers))

            for replayer in self.replayers:
                replays.append(replayer.replay(policy, self._writers[replayer], report, check=True))
            self._replays[policy] = replays
        return self._replays[policy]
