"""The baseline of a log: its requests as they were really sent, counted and billed as any policy's are."""

from dataclasses import dataclass, replace
from itertools import groupby

from playground.core.context import Context, Item, Span
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.features.compare.replay import Replay, Sent
from playground.features.compare.scenario import Scenario
from playground.features.traces.calls import PricedCall
from playground.memory import PRESETS, Policy, assemble, runs_of

AS_RECORDED = "as recorded"
_EVERYTHING = Policy(PRESETS["full"])


@dataclass(frozen=True, eq=False)
class RecordedReplay(Replay):
    @property
    def label(self) -> str:
        return AS_RECORDED

    @property
    def marks_cache(self) -> bool:
        recording = self.scenario.recording
        is_asked_for = (
            recording and recording.facts and recording.facts.cache and recording.facts.cache.opt_in
        )
        return recording.used_cache if recording and is_asked_for else self.scenario.marks_cache

    def context(self, call: Sent) -> Context:
        return self.continued(self.scenario.conversation.upto(call.cue.length))

    def continued(self, history: Conversation) -> Context:
        """The latest request within `history`, followed by all that was said after it."""
        recording = self.scenario.recording
        assert recording
        length = max(length for length in recording.calls if length <= len(history))
        call = recording.calls[length]
        sent = [*call.recorded.messages, *history[length:]]
        context = _assembled(self.scenario, call, Conversation(sent) if history[length:] else None)
        items = _pointing_into(history, sent, self.scenario)
        return replace(context, conversation=history, items=items, stretches=_fates(items, len(history)))


def replay_as_recorded(scenario: Scenario) -> RecordedReplay:
    """Each reply was written from its own request, so no request lacks anything that its reply used."""
    assert scenario.recording
    calls = []
    for cue in scenario.cues:
        context = _assembled(scenario, scenario.recording.calls[cue.length])
        calls.append(Sent("reply", cue, runs_of(context, scenario.counter), context.tokens, cue.output))
    return RecordedReplay(scenario, _EVERYTHING, calls, ())


def _assembled(scenario: Scenario, call: PricedCall, messages: Conversation | None = None) -> Context:
    inputs = replace(scenario.inputs(()), tools=call.recorded.tools)
    return assemble(messages or call.recorded.messages, _EVERYTHING, inputs)


def _pointing_into(history: Conversation, sent: list[Message], scenario: Scenario) -> tuple[Item, ...]:
    """A message that the app rewrote, moved or made up stands between the others, in place of none."""
    positions, items, reached = {message.id: at for at, message in enumerate(history)}, [], 0
    for message in sent:
        at, tokens = positions.get(message.id, -1), scenario.counter.shares(message)
        if at >= reached and history[at].digest == message.digest:
            items.append(Item(at, reached := at + 1, tokens))
        else:
            items.append(Item(reached, reached, tokens, message))
    return tuple(items)


def _fates(items: tuple[Item, ...], length: int) -> tuple[Span, ...]:
    whole, spans = {item.start for item in items if not item.message}, []
    for is_sent, group in groupby(range(length), whole.__contains__):
        first, *rest = group
        stop = first + 1 + len(rest)
        spans.append(
            Span(first, stop, "whole", AS_RECORDED) if is_sent else Span(first, stop, "dropped", AS_RECORDED)
        )
    return tuple(spans)
