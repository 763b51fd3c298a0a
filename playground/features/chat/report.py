"""The report of a conversation: its messages, and each call's tokens, cost and bytes."""

from dataclasses import replace
from functools import partial

from playground.analysis.checks import find_problems
from playground.analysis.ledger import Ledger
from playground.analysis.report.report import (
    Findings,
    Messages,
    Payload,
    Payloads,
    Report,
    running_cost,
    tokens_by_source,
)
from playground.core.billing import dollars
from playground.core.call import Call, Turn
from playground.store import Chat, Exported, kept_in
from playground.text.wording import counted


def chat_report(chat: Chat) -> Report:
    """As in an export, text that was deleted or edited away is not in its requests."""
    stored = chat.workspace.snapshot(chat.id)
    kept = kept_in(stored.conversation, stored.turns, stored.calls)
    stored = replace(stored, turns=kept.turns, calls=kept.calls)
    calls = {number: call for number, call in enumerate(stored.calls, 1) if call.outcome != "running"}
    payloads = [
        Payload(f"Call {number}: {call.purpose}", call, partial(stored.body, call.id))
        for number, call in calls.items()
    ]
    found = find_problems(stored.conversation, stored.setup, stored.documents)
    share = Ledger(stored.calls).resent_share
    costs = {
        label: [(number, call.cost) for number, call in calls.items() if call.live == live]
        for label, live in (("real calls", True), ("the mock (simulated)", False))
    }
    return Report(
        stored.title or chat.title,
        _headline(list(calls.values())),
        [
            f"It is set to {stored.setup.model}, with the memory policy {stored.setup.policy}.",
            f"{share:.0%} of the input had been sent before." if share else "",
            f"On versions that were not kept: {_headline(list(kept.aside))}" if kept.aside else "",
            "Tokens by source are estimates." if any(not call.exact for call in calls.values()) else "",
        ],
        [
            Findings("Findings", found),
            tokens_by_source({number: dict(call.by_source.items()) for number, call in calls.items()}),
            running_cost(costs),
            Messages("Messages", stored.conversation, notices=_notices(stored)),
            Payloads("Requests", payloads, "Text that was deleted or removed reads [deleted]."),
        ],
        (stored.conversation, stored.setup),
    )


def _notices(stored: Exported) -> dict[str, list[str]]:
    """What guards did in each turn, and what its reply made up, under the turn's last message."""
    answering = {turn.message_id: turn for turn in stored.turns}
    by_call = {step.call_id: turn for turn in stored.turns for step in turn.steps if step.call_id}
    last: dict[str, tuple[str, Turn]] = {}
    turn, asked = None, ""
    for message in stored.conversation:
        if message.role == "user":
            turn, asked = None, message.id
        # A question may have been sent more than once, and then the reply that is there decides.
        if turn := by_call.get(message.call_id) or answering.get(message.id) or turn:
            last[asked] = message.id, turn
    notices = {}
    for id, turn in last.values():
        fired = (step for step in turn.steps if step.kind == "guard" and step.alert)
        said = list(dict.fromkeys(f"Guard {step.label}. {step.detail}" for step in fired))
        if turn.unsent_sources:
            said.append(
                f"Cited but never sent: {', '.join(turn.unsent_sources)}. The model may have made it up."
            )
        notices[id] = said
    return notices


def _headline(calls: list[Call]) -> str:
    said = []
    if (real := Ledger([call for call in calls if call.live])).calls:
        about = "about " if real.standing == "estimated" else ""
        said.append(f"{counted(len(real.calls), 'real call')}: {_total(real, about)}.")
    if (mock := Ledger([call for call in calls if not call.live])).calls:
        said.append(f"{counted(len(mock.calls), 'call')} to the mock: {_total(mock, '')} (simulated).")
    return " ".join(said) or "No call has been made from this conversation here."


def _total(ledger: Ledger, about: str) -> str:
    price = "an unknown cost" if ledger.cost is None else f"a cost of {about}{dollars(ledger.cost)}"
    return f"{about}{ledger.usage.input:,} tokens in, at {price}"
