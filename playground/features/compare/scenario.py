"""A Scenario: a conversation, the model that it is replayed on, and the calls that it took."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, dropwhile
from typing import NamedTuple

from playground.analysis.needs import Needs
from playground.analysis.take_home import snippet
from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.counter import Counter
from playground.core.document import Document
from playground.core.message import Message
from playground.core.model import Model
from playground.core.note import Note
from playground.core.request import Request
from playground.core.settings import Settings
from playground.core.setup import Setup
from playground.engine import as_sendable, inputs_for, passages_for, sendable_notes, with_room
from playground.families import family_of
from playground.features.compare.recording import Billing, Recording
from playground.memory import AssemblyInputs, Policy, assemble, parse_policy
from playground.pricing import ModelFacts, facts_for
from playground.text.framing import frame_passages
from playground.tokens import counter_for
from playground.transcripts import Transcript
from playground.wire import takes_breakpoints

PAUSE = 30
"""Seconds between two calls, unless the transcript has a time for both."""


class Cue(NamedTuple):
    """A point where the application called the model."""

    length: int
    """How many messages there were."""
    turn: int
    """How many of them were the user's."""
    pause: float
    """Seconds since the call before."""
    output: int
    """Tokens in the reply that it got."""
    billing: Billing | None = None
    """For a recorded call that is replayed on its own model."""


@dataclass(frozen=True, eq=False)
class Scenario:
    conversation: Conversation
    setup: Setup
    """Its policy plays no part, and of its guards only redaction does."""
    facts: ModelFacts
    summariser: ModelFacts
    notes: tuple[Note, ...] = ()
    """Facts that someone typed. All other Notes are made afresh."""
    documents: tuple[Document, ...] = ()
    title: str = ""
    number: int = 1
    """Its place in its file."""
    recording: Recording | None = None

    @classmethod
    def of(
        cls,
        transcript: Transcript,
        model: str | None = None,
        settings: Settings | None = None,
        *,
        cache_control: bool = True,
    ) -> "Scenario":
        setup = transcript.as_setup()
        own = Model.parse(model or setup.model)
        if not ((cache := family_of(own).cache) and cache.opt_in):  # It caches unasked, so nothing is added.
            cache_control = cache_control and setup.cache_control
        recording = transcript.recorded and Recording.of(transcript.recorded, own, settings)
        facts = (recording and recording.facts) or facts_for(own, settings)
        return cls(
            # A log of its own, so that asking probes after it leaves the original's alone.
            Conversation(as_sendable(transcript.conversation, setup)),
            replace(setup, model=str(own), cache_control=cache_control),
            facts,
            facts_for(Model.parse(setup.summary_model), settings) if setup.summary_model else facts,
            sendable_notes((note for note in transcript.notes if note.upto == 0), setup),
            transcript.documents,
            transcript.title,
            transcript.number,
            recording if recording and recording.calls else None,
        )

    def afresh(self) -> "Scenario":
        """An equal one that shares no log, and so no index and no probe, with this."""
        return replace(self, conversation=Conversation(self.conversation))

    @property
    def counter(self) -> Counter:
        return counter_for(self.facts.model, self.recording.scale if self.recording else 1)

    @property
    def overhead(self) -> int:
        """Tokens of each request that are not in the log."""
        return self.recording.overhead if self.recording else 0

    @property
    def window(self) -> int | None:
        return self.setup.window or self.facts.window

    @property
    def marks_cache(self) -> bool:
        """Whether its requests mark cache breakpoints."""
        return self.setup.cache_control and takes_breakpoints(self.facts.model)

    @cached_property
    def cues(self) -> tuple[Cue, ...]:
        if self.recording:
            return tuple(_recorded_cues(self.conversation, self.recording))
        return tuple(cues_in(self.conversation, self.facts.model))

    @cached_property
    def everything(self) -> Context:
        """The whole conversation as full history would send it with one more question."""
        asked = self.conversation.append(Message.of("user", "?"))
        return assemble(asked, parse_policy("full"), self.inputs(self.notes))

    @cached_property
    def needs(self) -> Needs:
        replies = reply_positions(self.conversation)
        return Needs(
            self.everything, [at for at in replies if not self.recording or at in self.recording.calls]
        )

    @cached_property
    def tokens(self) -> int:
        """Of the whole conversation, with its tool definitions."""
        counter, on = self.counter, (message for message in self.conversation if message.enabled)
        opening = counter.tools(self.inputs(()).tools, True) + self.overhead
        return opening + sum(map(counter.message, on)) + counter.priming

    def tool_at(self, position: int) -> str:
        """The name of the tool whose result stands there; empty for any other message."""
        result = self.conversation[position].tool_result
        earlier = (self.conversation[at] for at in reversed(range(position if result else 0)))
        calls = next((each.tool_calls for each in earlier if each.role == "assistant"), ())
        return next((call.name for call in calls if result and call.id == result.call_id), "")

    def inputs(self, notes: Sequence[Note]) -> AssemblyInputs:
        inputs = inputs_for(
            self.setup, self.counter, self.facts, self.summariser, notes, bool(self.documents)
        )
        if not self.overhead:
            return inputs
        # Like an output schema, it stands before the messages, and no policy can cut it.
        parameters = inputs.parameters._replace(tokens=inputs.parameters.tokens + self.overhead, exact=False)
        return replace(inputs, parameters=parameters)

    def with_documents(self, inputs: AssemblyInputs, history: Conversation) -> AssemblyInputs:
        passages = passages_for(history, self.documents, self.setup, inputs.counter)
        return inputs if passages is None else replace(inputs, documents=frame_passages(passages))

    def snippet(self, policy: Policy) -> str:
        """The code that makes this Scenario's requests under a policy."""
        return snippet(policy, self.setup, self.inputs(()).tools, self.conversation, self.notes)

    def request(self, context: Context) -> Request:
        setup = with_room(self.setup, self.facts, context.tools)
        return setup.request(context.messages(), context.tools, self.facts.model)


def reply_positions(messages: Sequence[Message]) -> list[int]:
    """The messages that took a call: every assistant message that is on, but for an opening greeting."""
    spoken = (at for at, message in enumerate(messages) if message.enabled and not message.is_instruction)
    answers = dropwhile(lambda at: messages[at].role == "assistant", spoken)
    return [at for at in answers if messages[at].role == "assistant"]


def cues_in(messages: Sequence[Message], model: Model) -> Iterator[Cue]:
    """One for each reply, and one for an ending that has no reply yet."""
    replies, turn, waiting = set(reply_positions(messages)), 0, False
    now: float | None = None
    before: float | None = None

    def cue(length: int, output: int) -> Cue:
        pause = PAUSE if now is None or before is None else max(0, now - before)
        return Cue(length, max(turn, 1), pause, output)

    for position, message in enumerate(messages):
        if position in replies:
            now = message.at if now is None else now
            yield cue(position, reply_tokens(message, model))
            before, now, waiting = now, None, False
        elif message.enabled and message.role in ("user", "tool"):
            turn += message.role == "user"
            now, waiting = message.at, True
    if waiting:
        yield cue(len(messages), 0)


def _recorded_cues(messages: Sequence[Message], recording: Recording) -> Iterator[Cue]:
    turns, before = [0, *accumulate(message.role == "user" for message in messages)], None
    for (length, call), billing in zip(recording.calls.items(), recording.billings(), strict=True):
        pause = recording.pause(call, before)
        yield Cue(
            length, max(1, turns[length]), PAUSE if pause is None else pause, call.usage.output, billing
        )
        before = call


def reply_tokens(reply: Message, model: Model) -> int:
    count = counter_for(model).text
    calls = (count(call.name) + count(_as_written(call.arguments, model)) for call in reply.tool_calls)
    return count(reply.text) + sum(calls)


def _as_written(arguments: str, model: Model) -> str:
    """Gemini hands arguments over as an object, without its spacing. They are counted with the usual."""
    if model.protocol == "gemini":
        with suppress(ValueError, RecursionError):
            return json.dumps(json.loads(arguments), ensure_ascii=False)
    return arguments
