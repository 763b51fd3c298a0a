"""An Alternative: one turn of a Chat, made again with one thing changed. It is a Run of a single trial."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from playground.analysis.editing import with_system_prompt
from playground.core.call import Call, Turn
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.features.experiments.experiment import Experiment, Input, Trial, Variant
from playground.features.experiments.result import Result, measured
from playground.features.experiments.run import Heading, Run
from playground.store import Chat, Scratch, check_unchanged

ALTERNATIVE_FACTORS = ("model", "policy", "effort", "system")
_ANSWERING = ("assistant", "tool")
_ONLY = Trial(0, 0, 0)


@dataclass(frozen=True, slots=True)
class AskedTurn:
    """A turn of `chat` as it was seen."""

    chat: Chat
    seen: Conversation
    start: int
    """Where its replies and tool results begin, just after its user message."""
    stop: int

    @classmethod
    def around(cls, chat: Chat, seen: Conversation, at: int) -> "AskedTurn":
        asked = (each for each in range(at, -1, -1) if seen[each].role == "user")
        question = next(asked, None)
        if question is None or not seen[question].enabled:
            raise InputError("This turn has no user message that is switched on, so there is nothing to ask.")
        later = (each for each in range(question + 1, len(seen)) if seen[each].role not in _ANSWERING)
        return cls(chat, seen, question + 1, next(later, len(seen)))

    @property
    def messages(self) -> Sequence[Message]:
        return self.seen[self.start : self.stop]

    @property
    def calls(self) -> list[Call]:
        """Those that made its messages. An imported turn has none."""
        ids = {message.call_id for message in self.messages}
        turns = {call.turn_id for call in self.chat.calls if call.id in ids}
        return [call for call in self.chat.calls if call.turn_id in turns]

    @property
    def result(self) -> Result | None:
        return measured(Turn(""), calls) if (calls := self.calls) else None

    def value(self, factor: str) -> Any:
        if factor == "system":
            return self.seen[0].text if self.seen[0].is_instruction else ""
        return getattr(self.chat.setup, factor)


@dataclass(kw_only=True)
class Alternative(Run):
    """Only its Calls are stored, with the Chat's own. They count against its cap, and are erased with it."""

    turn: AskedTurn
    factor: str
    scratch: Scratch
    start: int
    """Where the new replies begin in the Scratch."""

    @classmethod
    def of(cls, turn: AskedTurn, factor: str, value: Any, live: bool) -> "Alternative":
        chat, variant = turn.chat, Variant("B", **{factor: value})
        experiment = Experiment(setup=chat.setup, variants=(variant,), inputs=(Input("The turn"),))
        opening = turn.seen.upto(turn.start)
        if factor == "system" and value.strip():
            opening = with_system_prompt(opening, value)
        elif factor == "system" and opening[0].is_instruction:
            opening = opening.splice(0, 1, [])
        setup, heading = experiment.setup_of(variant), Heading("", live, chat.id)
        scratch = Scratch(chat.workspace, chat.id, opening, setup, chat.notes, chat.documents)
        return cls(
            chat.workspace, heading, experiment, turn=turn, factor=factor, scratch=scratch, start=len(opening)
        )

    @property
    def value(self) -> Any:
        return getattr(self.experiment.variants[0], self.factor)

    @property
    def result(self) -> Result | None:
        return self.results.get(_ONLY)

    @property
    def messages(self) -> Sequence[Message]:
        return self.scratch.conversation[self.start :]

    @property
    def lane(self) -> str:
        return f"{self.workspace.id}/{self.heading.billed_to}"

    def chat_for(self, trial: Trial) -> Scratch:
        return self.scratch

    def prepare(self) -> None:
        """There is nothing to store."""

    def _put(self, kind: str, key: str, value: object) -> None:
        """Nor is there here."""

    def keep(self) -> None:
        """Its messages take the place of that turn's, and its change holds from now on. Later turns stay."""
        chat, scratch, turn = self.turn.chat, self.scratch, self.turn
        chat.change(lambda now: check_unchanged(now, turn.seen).splice(0, turn.stop, scratch.conversation))
        chat.configure(replace(self.experiment, setup=chat.setup).setup_of(self.experiment.variants[0]))
        for note in scratch.notes:
            if note.id not in {each.id for each in chat.notes}:
                chat.save_note(note)
        for made in scratch.turns:
            chat.save_turn(made)
        if turn.stop == len(turn.seen):
            chat.leave(scratch.fingerprint)
