"""A real conversation as a forecast's Shape: each of its replies asked for again, and billed.

The requests are the engine's own, the replies are the conversation's, and the mock writes any
summaries. To look past the conversation's end, its turns are repeated.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import cycle, islice

from playground.core.billing import Usage
from playground.core.call import Call
from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.counter import Counter
from playground.core.document import Document
from playground.core.errors import InputError
from playground.core.message import Message, new_id
from playground.core.settings import Settings
from playground.core.setup import MockSetup, Setup
from playground.engine import Access, make_notes, preview
from playground.lab.forecast import Bill, Shape
from playground.memory import parse_policy
from playground.pricing import CacheUse, ModelFacts, PromptCache, Run
from playground.store import Scratch, Store

PAUSE = 30
"""Seconds between calls, by which the prompt cache ages."""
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
        self.setup = replace(setup, guards=(), mock=MockSetup(words_per_second=0))
        self.documents = documents
        self.settings = Settings(overrides=settings.overrides if settings else {})
        self._replays: dict[tuple[ModelFacts, str], tuple[list[_Totals], Iterator[_Totals]]] = {}

    @cached_property
    def replies(self) -> list[int]:
        """The positions of the messages that took a call. An opening greeting did not."""
        positions, asked = [], False
        for position, message in enumerate(self.messages):
            if message.role == "assistant" and asked:
                positions.append(position)
            if not message.is_instruction:
                asked = message.role != "assistant"
        return positions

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
        for message, is_reply in cycle(marked[first:]):
            if not message.is_instruction:
                yield replace(message, id=new_id(), pinned=False), is_reply

    def _replay(self, facts: ModelFacts, policy: str) -> Iterator[_Totals]:
        workspace = Store.in_memory().workspace()
        workspace.save_settings(self.settings)
        billed = workspace.create()
        # A forecast loads no embedding model: retrieval by words fills the same budget.
        by_words = replace(parse_policy(policy), embed=False)
        setup = replace(self.setup, model=str(facts.model), window=facts.window, policy=str(by_words))
        chat = Scratch(workspace, billed.id, Conversation(), setup, (), self.documents)
        access, cache, noted = Access(), _Cache(facts), 0
        plain = cached = Bill(Decimal(0), Usage(), True)
        for message, is_reply in self._endless():
            if is_reply:
                ahead = preview(chat, access)
                notes: Sequence[Call] = ()
                if ahead.context.awaits:
                    ahead, notes = make_notes(chat, access), billed.calls[noted:]
                for call in notes:
                    note = replace(call.usage, cached=0, cache_write=0)
                    bill = Bill(call.prices.cost(note) if call.prices else None, note, True)
                    plain, cached, noted = plain + bill, cached + bill, noted + 1
                context, counter = ahead.context, ahead.counter
                usage = Usage(context.tokens, output=_output(message, counter))
                use = cache.use(context, counter)
                plain += _bill(facts, usage, context)
                cached += _bill(facts, replace(usage, cached=use.cached, cache_write=use.written), context)
                yield plain, cached
            chat.append(message, undoable=False)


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


@dataclass(slots=True)
class _Cache:
    """Knows a message by its position, so that a repeated turn is not taken for the first."""

    facts: ModelFacts
    cache: PromptCache = field(default_factory=PromptCache)
    positions: list[int] = field(default_factory=list)
    totals: list[int] = field(default_factory=lambda: [0])
    clock: int = 0

    def use(self, context: Context, counter: Counter) -> CacheUse:
        if self.facts.cache is None:
            return CacheUse()
        for message in context.conversation[len(self.positions) :]:
            self.positions.append(len(self.positions))
            self.totals.append(self.totals[-1] + counter.message(message))
        runs = [
            Run([(item.start, item.message.digest)], [0, counter.message(item.message)], 0, 1)
            if item.message
            else Run(self.positions, self.totals, item.start, item.stop)
            for item in context.items
        ]
        if context.tools:
            messages = sum(run.totals[run.stop] - run.totals[run.start] for run in runs)
            runs.insert(0, Run(["tools"], [0, context.tokens - counter.priming - messages], 0, 1))
        self.clock += PAUSE
        return self.cache.use(self.facts.cache, runs, self.clock, marked=True)


def _output(reply: Message, counter: Counter) -> int:
    return counter.text(reply.text) + sum(
        counter.text(call.name + call.arguments) for call in reply.tool_calls
    )


def _bill(facts: ModelFacts, usage: Usage, context: Context) -> Bill:
    return Bill(facts.prices.cost(usage) if facts.prices else None, usage, not context.overflow)
