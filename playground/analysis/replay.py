"""A replay: each call of a Transcript made again under a policy, with the replies as they were.

It runs the same `next_note` and `assemble` as a turn in Chat, and gives Calls. They hold no request, since
any one of them can be assembled again.

A log is replayed as its run was billed: with its prices, its fit between our counts and its own, and its
cache misses. Until a policy first changes a request, the Calls are the recorded ones themselves. The fit
only bills: a policy decides by the plain count, as it would in the user's program.
"""

import math
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any

from playground.analysis.assumptions import (
    Assumptions,
    SimulatedCache,
    implied_calls,
    model_notice,
    pause_between,
    reply_positions,
    reply_tokens,
    usage_notice,
)
from playground.analysis.breakdown import Breakdown, share_out
from playground.analysis.ledger import Ledger
from playground.analysis.needs import Need, Needs
from playground.analysis.placing import (
    AS_RECORDED,
    billing_of,
    fates_of,
    outlasted,
    placed_in,
    pointing_into,
    prompt_of,
    sends_as_recorded,
)
from playground.analysis.recorded import Fit, price_recorded
from playground.analysis.writers import MockWriter, Writer
from playground.core.billing import Usage, dollars
from playground.core.call import Call, Purpose
from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.counter import Counter
from playground.core.errors import Notice
from playground.core.job import Progress, quietly
from playground.core.message import Message
from playground.core.model import Model
from playground.core.note import Note
from playground.core.request import Request
from playground.core.sources import Source
from playground.engine import as_sendable, inputs_for, passages_for, sendable_notes, with_room
from playground.memory import PRESETS, AssemblyInputs, Policy, assemble, next_note, parse_policy, runs_of
from playground.pricing import ModelFacts, Stretch, facts_for, role_code
from playground.pricing.prompt_cache import with_prompt
from playground.text.framing import frame_passages
from playground.text.wording import counted
from playground.tokens import counter_for
from playground.transcripts import Transcript
from playground.wire import takes_breakpoints

FULL = Policy(PRESETS["full"])
SAME_REQUESTS = "same requests"

_CALLS_PER_REPORT = 16
_FETCHING = 50
"""Tokens that a model writes to ask for something again."""
_SYSTEM = bytes([role_code("system")])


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
        self.shared_pause = self.steady_pause = math.inf
        """Seconds since another conversation sent the same tools and system prompt, and since one did but for
        the prompt's digits. See `share_caches`."""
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
        label = made.label
        inputs, previous = _without(inputs, altered.without_tools), 0
        lifetime = altered.lifetime or self.setup.cache_lifetime
        for done, (position, pause) in enumerate(self.pauses.items()):
            cache.now += pause
            history, turn, count = self.conversation.upto(position), self.turn_at(position), len(made.calls)
            if policy is None:
                context = self._assembled(self.placed[position], without=altered.without_tools)
            else:
                made.calls += self._make_notes(history, policy, inputs, made.notes, write, cache)
                context = assemble(history, policy, self._with_documents(inputs, history))
            facts, hit, warm = self._billing.get(position) or (self.facts, 1, 0)
            if altered.lifetime:
                facts = replace(facts, cache=facts_for(facts.model).cache)
            if is_steadied := altered.steady and position in self.changed_prompts:
                hit = 1  # The log cannot say how well a cache would have served this call.
            if not done and (is_steadied or (marked and not self.was_marked)):
                since = self.steady_pause if is_steadied else self.shared_pause
                warm = max(warm, self._shared_opening(context, facts, lifetime, since))
            request = self._runs(context, position, altered.steady)
            usage = Usage(self._billed(context.tokens), output=self._outputs[position])
            usage = cache.usage(
                facts, request, usage, marked, lifetime, hit=hit, warm=warm, scale=self._scale
            )
            if self._follows_the_log and (charges := self.placed[position].usage.charges):
                usage = replace(usage, charges=charges)
            is_as_recorded = is_as_recorded and sends_as_recorded(context, self.placed[position], history)
            if is_as_recorded:
                call = self.placed[position].call
            else:
                resent = max(0, usage.input - self._new_tokens(previous, position)) if previous else 0
                call = _replayed(
                    "reply",
                    facts,
                    turn,
                    usage,
                    by_source=self._by_source(context, usage.input),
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
                    made.refetches.append(self._refetch(lacking, facts, turn, usage))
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
        room = (inputs.window - inputs.reply_reserve - self.overhead) / (self._scale or 1)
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
    def changed_prompts(self) -> dict[int, Breakdown]:
        """For each call whose system prompt is not that of the call before, that earlier call."""
        return {
            position: each.before
            for position, each in self.placed.items()
            if each.before and (now := prompt_of(each)) and (was := prompt_of(each.before)) and now != was
        }

    @cached_property
    def overhead(self) -> int:
        """Tokens of each request that are not in the log."""
        fit = self._fit
        return fit.overhead if self._follows_the_log else round(fit.overhead / fit.scale) if fit.scale else 0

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
    def _scale(self) -> float:
        return self._fit.scale if self._follows_the_log else 1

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

    @cached_property
    def _outputs(self) -> dict[int, int]:
        if self.recorded:
            return {position: each.usage.output for position, each in self.placed.items()}
        messages, model = self.conversation, self.facts.model
        return {at: reply_tokens(messages[at], model) if at < len(messages) else 0 for at in self.pauses}

    @cached_property
    def _billing(self) -> dict[int, tuple[ModelFacts, float, int]]:
        return billing_of(self.placed, self.pauses, self._fit) if self._follows_the_log else {}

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
            yield _replayed(
                job.kind, self.summariser, self._turns[min(len(history), len(self.conversation))], usage
            )

    def _with_documents(self, inputs: AssemblyInputs, history: Conversation) -> AssemblyInputs:
        passages = passages_for(history, self.transcript.documents, self.setup, inputs.counter)
        return inputs if passages is None else replace(inputs, documents=frame_passages(passages))

    def _billed(self, tokens: int) -> int:
        return self.overhead + round(self._scale * tokens)

    def _by_source(self, context: Context, billed: int) -> dict[Source, int]:
        if billed == context.tokens:
            return dict(context.by_source)
        counts = {source: tokens for source, tokens in context.by_source.items() if tokens}
        shares = dict(zip(counts, share_out(billed - self.overhead, list(counts.values())), strict=True))
        return shares | ({"not in the log": self.overhead} if self.overhead else {})

    def _runs(self, context: Context, position: int, steady: bool) -> list[Stretch]:
        """For the cache. No policy cuts what is not in the log, or steadies a system prompt that changes."""
        runs = runs_of(context, self.counter)
        if self.changed_prompts:
            call = self.placed[next(iter(self.placed)) if steady else position]
            has_front = bool(context.by_source["tool definitions"] + context.by_source["parameters"])
            runs = with_prompt(runs, [each.digest for each in prompt_of(call)], has_front)
        if self.placed and not self.was_marked and self.facts.cache and self.facts.cache.opt_in:
            # Such a cache misses when the tool choice changes, which a log made without it cannot show.
            choice = self.placed[position].request.parameters.tool_choice or "auto"
            runs = [Stretch((choice,), (0, 0), 0, 1, _SYSTEM), *runs]
        unseen = round(self.overhead / self._scale) if self._scale else 0
        return [Stretch(("not in the log",), (0, unseen), 0, 1, _SYSTEM), *runs] if unseen else runs

    def _shared_opening(self, context: Context, facts: ModelFacts, lifetime: str | None, since: float) -> int:
        """The tokens that another conversation would have left in the cache."""
        tokens = self._billed(context.by_source["tool definitions"] + context.by_source["system"])
        rules = facts.cache and facts.cache.lasting(lifetime)
        is_kept = rules and tokens >= rules.minimum and since <= rules.lifetime
        return tokens - tokens % rules.block if rules and is_kept else 0

    def _refetch(self, lacking: Sequence[Need], facts: ModelFacts, turn: int, usage: Usage) -> Call:
        """The same request again, with the latest messages that held those Needs as a tool's result."""
        holders = (self.conversation[at] for at in {need.source for need in lacking})
        added = _FETCHING + round(self._scale * sum(map(self.counter.message, holders)))
        cached = usage.input if usage.cached or usage.cache_write else 0
        written = added if usage.cache_write else 0
        again = Usage(
            usage.input + added, cached, _FETCHING, written, 0, written if usage.cache_write_1h else 0
        )
        return _replayed("reply", facts, turn, again)

    def _assembled(
        self, recorded: Breakdown, messages: Conversation | None = None, without: frozenset[str] = frozenset()
    ) -> Context:
        inputs = _without(replace(self._plain_inputs, tools=recorded.request.tools), without)
        return assemble(messages or recorded.request.messages, FULL, inputs)

    def _new_tokens(self, start: int, stop: int) -> int:
        return round(
            self._scale
            * (sum(map(self.counter.message, self.conversation[start:stop])) + self.counter.priming)
        )


def share_caches(replayers: Sequence[Replayer]) -> None:
    """Tells each conversation of a log when its opening was last sent by an earlier one."""
    calls = [(call, each) for each in replayers for call in each.placed.values() if call.call.at]
    last: dict[Hashable, float] = {}
    alike: dict[Hashable, Breakdown] = {}
    for call, replayer in sorted(calls, key=lambda pair: pair[0].call.at):
        prompt = tuple(each.text for each in prompt_of(call))
        key, loosely = (
            (call.facts.model, call.request.tools, each) for each in (prompt, _without_digits(prompt))
        )
        if call is replayer.placed[first := next(iter(replayer.placed))]:
            replayer.shared_pause = call.call.at - last.get(key, -math.inf)
            if key not in last and (before := alike.get(loosely)):
                replayer.changed_prompts[first], replayer.steady_pause = before, call.call.at - before.call.at
        last[key], alike[loosely] = call.call.at, call


@lru_cache(maxsize=16)
def _without_digits(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(re.sub(r"\d+", "", text) for text in texts)


def _without(inputs: AssemblyInputs, names: frozenset[str]) -> AssemblyInputs:
    return replace(inputs, tools=tuple(t for t in inputs.tools if t.name not in names)) if names else inputs


def _replayed(purpose: Purpose, facts: ModelFacts, turn: int, usage: Usage, **known: Any) -> Call:
    known.setdefault("by_source", {"history": usage.input})
    known.setdefault("exact", False)
    return Call(
        "",
        str(max(1, turn)),
        purpose,
        facts.model,
        False,
        "",
        outcome="complete",
        usage=usage,
        prices=facts.prices,
        cost=facts.prices.cost(usage) if facts.prices else None,
        at=0,
        **known,
    )
