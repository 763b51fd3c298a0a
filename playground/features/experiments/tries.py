"""Tries: Variants that are run for a stored conversation, and billed to it, without changing it.

Their Turns are stored with its own and marked as tried, so they count in none of its figures.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from playground.core.call import Turn
from playground.core.conversation import Conversation
from playground.core.message import Message, ToolCall
from playground.features.experiments.checking import check_fields
from playground.features.experiments.experiment import Experiment, Trial, Variant
from playground.features.experiments.run import Branch, Heading, Result, Run
from playground.features.experiments.trial import Question
from playground.store import Chat, Scratch
from playground.text.loose_json import json_object


class _Aside(Scratch):
    """`chat` is the stored conversation. A Turn takes the time of the one whose place it may take."""

    chat: Chat
    began: Mapping[str, float]

    def save_turn(self, turn: Turn) -> None:
        super().save_turn(turn)
        self.chat.save_turn(replace(turn, tried=True, at=self.began.get(turn.message_id, turn.at)))


@dataclass(kw_only=True)
class Tries(Run):
    chat: Chat
    openings: Sequence[Scratch]
    """For each variant, the conversation before the questions. They are only read."""
    questions: Sequence[Question] = (Question(()),)
    """By default, each opening is sent as it stands."""
    branches: dict[Trial, Branch] = field(default_factory=dict)

    @classmethod
    def of(cls, chat: Chat, live: bool, openings: Mapping[str, Scratch]) -> "Tries":
        """`openings` are by the name of each variant, and have one Setup."""
        setup = next(iter(openings.values())).setup
        experiment = Experiment(setup=setup, variants=tuple(map(Variant, openings)))
        return cls(
            chat.workspace, Heading("", live, chat.id), experiment, chat=chat, openings=[*openings.values()]
        )

    @property
    def lane(self) -> str:
        return lane_of(self.chat)

    def check(self) -> None:
        check_fields(self.experiment)

    def trials(self) -> list[Trial]:
        return [Trial(at, 0, 0) for at in range(len(self.experiment.variants))]

    def remaining(self) -> list[Trial]:
        return [each for each in self.trials() if len(self.branch(each).results) < len(self.questions)]

    def opening(self, trial: Trial, branch: Branch) -> Scratch:
        given, setup = (
            self.openings[trial.variant],
            self.experiment.setup_of(self.experiment.variants[trial.variant]),
        )
        # A copy, so that its replies are not appended to the log that the stored conversation shares.
        messages, turns = Conversation(given.conversation), (*given.turns, *branch.turns)
        made = _Aside(self.workspace, self.chat.id, messages, setup, given.notes, given.documents, turns)
        made.chat, made.fingerprint = self.chat, given.fingerprint
        made.began = {each.id: each.at or 0 for question in self.questions for each in question.messages}
        return made

    def script(self, trial: Trial) -> Sequence[Question]:
        variant = self.experiment.variants[trial.variant]
        return [
            each._replace(setup=each.setup and replace(self.experiment, setup=each.setup).setup_of(variant))
            for each in self.questions
        ]

    def asked_at(self, question: Question, chat: Scratch) -> float:
        return (question.messages[-1].at if question.messages else None) or time.time()

    def recorded_result(self, call: ToolCall) -> Message | None:
        conversation, wanted = self.chat.conversation, (call.name, json_object(call.arguments))
        made = (each for message in conversation for each in message.tool_calls)
        alike = {each.id for each in made if (each.name, json_object(each.arguments)) == wanted}
        for message in reversed(conversation):
            if (result := message.tool_result) and result.call_id in alike:
                return Message("tool", (replace(result, call_id=call.id), *message.parts[1:]))
        return None

    def branch(self, trial: Trial) -> Branch:
        return self.branches.get(trial, Branch())

    def save_branch(self, trial: Trial, branch: Branch) -> None:
        self.branches[trial] = branch

    def save(self, trial: Trial, result: Result) -> None:
        self.results = {**self.results, trial: result}
        if result.error:
            self.save_branch(trial, replace(self.branch(trial), error=result.by_turn[-1].error))

    def save_heading(self, heading: Heading) -> None:
        for trial in set(self.remaining()) - self.results.keys():
            self.save_branch(trial, replace(self.branch(trial), error=heading.halted))

    def prepare(self) -> None:
        """The conversation that holds its Calls is there already."""


def lane_of(chat: Chat) -> str:
    return f"{chat.workspace.id}/{chat.id}"
