"""An Analysis: a file's calls with their Ledger, and the items that the cost is made of."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

from playground.analysis.assumptions import Assumptions
from playground.analysis.breakdown import Breakdown, break_down
from playground.analysis.diff import Change, diff
from playground.analysis.ledger import Ledger
from playground.analysis.replay import Replay, Replayer
from playground.core.billing import Usage
from playground.core.call import Call, HeldRequest
from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.core.errors import InputError, Notice
from playground.core.job import Progress, quietly
from playground.core.model import DEFAULT_MODEL, UNKNOWN_MODEL
from playground.core.setup import CustomTool, Setup, ToolSetup
from playground.core.sources import Source
from playground.features.traces.items import CostItem, Itemiser, Subtotal, subtotal
from playground.pricing import ModelFacts
from playground.text.wording import counted, opening
from playground.transcripts import Imported, Transcript
from playground.wire import write_messages, write_tools


@dataclass(frozen=True, eq=False)
class Analysis:
    imported: Imported
    calls: Sequence[Breakdown]
    """Numbered over the whole file, in the order that they were made."""
    assumed: Mapping[int, Sequence[Notice]]
    """For each conversation, by its number."""

    def only(self, conversation: int) -> "Analysis":
        """Of one conversation, whose calls keep their numbers."""
        self.imported.pick(conversation)
        if conversation not in self.conversations:
            raise InputError(f"Conversation {conversation} holds no call to a model.")
        return replace(self, calls=self.conversations[conversation])

    def call(self, number: int) -> Breakdown:
        for call in self.calls:
            if call.number == number:
                return call
        first, last = self.calls[0].number, self.calls[-1].number
        raise InputError(f"There is no call {number} here: the calls run from {first:,} to {last:,}.")

    @cached_property
    def conversations(self) -> dict[int, list[Breakdown]]:
        grouped: dict[int, list[Breakdown]] = {}
        for call in self.calls:
            grouped.setdefault(call.conversation, []).append(call)
        return dict(sorted(grouped.items()))

    @property
    def transcripts(self) -> list[Transcript]:
        return [each for each in self.imported.transcripts if each.number in self.conversations]

    @cached_property
    def ledger(self) -> Ledger:
        notices = dict.fromkeys(notice for number in self.conversations for notice in self.assumed[number])
        notices |= dict.fromkeys(each for each in self.imported.notices if each.kind == "uncounted")
        return Ledger([each.call for each in self.calls], tuple(notices))

    @cached_property
    def uncounted(self) -> list[Call]:
        """The failed calls that count as nothing, though they may have been billed."""
        return [call for call in self.ledger.failed if call.standing == "estimated" and call.usage == Usage()]

    @cached_property
    def itemiser(self) -> Itemiser:
        return Itemiser(self.calls)

    @cached_property
    def items(self) -> list[CostItem]:
        return self.itemiser.items()

    @cached_property
    def by_source(self) -> dict[Source, Subtotal]:
        """Costliest first."""
        sources = {item.source for item in self.items}
        totals = {
            source: subtotal(each for each in self.items if each.source == source) for source in sources
        }
        return dict(sorted(totals.items(), key=lambda pair: (-(pair[1].cost or 0), -pair[1].tokens, pair[0])))

    @cached_property
    def by_tool(self) -> dict[str, dict[Source, Subtotal]]:
        """Each tool's definition, calls and results. The costliest tool comes first."""
        grouped: dict[str, list[CostItem]] = {}
        for item in self.items:
            if item.tool:
                grouped.setdefault(item.tool, []).append(item)
        totals = {tool: subtotal(items) for tool, items in grouped.items()}
        return {
            tool: {
                source: subtotal(each for each in grouped[tool] if each.source == source)
                for source in dict.fromkeys(each.source for each in grouped[tool])
            }
            for tool in sorted(totals, key=lambda tool: (-(totals[tool].cost or 0), -totals[tool].tokens))
        }

    @cached_property
    def notices(self) -> list[str]:
        """What a reader must know of how the figures were made."""
        ledger = self.ledger
        said = [self._failures()] if ledger.failed else []
        if ledger.standing == "simulated":
            said.append("The mock answered, so tokens and cost are simulated and nothing was spent on it.")
        said += map(str, ledger.notices)
        if ledger.unpriced:
            names = sorted(
                {opening(call.request.model_name or call.model.name, 40) for call in ledger.unpriced}
            )
            some = (
                "these calls"
                if len(ledger.unpriced) == len(self.calls) > 1
                else counted(len(ledger.unpriced), "call")
            )
            said.append(f"The cost of {some} is unknown, as {', '.join(names[:3])} has no known price.")
        if "not in the log" in self.by_source:
            said.append(
                "“Not in the log” is billed input that the log does not show, such as an agent's own system "
                "prompt and tools."
            )
        return said

    def _failures(self) -> str:
        failed = self.ledger.failed
        causes = Counter(opening(call.error, 100).rstrip(".") for call in failed)
        commonest = ", ".join(f"“{cause}” ({times:,})" for cause, times in causes.most_common(3))
        others = ", among other causes" if len(causes) > 3 else ""
        said = f"{counted(len(failed), 'call')} failed: {commonest}{others}."
        if self.uncounted:
            said += (
                f" The cost of {counted(len(self.uncounted), 'call')} with no answer is unknown and is left "
                "out, though a provider may bill for a call that was cut off."
            )
        return said


def analyse(
    imported: Imported,
    assumptions: Assumptions = Assumptions(),  # noqa: B008 (frozen)
    progress: Progress = quietly,
) -> Analysis:
    calls: list[Breakdown] = []
    assumed = {}
    for done, transcript in enumerate(imported.transcripts):

        def report(doing: str, share: float, done: int = done) -> None:
            progress(doing, (done + share) / len(imported.transcripts))

        replayer = Replayer(transcript, assumptions, progress=report)
        calls += replayer.recorded or _implied(
            replayer.baseline(lambda share: report("Counting tokens", share))
        )
        assumed[transcript.number] = replayer.notices
    if not calls:
        raise InputError(" ".join(["This log holds no call to a model.", *imported.skipped[:3]]))
    if all(each.call.at for each in calls):
        calls.sort(key=lambda each: each.call.at)
    for number, call in enumerate(calls, 1):
        call.number = number
    return Analysis(imported, calls, assumed)


def changes_in(call: Breakdown) -> list[Change]:
    """Since the call that it goes on from."""
    return diff(call.before.request if call.before else None, call.request, call.shared)


def _implied(replay: Replay) -> Iterator[Breakdown]:
    """The calls of a transcript that is no log, each with the request that it would have sent."""
    for each in break_down(_with_requests(replay), replay.replayer.number):
        missing = 0 if each.length else each.usage.input
        each.call = replace(each.call, by_source=each.by_source(each.usage.input, missing))
        yield each


def _with_requests(replay: Replay) -> Iterator[tuple[Call, ModelFacts]]:
    replayer, positions = replay.replayer, {call.id: position for position, call in replay.replies.items()}
    request, follows = HeldRequest(), ""
    for call in replay.calls:
        if (position := positions.get(call.id)) is None:
            yield call, replayer.summariser
            continue
        context = replay.context(position)
        messages = _extended(request.messages, context)
        request = HeldRequest(
            messages, context.tools, replayer.setup.parameters, replayer.transcript.model, follows=follows
        )
        reply = replayer.conversation[position] if position < len(replayer.conversation) else None
        yield replace(call, reply=reply, request=request), replayer.facts
        follows = call.id


def _extended(before: Conversation, context: Context) -> Conversation:
    """The messages of `context`. They share a log with those sent `before`, so that none is counted again."""
    messages = context.messages()
    if tuple(before) != messages[: len(before)]:
        return Conversation(messages)
    return reduce(Conversation.append, messages[len(before) :], before)


PIECED_TOGETHER = "The log does not hold this request itself. These are its messages, in OpenAI's shape."


def body_of(call: Breakdown) -> bytes:
    """The request as it was recorded, without spacing. Failing that, what the log holds of it."""
    recorded = call.request
    body = recorded.body
    if body is None:
        body = {"model": recorded.model_name} if recorded.model_name else {}
        body |= {"tools": write_tools(recorded.tools)} if recorded.tools else {}
        body |= {"messages": write_messages(list(recorded.messages))}
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def as_chat(call: Breakdown) -> tuple[Conversation, Setup]:
    """What would make this request again."""
    recorded, model = call.request, call.facts.model
    tools = ToolSetup(custom=tuple(map(CustomTool, recorded.tools)))
    setup = Setup(DEFAULT_MODEL if model == UNKNOWN_MODEL else str(model), tools=tools)
    return Conversation(recorded.messages), setup.with_parameters(recorded.parameters)
