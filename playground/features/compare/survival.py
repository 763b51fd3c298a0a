"""What became of a fact in one request, and in each request of a replay."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.features.compare import wording
from playground.features.compare.probes import Probe
from playground.features.compare.replay import Player, Replay, Sent
from playground.features.compare.scenario import Cue, Scenario
from playground.features.compare.suggesting import evenly
from playground.features.compare.writers import Writer
from playground.text.framing import unframe

State = Literal["sent whole", "retrieved", "present in a summary", "stale", "gone"]
STATES: tuple[State, ...] = get_args(State)
SENT: tuple[State, ...] = ("sent whole", "retrieved")
MOST_COLUMNS = 60
_NOTES = ("summary", "facts")

Lines = tuple[frozenset[str], ...]


@dataclass(frozen=True, eq=False)
class Asking:
    """A probe put to a conversation. One serves every policy."""

    probe: Probe
    scenario: Scenario

    @cached_property
    def conversation(self) -> Conversation:
        return self.scenario.conversation.append(Message.of("user", self.probe.question))

    def context(self, replay: Replay, write: Writer) -> Context:
        """The request that asks it after the replay. Any Notes made for it are its alone, and unbilled."""
        player = Player(self.scenario, replay.policy, write, replay.notes)
        return player.prepare(self.conversation, Cue(len(self.conversation), 0, 0, 0))[1]

    def state(self, context: Context, noted: Lines) -> State:
        """`noted` is what a NoteReader finds in the request."""
        fates = {at: context.span_of(at).fate for at in (*self.probe.evidence, *self._outdated(context))}
        # A masked result is sent, but without what it said.
        sent = {at for at, fate in fates.items() if fate in ("whole", "retrieved")}
        missing = [at for at in self.probe.evidence if at not in sent]
        if not missing:
            return (
                "retrieved" if any(fates[at] == "retrieved" for at in self.probe.evidence) else "sent whole"
            )
        if noted and self._is_in(noted, missing):
            return "present in a summary"
        if max(self.probe.evidence) not in sent and any(
            at in sent or (noted and wording.restates(noted, self._telling[at]))
            for at in self._outdated(context)
        ):
            return "stale"
        return "gone"

    def _outdated(self, context: Context) -> list[int]:
        return [at for at in self.probe.outdated if at < len(context.conversation)]

    def _is_in(self, noted: Lines, missing: Sequence[int]) -> bool:
        if answer := wording.words(self.probe.answer):
            about = wording.words(self.probe.question).union(*(self._telling[at] for at in missing))
            return wording.answers(noted, answer, about) or (
                bool(self._parts) and all(wording.answers(noted, self._parts[at], about) for at in missing)
            )
        return all(wording.restates(noted, self._telling[at]) for at in missing)

    @cached_property
    def _parts(self) -> dict[int, frozenset[str]]:
        """The answer's words by message, if each message holds some and together they hold all."""
        answer, messages = wording.words(self.probe.answer), self.scenario.conversation
        parts = {at: answer & wording.words(messages[at].text) for at in self.probe.evidence}
        return parts if all(parts.values()) and frozenset().union(*parts.values()) == answer else {}

    @cached_property
    def _telling(self) -> dict[int, frozenset[str]]:
        probe, messages = self.probe, self.scenario.conversation
        asked = f"{probe.question} {probe.answer}"
        return {
            at: wording.telling_words(messages[at].text, asked) for at in (*probe.evidence, *probe.outdated)
        }


class NoteReader:
    """Finds the words of the Notes in a request, as they were sent: a long one may have been cut."""

    def __init__(self) -> None:
        self._lines: dict[str, Lines] = {}

    def __call__(self, context: Context) -> Lines:
        carriers = (
            item.message.text
            for item in context.items
            if item.message and ("summary" in item.tokens or "facts" in item.tokens)
        )
        blocks = (block.text for text in carriers for block in unframe(text)[0] if block.tag in _NOTES)
        return tuple(line for text in blocks for line in self._read(text))

    def _read(self, text: str) -> Lines:
        if text not in self._lines:
            self._lines[text] = wording.words_by_sentence(text)
        return self._lines[text]


@dataclass(frozen=True, slots=True)
class Column:
    """Of a survival map."""

    call: Sent
    states: tuple[State | None, ...]
    """One for each probe; None until all its evidence has been said."""


def survival(replay: Replay, askings: Sequence[Asking], most: int = MOST_COLUMNS) -> list[Column]:
    """The last request of each turn, or of `most` evenly spaced turns."""
    last_calls = {call.cue.turn: call for call in replay.replies}
    columns, read = [], NoteReader()
    for call in evenly(list(last_calls.values()), most):
        context = replay.context(call)
        noted = read(context)
        states = (
            asking.state(context, noted) if max(asking.probe.evidence) < call.cue.length else None
            for asking in askings
        )
        columns.append(Column(call, tuple(states)))
    return columns
