"""A real conversation as a forecast's Shape. To look past its end, its turns are repeated."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from cachetools import LRUCache

from playground.analysis.assumptions import Assumptions, implied_calls, reply_positions
from playground.analysis.replay import FULL, Replayer
from playground.core.billing import Usage
from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import ProviderState, new_id
from playground.core.notice import Notice
from playground.core.settings import Settings
from playground.features.costs.forecast import Projection, Shape, longest_shown
from playground.memory import parse_policy
from playground.pricing import ModelFacts
from playground.tokens import caveats_in, counter_for
from playground.transcripts import Transcript

_KEPT_REPLAYS = 64


@dataclass(frozen=True, eq=False)
class Replayed:
    transcript: Transcript
    settings: Settings = field(default_factory=Settings)
    policy: str = "full"
    prompt_cache: bool = False
    kept: LRUCache[object, list[Projection]] = field(default_factory=lambda: LRUCache(_KEPT_REPLAYS))
    """Running totals. Copies made with `replace` share them, so that no call is worked out twice."""

    @cached_property
    def calls(self) -> int:
        return len(implied_calls(self.transcript))

    def projection(self, facts: ModelFacts, calls: int) -> Projection:
        length = self.calls if calls <= self.calls else max(calls, longest_shown(self.calls))
        if (key := (facts, self.policy, self.prompt_cache, length)) not in self.kept:
            self.kept[key] = self._running_totals(facts, length)
        return self.kept[key][calls - 1]

    def steps(self) -> Sequence[tuple[str, Shape]]:
        steps: list[tuple[str, Shape]] = [("No levers", replace(self, policy="full", prompt_cache=False))]
        if parse_policy(self.policy) != FULL:
            steps.append(("Memory policy", replace(self, prompt_cache=False)))
        return [*steps, ("Prompt cache", self)] if self.prompt_cache else steps

    def caveats(self, facts: ModelFacts) -> Sequence[Notice]:
        sent = (message for message in self.transcript.conversation if message.enabled)
        return caveats_in(
            self.transcript.as_setup().request(sent, model=facts.model), counter_for(facts.model)
        )

    def _running_totals(self, facts: ModelFacts, calls: int) -> list[Projection]:
        transcript = self.transcript
        if not reply_positions(transcript.conversation):
            raise InputError("This conversation has no reply yet. Send a message in Chat, or type averages.")
        # A window that was set small for a demonstration is no part of a forecast.
        setup = replace(transcript.as_setup(), model=str(facts.model), window=None)
        messages = (
            transcript.conversation if calls == self.calls else _repeated(transcript.conversation, calls)
        )
        cache = True if self.prompt_cache else None
        replayer = Replayer(
            replace(transcript, conversation=messages, setup=setup),
            Assumptions(cache=cache, settings=self.settings),
        )
        replayer.facts = facts
        # A forecast loads no embedding model: retrieval by words fills the same budget.
        replay = replayer.replay(replace(parse_policy(self.policy), embed=False))
        overflowing = {replay.replies[position].id for position in replay.overflows}
        totals = accumulate(self._projected(call, call.id not in overflowing) for call in replay.calls)
        return [total for call, total in zip(replay.calls, totals, strict=True) if call.purpose == "reply"]

    def _projected(self, call: Call, fits: bool) -> Projection:
        if self.prompt_cache:
            return Projection(call.cost, call.usage, fits)
        usage = Usage(call.usage.input, output=call.usage.output)
        return Projection(call.prices.cost(usage) if call.prices else None, usage, fits)


def _repeated(conversation: Conversation, calls: int) -> Conversation:
    """Its turns again and again, less what is only said once, until they take so many calls."""
    replies = reply_positions(conversation)
    messages = conversation[: replies[-1] + 1]
    first = next(at for at, message in enumerate(messages) if message.role in ("user", "tool"))
    turns = [message for message in messages[first:] if not message.is_instruction]
    for lap in range(calls // len(replies)):
        # A part that has no tokens, so that the prompt cache does not take a repeat for the first.
        mark = ProviderState("", str(lap))
        messages += [
            replace(each, parts=(*each.parts, mark), id=new_id(), pinned=False, at=None) for each in turns
        ]
    return Conversation(messages[: reply_positions(messages)[calls - 1] + 1])
