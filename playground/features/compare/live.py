"""A replay in which a real model writes the Notes and answers the probes. The replies stay frozen."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal, get_args

from playground.analysis.ledger import Ledger
from playground.analysis.replay import Replayer
from playground.core.billing import Usage, dollars, total_cost
from playground.core.call import Call, Purpose
from playground.core.conversation import Conversation
from playground.core.job import Job, Progress, quietly
from playground.core.message import Message
from playground.core.note import Note
from playground.engine import Access, ask
from playground.features.compare.comparison import Comparison
from playground.features.compare.outcome import Outcome
from playground.features.compare.probes import Probe
from playground.features.compare.survival import Asking, State, gives
from playground.memory import NoteJob, Policy
from playground.store import Scratch, Workspace

Verdict = Literal[
    "answered rightly", "sent but answered wrongly", "never sent", "not marked", "too long to ask"
]
"""`not marked`: the fact was sent, and the probe has no answer to hold the reply against."""
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
USUAL_ANSWER = 100
"""Tokens that an estimate allows for the reply to a probe."""


@dataclass(frozen=True, slots=True)
class ProbeEstimate:
    calls: int
    input: int
    cost: Decimal | None


def estimate(
    comparison: Comparison, policies: Sequence[Policy], progress: Progress = quietly
) -> ProbeEstimate:
    """Takes Notes to be as long as the mock's, and counts on no cached tokens."""
    usages = []
    for policy in policies:
        outcome = comparison.outcome(policy, progress)
        for replay in outcome.replays:
            notes = (call for call in replay.calls if call.purpose != "reply")
            usages += [
                (replay.replayer.summariser, Usage(call.usage.input, output=call.usage.output))
                for call in notes
            ]
        for asking in comparison.askings:
            if not (context := comparison.asked(asking, policy)).overflow:
                usages.append((asking.replayer.facts, Usage(context.tokens, output=USUAL_ANSWER)))
    cost = total_cost(facts.prices.cost(usage) if facts.prices else None for facts, usage in usages)
    return ProbeEstimate(len(usages), sum(usage.input for _, usage in usages), cost)


@dataclass(frozen=True, slots=True)
class ProbeAnswer:
    policy: Policy
    probe: Probe
    state: State
    reply: str
    verdict: Verdict


class _Cancelled(Exception):
    pass


class ProbeJob(Job):
    """Fills itself in as it goes, so that a page can watch it, and a stopped one keeps what it has."""

    def __init__(
        self,
        comparison: Comparison,
        policies: Sequence[Policy],
        workspace: Workspace,
        access: Access,
        chat_id: str = "",
    ) -> None:
        """`chat_id` is the stored conversation that is being compared, if it is one."""
        super().__init__(id(comparison))
        self.comparison, self.policies = comparison, policies
        self.workspace, self.access, self.chat_id = workspace, access, chat_id
        self.outcomes: list[Outcome] = []
        self.answers: list[ProbeAnswer] = []
        self.calls: list[Call] = []
        self.askings = self.comparison.askings
        """The probes as they stood, since the Comparison's may be edited meanwhile."""

    @property
    def spent_in_words(self) -> str:
        """A call that was cut or failed may have been billed without reporting its usage."""
        is_known = self.spent is None or all(call.standing == "reported" for call in list(self.calls))
        return dollars(self.spent) if is_known else f"an estimated {dollars(self.spent)}"

    @property
    def spent(self) -> Decimal | None:
        return Ledger(list(self.calls)).cost

    def tally(self, policy: Policy) -> dict[Verdict, int]:
        verdicts = [answer.verdict for answer in list(self.answers) if answer.policy == policy]
        return {verdict: verdicts.count(verdict) for verdict in VERDICTS}

    def work(self) -> None:
        """Every call is billed to one stored conversation, so the spend caps hold for the whole run."""
        with suppress(_Cancelled):
            replayers, askings = self.comparison.replayers, self.askings
            title = f"Compare: {replayers[0].title}".removesuffix(": ")
            self._billed = self.workspace.create(
                title=title, setup=replayers[0].setup, kind="compare", of=[self.chat_id]
            ).id
            self._notes: dict[tuple[object, ...], Call] = {}
            probes = [[each.probe for each in askings if each.replayer is replayer] for replayer in replayers]
            real = Comparison(replayers, probes, self._write)
            for policy in self.policies:
                outcome = real.outcome(policy)
                self.outcomes.append(outcome)
                for asking, state in zip(real.askings, outcome.recall.states, strict=True):
                    self.answers.append(self._answer(real, asking, policy, state))

    def _write(self, replayer: Replayer, job: NoteJob) -> tuple[Note, Usage]:
        key = (replayer.summariser.model, job.reply_limit, *(message.digest for message in job.messages))
        if key not in self._notes:
            self._notes[key] = self._ask(replayer, job.messages, job.kind, job.reply_limit)
        call = self._notes[key]
        return job.note(
            call.reply.text if call.reply else "", by_mock=not call.live, call_id=call.id
        ), call.usage

    def _answer(self, real: Comparison, asking: Asking, policy: Policy, state: State) -> ProbeAnswer:
        context, probe = real.asked(asking, policy), asking.probe
        if context.overflow:
            return ProbeAnswer(policy, probe, state, "", "too long to ask")
        call = self._ask(asking.replayer, context.messages(), "probe", None)
        reply = call.reply.text if call.reply else ""
        is_right = bool(probe.answer) and gives(reply, probe.answer)
        verdict: Verdict = "answered rightly" if is_right else "sent but answered wrongly"
        if not is_right and state in ("stale", "gone"):
            verdict = "never sent"
        elif not probe.answer:
            verdict = "not marked"
        return ProbeAnswer(policy, probe, state, reply, verdict)

    def _ask(
        self, replayer: Replayer, messages: Sequence[Message], purpose: Purpose, limit: int | None
    ) -> Call:
        if self.cancel.is_set():
            raise _Cancelled
        model = replayer.setup.model if purpose == "probe" else replayer.setup.summary_model
        access = replace(self.access, direct=True)
        chat = Scratch(self.workspace, self._billed, Conversation(), replayer.setup)
        call = ask(
            chat,
            access,
            messages,
            purpose,
            model=model or None,
            reply_limit=limit,
            cancel=self.cancel,
            on_call=self.calls.append,
        )
        if call.outcome != "complete":
            raise _Cancelled
        return call
