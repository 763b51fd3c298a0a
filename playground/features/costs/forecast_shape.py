"""A real conversation as a forecast's Shape: each of its replies asked for again, and billed.

The replay is Compare's. To look past the conversation's end, its turns are repeated.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import count, islice

from playground.core.billing import Usage
from playground.core.conversation import Conversation
from playground.core.document import Document
from playground.core.errors import InputError
from playground.core.message import Message, ProviderState, new_id
from playground.core.model import Model
from playground.core.notice import Notice
from playground.core.settings import Settings
from playground.core.setup import Setup
from playground.features.compare.meter import Charge, Meter
from playground.features.compare.replay import Player
from playground.features.compare.scenario import PAUSE, Cue, Scenario, reply_positions, reply_tokens
from playground.features.compare.writers import MockWriter
from playground.features.costs.forecast import Bill, Shape
from playground.memory import parse_policy
from playground.pricing import ModelFacts, facts_for
from playground.tokens import caveats_in, counter_for

KEPT_REPLAYS = 64

_Totals = tuple[Bill, Bill]
"""A running bill without the prompt cache, and with it."""


class Recording:
    """A conversation and its replays. Keep it between forecasts, so that no call is worked out twice."""

    def __init__(
        self,
        conversation: Conversation,
        setup: Setup,
        documents: Sequence[Document] = (),
        settings: Settings | None = None,
    ) -> None:
        self.messages = [message for message in conversation if message.enabled]
        self.setup = setup
        self.documents = documents
        self.settings = Settings(overrides=settings.overrides if settings else {})
        self._replays: dict[tuple[ModelFacts, str], tuple[list[_Totals], Iterator[_Totals]]] = {}

    @cached_property
    def replies(self) -> list[int]:
        """The positions of the messages that took a call. An opening greeting did not."""
        return reply_positions(self.messages)

    def totals(self, facts: ModelFacts, policy: str, calls: int) -> _Totals:
        if not self.replies:
            raise InputError("This conversation has no reply yet. Send a message in Chat, or type averages.")
        # Taken out while it is extended, so that a replay that fails halfway is not kept.
        done, rest = self._replays.pop((facts, policy), ([], self._replay(facts, policy)))
        done += islice(rest, max(0, calls - len(done)))
        self._replays[facts, policy] = done, rest
        if len(self._replays) > KEPT_REPLAYS:
            del self._replays[next(iter(self._replays))]
        return done[calls - 1]

    def _endless(self) -> Iterator[tuple[Message, bool]]:
        """Each message and whether it took a call; then the turns again, less what is only said once."""
        replies = set(self.replies)
        marked = [(message, at in replies) for at, message in enumerate(self.messages[: max(replies) + 1])]
        yield from marked
        first = next(at for at, (message, _) in enumerate(marked) if message.role in ("user", "tool"))
        for lap in count():
            # A part that has no tokens, so that the prompt cache does not take a repeat for the first.
            mark = ProviderState("", str(lap))
            for message, is_reply in marked[first:]:
                if not message.is_instruction:
                    yield replace(message, parts=(*message.parts, mark), id=new_id(), pinned=False), is_reply

    def _replay(self, facts: ModelFacts, policy: str) -> Iterator[_Totals]:
        setup = replace(self.setup, model=str(facts.model), window=None, cache_control=True)
        summariser = (
            facts_for(Model.parse(setup.summary_model), self.settings) if setup.summary_model else facts
        )
        history = Conversation()
        scenario = Scenario(history, setup, facts, summariser, documents=tuple(self.documents))
        # A forecast loads no embedding model: retrieval by words fills the same budget.
        player = Player(scenario, replace(parse_policy(policy), embed=False), MockWriter(summariser))
        uncached, caching = Meter(scenario, caching=False), Meter(scenario)
        plain = cached = Bill(Decimal(0), Usage(), True)
        for message, is_reply in self._endless():
            if is_reply:
                for call in player.play(
                    history, Cue(len(history), 0, PAUSE, reply_tokens(message, scenario.facts.model))
                ):
                    plain += _bill(uncached.charge(call))
                    cached += _bill(caching.charge(call))
                yield plain, cached
            history = history.append(message)


@dataclass(frozen=True, slots=True)
class Replayed:
    """The Shape of a Recording under a memory policy."""

    recording: Recording
    policy: str = "full"
    prompt_cache: bool = False

    @property
    def calls(self) -> int:
        return len(self.recording.replies)

    def bill(self, facts: ModelFacts, calls: int) -> Bill:
        return self.recording.totals(facts, self.policy, calls)[self.prompt_cache]

    def steps(self) -> Sequence[tuple[str, Shape]]:
        steps: list[tuple[str, Shape]] = [("No levers", Replayed(self.recording))]
        if parse_policy(self.policy) != parse_policy("full"):
            steps.append(("Memory policy", Replayed(self.recording, self.policy)))
        return [*steps, ("Prompt cache", self)] if self.prompt_cache else steps

    def caveats(self, facts: ModelFacts) -> Sequence[Notice]:
        request = self.recording.setup.request(self.recording.messages, model=facts.model)
        return caveats_in(request, counter_for(facts.model))


def _bill(charge: Charge) -> Bill:
    return Bill(charge.cost, charge.usage, charge.call.fits)
