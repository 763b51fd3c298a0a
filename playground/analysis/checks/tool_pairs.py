"""`missing-tool-result` and `orphan-tool-result`: a call and its result must be sent together."""

from collections.abc import Iterable, Iterator
from functools import partial

from playground.analysis import editing
from playground.analysis.checks import edits
from playground.analysis.checks.subject import MOST_QUOTES, CheckedText, Subject, positions
from playground.analysis.finding import Finding, Fix
from playground.analysis.numbering import numbered
from playground.core.conversation import Conversation
from playground.core.message import Message, ToolCall


def tool_pairs(subject: Subject) -> Iterator[Finding]:
    unanswered: list[tuple[CheckedText, ToolCall]] = []
    orphans: list[CheckedText] = []
    waiting: list[tuple[CheckedText, ToolCall]] = []
    for entry in subject.sent:
        if entry.role == "tool":
            result = entry.message.tool_result
            if answered := next((each for each in waiting if result and each[1].id == result.call_id), None):
                waiting.remove(answered)
            else:
                orphans.append(entry)
        elif waiting or entry.message.tool_calls:
            unanswered += waiting
            waiting = [(entry, call) for call in entry.message.tool_calls]
    # A transcript may end on a call that is still to be run, but not halfway through its results.
    if waiting and subject.sent[-1].role == "tool":
        unanswered += waiting

    if unanswered:
        entries = list({entry.position: entry for entry, _ in unanswered}.values())
        yield Finding(
            "missing-tool-result",
            f"A tool call is not followed by its result: {numbered(positions(entries))}.",
            "Providers refuse a request in which a call is not answered straight away.",
            tuple(entry.quote(len(entry.message.text)) for entry in entries[:MOST_QUOTES]),
            positions(entries),
            _restoring(subject, unanswered),
        )
    late = {call.id for _, call in unanswered}
    orphans = [
        each
        for each in orphans
        if not (each.message.tool_result and each.message.tool_result.call_id in late)
    ]
    if orphans:
        ids = {entry.message.id for entry in orphans}
        yield Finding(
            "orphan-tool-result",
            f"A tool result answers no call before it: {numbered(positions(orphans))}.",
            "Providers refuse a result whose call is not in the request.",
            tuple(entry.quote() for entry in orphans[:MOST_QUOTES]),
            positions(orphans),
            Fix("Switch the result off", partial(edits.switch, ids=ids, on=False)),
        )


def _restoring(subject: Subject, unanswered: list[tuple[CheckedText, ToolCall]]) -> Fix | None:
    """Offered only if every call has a result further down, which is switched off or came late."""
    callers = {}
    for entry, call in unanswered:
        result = _result_of(call, subject.conversation[(entry.position or 0) + 1 :])
        if result is None or "tool" in subject.setup.roles_off:
            return None
        callers[result.id] = entry.message.id
    return Fix("Send each result straight after its call", partial(_restore, callers=callers))


def _result_of(call: ToolCall, later: Iterable[Message]) -> Message | None:
    for message in later:
        if message.tool_result and message.tool_result.call_id == call.id:
            return message
        if any(each.id == call.id for each in message.tool_calls):
            break
    return None


def _restore(conversation: Conversation, callers: dict[str, str]) -> Conversation:
    """`callers` has the id of the message that made the call, by the id of each result."""
    for result, caller in reversed(callers.items()):
        if conversation.position(result) is not None and (at := conversation.position(caller)) is not None:
            conversation = editing.move(conversation, result, at + 1)
    return edits.switch(conversation, callers, on=True)
