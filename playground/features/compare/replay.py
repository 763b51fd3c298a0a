"""A replay: each call of a conversation made again under a policy, with the replies as they were.

It runs the same `next_note` and `assemble` as a turn in Chat. What it keeps of a call is a few
numbers and some ranges of the conversation, which is all that pricing it needs. Any one request
can be assembled again from those.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from playground.analysis.needs import Need
from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.note import Note, NoteKind
from playground.features.compare.scenario import Cue, Scenario
from playground.features.compare.writers import MockWriter, Writer
from playground.memory import Policy, assemble, next_note, runs_of
from playground.pricing import Stretch

_CALLS_PER_REPORT = 16


class Sent(NamedTuple):
    """One replayed call."""

    purpose: NoteKind | Literal["reply"]
    cue: Cue
    runs: Sequence[Stretch]
    input: int
    output: int
    fits: bool = True
    notes: int = 0
    """How many Notes had been made."""
    lacks: tuple[Need, ...] = ()
    """What its reply used and its request does not hold."""
    drops_task: bool = False
    over_budget: bool = False


class Player:
    """Makes the calls of one conversation, in order, and keeps the Notes."""

    def __init__(
        self, scenario: Scenario, policy: Policy, write: Writer, notes: Sequence[Note] | None = None
    ) -> None:
        self.notes = list(scenario.notes if notes is None else notes)
        self._scenario, self._policy, self._write = scenario, policy, write
        self._inputs = scenario.inputs(self.notes)

    def prepare(self, history: Conversation, cue: Cue) -> tuple[list[Sent], Context]:
        """The calls that made the Notes which the next request needs, and that request."""
        inputs, calls = self._scenario.with_documents(self._inputs, history), []
        while job := next_note(history, self._policy, inputs):
            note, usage = self._write(job)
            self.notes.append(note)
            key = tuple(message.digest for message in job.messages)
            run = Stretch((key,), (0, usage.input - inputs.counter.priming), 0, 1)
            calls.append(Sent(job.kind, cue, (run,), usage.input, usage.output))
        return calls, assemble(history, self._policy, inputs)

    def play(self, history: Conversation, cue: Cue) -> list[Sent]:
        calls, context = self.prepare(history, cue)
        runs = runs_of(context, self._inputs.counter)
        needs = self._scenario.needs
        reply = Sent(
            "reply",
            cue,
            runs,
            context.tokens,
            cue.output,
            fits=not context.overflow,
            notes=len(self.notes),
            lacks=needs.lacking(context),
            drops_task=needs.drops_task(context),
            over_budget=bool(context.over_budget),
        )
        return [*calls, reply]


@dataclass(frozen=True, eq=False)
class Replay:
    scenario: Scenario
    policy: Policy
    calls: Sequence[Sent]
    notes: Sequence[Note]

    @property
    def label(self) -> str:
        return str(self.policy)

    @property
    def marks_cache(self) -> bool:
        return self.scenario.marks_cache

    @property
    def replies(self) -> list[Sent]:
        return [call for call in self.calls if call.purpose == "reply"]

    def context(self, call: Sent) -> Context:
        """The request that one of its replies was asked for with."""
        history = self.scenario.conversation.upto(call.cue.length)
        inputs = self.scenario.inputs(self.notes[: call.notes])
        return assemble(history, self.policy, self.scenario.with_documents(inputs, history))


def replay(
    scenario: Scenario,
    policy: Policy,
    write: Writer | None = None,
    report: Callable[[float], object] | None = None,
) -> Replay:
    """`report` is told the share done now and then, and may raise to stop the replay."""
    player = Player(scenario, policy, write or MockWriter(scenario.summariser))
    calls: list[Sent] = []
    for done, cue in enumerate(scenario.cues):
        made = player.play(scenario.conversation.upto(cue.length), cue)
        calls += made
        if report and (len(made) > 1 or done % _CALLS_PER_REPORT == 0):
            report(done / len(scenario.cues))
    return Replay(scenario, policy, calls, player.notes)
