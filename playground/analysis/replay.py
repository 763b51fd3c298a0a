"""A replay: each call of a Transcript made again under a policy, with the replies as they were.

It runs the same `next_note` and `assemble` as a turn in Chat, and gives Calls. They hold no request, since
any one of them can be assembled again.

Until a policy first changes a request of a log, the Calls are the recorded ones themselves. `rebilling.py`
bills the rest.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise

from playground.analysis.assumptions import (
    Assumptions,
    SimulatedCache,
    implied_calls,
    model_notice,
    pause_between,
    reply_positions,
    usage_notice,
)
from playground.analysis.breakdown import Breakdown
from playground.analysis.ledger import Ledger
from playground.analysis.needs import Need, Needs
from playground.analysis.placing import (
    AS_RECORDED,
    fates_of,
    outlasted,
    placed_in,
    pointing_into,
    sends_as_recorded,
)
from playground.analysis.rebilling import Biller, replayed_call
from playground.analysis.recorded import Fit, price_recorded
from playground.analysis.writers import MockWriter, Writer
from playground.core.billing import Usage, dollars
from playground.core.call import Call
from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.counter import Counter
from playground.core.errors import Notice
from playground.core.job import Progress, quietly
from playground.core.message import Message
from playground.core.model import Model
from playground.core.note import Note
from playground.core.request import Request
from playground.engine import as_sendable, inputs_for, passages_for, sendable_notes, with_room
from playground.memory import PRESETS, AssemblyInputs, Policy, assemble, next_note, parse_policy
from playground.pricing import ModelFacts, Stretch, facts_for
from playground.text.framing import frame_passages
from playground.text.wording import counted
from playground.tokens import counter_for
from playground.transcripts import Transcript
from playground.wire import takes_breakpoints

FULL = Policy(PRESETS["full"])
SAME_REQUESTS = "same requests"

_CALLS_PER_REPORT = 16


@dataclass(frozen=True, slots=True)
class Alterations:
    """Changes to a run that lose none of its history."""

    cache: bool | None = None
    """Whether requests opt in to the cache."""
    lifetime: str = ""
    steady: bool = False
    """The system prompt stays as it first was."""
    without_tools: frozenset[str] = frozenset()


UNALTERED = Alterations()


@dataclass(eq=False)
class Replay:
    """The Calls that a replay gave, and what their requests left out."""

    replayer: "Replayer"
    policy: Policy | None
    """None for a log's own requests."""
    calls: list[Call] = field(default_factory=list)
    """In order, with those that made Notes."""
    replies: dict[int, Call] = field(default_factory=dict)
    """By the number of messages that came before each. So are the next three."""
    lacks: dict[int, tuple[Need, ...]] = field(default_factory=dict)
    """What a reply used and its request does not hold."""
    overflows: list[int] = field(default_factory=list)
    notes_made: dict[int, int] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    drops_task: bool = False
    over_budget: int = 0
    refetches: list[Call] = field(default_factory=list)
    """For each call that lacks something, one more that fetches it again. They are not in the Ledger."""

    @property
    def label(self) -> str:
        if self.policy:
            return str(self.policy)
        return SAME_REQUESTS if self.replayer.changes_model else AS_RECORDED

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger([*self.calls, *self.replayer.aside], self.replayer.notices)

    def context(self, position: int) -> Context:
        """The request that the reply at `position` was asked for with."""
        history = self.replayer.conversation.upto(position)
        if self.policy is None:
            return self.replayer.as_recorded(history)
        return self.replayer.assemble(history, self.policy, self.notes[: self.notes_made[position]])


class Replayer:
    """One Transcript, with all that its replays share. `model` replays it on another than its own."""

    def __init__(
        self,
        transcript: Transcript,
        assumptions: Assumptions = Assumptions(),  # noqa: B008 (frozen)
        model: str = "",
        progress: Progress = quietly,
    ) -> None:
        self.transcript, self.number, self.title = transcript, transcript.number, transcript.title
        self.recorded: list[Breakdown] = []
        """Each of a log's calls, priced."""
        self._fit, self._notices = Fit(), list[Notice]()
        assumptions = replace(assumptions, stand_in=assumptions.stand_in or model)
        if transcript.calls:
            self.recorded, self._fit, self._notices = price_recorded(transcript, assumptions, progress)
        self.placed = placed_in(transcript, self.recorded)
        """Those that have a place in the conversation, by the number of messages before them."""

        own, chosen = self._own_facts(assumptions), Model.parse(model) if model else None
        is_billed_unnamed = (
            any(each.call.cost_reported for each in self.recorded) and not transcript.own_model
        )
        self.changes_model = chosen is not None and (chosen != own.model or is_billed_unnamed)
        self.facts = facts_for(chosen, assumptions.settings) if chosen and self.changes_model else own
        self.setup = assumptions.setup(transcript, self.facts.model)
        """Its policy is the baseline's, and of its guards only redaction plays a part."""
        if self._follows_the_log and assumptions.cache is None and not self.was_marked:
            self.setup = replace(self.setup, cache_control=False)
        summariser = self.setup.summary_model
        self.summariser = (
            facts_for(Model.parse(summariser), assumptions.settings) if summariser else self.facts
        )
        # A log of its own, so that asking probes after it leaves the original's alone.
        self.conversation = Conversation(as_sendable(transcript.conversation, self.setup))
        self.notes = sendable_notes((note for note in transcript.notes if note.upto == 0), self.setup)
        """Facts that someone typed. All other Notes are made afresh."""

    def _own_facts(self, assumptions: Assumptions) -> ModelFacts:
        transcript = self.transcript
        if calls := list(self.placed.values()) or self.recorded:
            last = next((c for c in reversed(calls) if c.facts.model == transcript.own_model), calls[-1])
            fits = all(each.call.window for each in calls if each.facts.model == last.facts.model)
            return replace(last.facts, prices=last.call.prices, window=last.facts.window if fits else None)
        named = Model.parse(transcript.setup.model) if transcript.setup else transcript.own_model
        facts = assumptions.facts(named)
        if facts.model != named:
            self._notices.append(model_notice(transcript.model, facts.model))
        return facts

    def replay(
        self,
        policy: Policy | None,
        write: Writer | None = None,
        report: Callable[[float], object] | None = None,
        check: bool = False,
        altered: Alterations = UNALTERED,
    ) -> Replay:
        """Under a policy, or with None the requests of a log as they were sent.

        `report` is told the share done now and then, and may raise. `check` holds each request against
        what its reply needed.
        """
        made = Replay(self, policy, notes=list(self.notes))
        write, inputs, cache = write or MockWriter(self.summariser), self.inputs(made.notes), SimulatedCache()
        marked = self.was_marked if policy is None else self.marks_cache
        marked = marked if altered.cache is None else altered.cache
        is_as_recorded = self._follows_the_log and marked == self.was_marked and altered == UNALTERED
        label, biller = made.label, self.biller
        inputs, previous = _without(inputs, altered.without_tools), 0
        for done, (position, pause) in enumerate(self.pauses.items()):
            cache.now += pause
            history, turn, count = self.conversation.upto(position), self.turn_at(position), len(made.calls)
            if policy is None:
                context = self._assembled(self.placed[position], without=altered.without_tools)
            else:
                made.calls += self._make_notes(history, policy, inputs, made.notes, write, cache)
                context = assemble(history, policy, self._with_documents(inputs, history))
            facts, usage = biller.usage(context, position, cache, marked, altered.lifetime, altered.steady)
            is_as_recorded = is_as_recorded and sends_as_recorded(context, self.placed[position], history)
            if is_as_recorded:
                call = self.placed[position].call
            else:
                resent = max(0, usage.input - biller.new_tokens(previous, position)) if previous else 0
                call = replayed_call(
                    "reply",
                    facts,
                    turn,
                    usage,
                    by_source=biller.by_source(context, usage.input),
                    exact=context.exact and usage.input == context.tokens,
                    policy=label,
                    window=self.window,
                    resent=resent,
                )
            made.calls.append(call)
            made.replies[position], made.notes_made[position], previous = call, len(made.notes), position
            made.over_budget += bool(context.over_budget)
            if context.overflow and policy:
                made.overflows.append(position)
            if check and policy:
                made.drops_task = made.drops_task or self.needs.drops_task(context)
                if lacking := self.needs.lacking(context):
                    made.lacks[position] = lacking
                    made.refetches.append(biller.refetch(lacking, facts, turn, usage))
            if report and (len(made.calls) > count + 1 or done % _CALLS_PER_REPORT == 0):
                report(done / len(self.pauses))
        if check and policy and self._is_waiting and self.continued(made, self.conversation, write).overflow:
            made.overflows.append(len(self.conversation))
        return made

    def baseline(self, report: Callable[[float], object] | None = None) -> Replay:
        """The bill that every page shows: a log's own, or else a replay under the transcript's Setup."""
        if not self.recorded:
            return self.replay(parse_policy(self.setup.policy), report=report)
        if self.changes_model:
            return self.replay(None, report=report)
        replies = {position: each.call for position, each in self.placed.items()}
        return Replay(self, None, list(replies.values()), replies)

    def assemble(self, history: Conversation, policy: Policy, notes: Sequence[Note]) -> Context:
        return assemble(history, policy, self._with_documents(self.inputs(notes), history))

    def continued(self, replay: Replay, history: Conversation, write: Writer) -> Context:
        """The request for a longer history. Any Notes that are made for it are its alone, and unbilled."""
        if replay.policy is None:
            return self.as_recorded(history)
        notes = list(replay.notes)
        inputs = self.inputs(notes)
        list(self._make_notes(history, replay.policy, inputs, notes, write, SimulatedCache()))
        return assemble(history, replay.policy, self._with_documents(inputs, history))

    def as_recorded(self, history: Conversation) -> Context:
        """The log's latest request within `history`, followed by all that was said after it."""
        position = max((each for each in self.placed if each <= len(history)), default=None)
        if position is None:
            return self.assemble(history, FULL, self.notes)
        recorded = self.placed[position]
        sent = [*recorded.request.messages, *history[position:]]
        context = self._assembled(recorded, Conversation(sent) if history[position:] else None)
        items = pointing_into(history, sent, self.counter)
        return replace(context, conversation=history, items=items, stretches=fates_of(items, len(history)))

    def request(self, context: Context) -> Request:
        return with_room(self.setup, self.facts, context.tools).request(context.messages(), context.tools)

    def inputs(self, notes: Sequence[Note]) -> AssemblyInputs:
        has_documents = bool(self.transcript.documents)
        inputs = inputs_for(self.setup, self.counter, self.facts, self.summariser, notes, has_documents)
        if inputs.window is None or not self.recorded:
            return inputs
        fit = self.biller.fit
        room = (inputs.window - inputs.reply_reserve - fit.overhead) / (fit.scale or 1)
        return replace(inputs, window=round(room) + inputs.reply_reserve)

    def turn_at(self, position: int) -> int:
        return max(1, self._turns[position])

    def tool_at(self, position: int) -> str:
        """The name of the tool whose result stands there; empty for any other message."""
        if not (result := self.conversation[position].tool_result):
            return ""
        earlier = (self.conversation[at] for at in reversed(range(position)))
        calls = next((each.tool_calls for each in earlier if each.role == "assistant"), ())
        return next((call.name for call in calls if call.id == result.call_id), "")

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        if self.recorded and not self.changes_model:
            return tuple(self._notices)
        if not self.recorded:
            own = [] if self.changes_model else self._notices
            if self._is_waiting:
                own = [
                    *own,
                    Notice("The last message has no reply, so no call is counted for it.", "estimate"),
                ]
            return (*own, usage_notice("these calls", self.facts, self.marks_cache, self.transcript.setup))
        bill = dollars(Ledger([each.call for each in self.recorded]).known_cost)
        said = f"The run's own requests are counted and priced again on {self.facts.model}."
        if left_out := len(self.recorded) - len(self.placed):
            said += f" That leaves out {counted(left_out, 'call')} outside the conversation."
        return (Notice(f"{said} As recorded, conversation {self.number} cost {bill}.", "estimate"),)

    @cached_property
    def aside(self) -> list[Call]:
        """A log's calls outside the conversation, such as a title's. Every policy pays for them."""
        placed = set(self.placed.values())
        return [] if self.changes_model else [each.call for each in self.recorded if each not in placed]

    @cached_property
    def pauses(self) -> dict[int, float]:
        """Seconds before each call, by the number of messages that came before it."""
        times = implied_calls(self.transcript)
        if self.recorded:
            times = {position: each.call.at or None for position, each in self.placed.items()}
        pauses = {
            at: pause_between(*pair)
            for at, pair in zip(times, pairwise([None, *times.values()]), strict=True)
        }
        return pauses | outlasted(self.placed, pauses) if self._follows_the_log else pauses

    @cached_property
    def counter(self) -> Counter:
        return counter_for(self.facts.model)

    @cached_property
    def biller(self) -> Biller:
        fit = self._fit
        if not self._follows_the_log:
            fit = Fit(1, round(fit.overhead / fit.scale) if fit.scale else 0)
        return Biller(
            self.conversation,
            self.facts,
            self.placed,
            self.pauses,
            fit,
            lifetime=self.setup.cache_lifetime,
            was_marked=self.was_marked,
            follows_the_log=self._follows_the_log,
        )

    @property
    def window(self) -> int | None:
        return self.setup.window or self.facts.window

    @property
    def marks_cache(self) -> bool:
        """Whether its requests mark cache breakpoints."""
        return self.setup.cache_control and takes_breakpoints(self.facts.model)

    @cached_property
    def everything(self) -> Context:
        """The whole conversation as full history would send it with one more question."""
        return assemble(self.conversation.append(Message.of("user", "?")), FULL, self.inputs(self.notes))

    @cached_property
    def needs(self) -> Needs:
        needs = Needs(self.everything, [at for at in reply_positions(self.conversation) if at in self.pauses])
        for at, each in self.placed.items():
            if each.request.messages.digest(each.length) != self.conversation.digest(at):
                needs.limit_to(at, each.request.messages)
        return needs

    @cached_property
    def tokens(self) -> int:
        """Of the whole conversation, with its tool definitions."""
        counter, on = self.counter, (message for message in self.conversation if message.enabled)
        opening = counter.tools(self.inputs(()).tools, True)
        return opening + sum(map(counter.message, on)) + counter.priming

    @property
    def _is_waiting(self) -> bool:
        """Whether it ends with a message that took no call. That is not billed, but it still has to fit."""
        last = self.conversation[-1] if self.conversation and not self.recorded else None
        return bool(
            last and last.enabled and last.role == "user" and len(self.conversation) not in self.pauses
        )

    @property
    def _follows_the_log(self) -> bool:
        return bool(self.recorded) and not self.changes_model

    @cached_property
    def was_marked(self) -> bool:
        """Whether the baseline's requests opt in to a cache."""
        if self._follows_the_log and self.facts.cache and self.facts.cache.opt_in:
            return any(each.uses_cache for each in self.placed.values())
        return self.marks_cache

    @cached_property
    def _plain_inputs(self) -> AssemblyInputs:
        return self.inputs(())

    @cached_property
    def _turns(self) -> list[int]:
        return [0, *accumulate(message.role == "user" for message in self.conversation)]

    def _make_notes(
        self,
        history: Conversation,
        policy: Policy,
        inputs: AssemblyInputs,
        notes: list[Note],
        write: Writer,
        cache: SimulatedCache,
    ) -> Iterator[Call]:
        """Adds to `notes`, which `inputs` holds, those that the next request needs."""
        if not (policy.summarises or policy.keeps_facts):
            return
        inputs = self._with_documents(inputs, history)
        while job := next_note(history, policy, inputs):
            note, usage = write(job)
            notes.append(note)
            key = tuple(message.digest for message in job.messages)
            request = Stretch((key,), (0, usage.input - inputs.counter.priming), 0, 1)
            usage = cache.usage(self.summariser, [request], Usage(usage.input, output=usage.output))
            yield replayed_call(
                job.kind, self.summariser, self._turns[min(len(history), len(self.conversation))], usage
            )

    def _with_documents(self, inputs: AssemblyInputs, history: Conversation) -> AssemblyInputs:
        passages = passages_for(history, self.transcript.documents, self.setup, inputs.counter)
        return inputs if passages is None else replace(inputs, documents=frame_passages(passages))

    def _assembled(
        self, recorded: Breakdown, messages: Conversation | None = None, without: frozenset[str] = frozenset()
    ) -> Context:
        inputs = _without(replace(self._plain_inputs, tools=recorded.request.tools), without)
        return assemble(messages or recorded.request.messages, FULL, inputs)


def _without(inputs: AssemblyInputs, names: frozenset[str]) -> AssemblyInputs:
    return replace(inputs, tools=tuple(t for t in inputs.tools if t.name not in names)) if names else inputs
