"""`missing-tool-result` and `orphan-tool-result`: a call and its result must be sent together."""

from collections.abc import Iterator
from functools import partial

from playground.analysis.checks import edits
from playground.analysis.checks.subject import MOST_QUOTES, CheckedText, Subject, positions
from playground.analysis.finding import Finding, Fix
from playground.analysis.numbering import numbered
from playground.core.conversation import Conversation
from playground.core.message import Message, ToolCall, ToolResult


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
        calls = [(entry.message.id, call) for entry, call in unanswered]
        yield Finding(
            "missing-tool-result",
            f"A tool call is not followed by its result: {numbered(positions(entries))}.",
            "Providers refuse a request in which a call is not answered straight away.",
            tuple(entry.quote(len(entry.message.text)) for entry in entries[:MOST_QUOTES]),
            positions(entries),
            None
            if "tool" in subject.setup.roles_off
            else Fix("Give each call a result", partial(_answer, calls=calls)),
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


def _answer(conversation: Conversation, calls: list[tuple[str, ToolCall]]) -> Conversation:
    """With its own result, if that is switched off or came late; else with an error that says it has none."""
    for message_id, call in reversed(calls):
        if (at := conversation.position(message_id)) is None:
            continue
        answer = Message("tool", (ToolResult(call.id, "No result was recorded.", call.name, is_error=True),))
        for later, message in enumerate(conversation[at + 1 :], at + 1):
            if any(each.id == call.id for each in message.tool_calls):
                break
            if message.tool_result and message.tool_result.call_id == call.id:
                answer, conversation = message, conversation.splice(later, later + 1)
                break
        conversation = edits.switch(conversation.splice(at + 1, at + 1, [answer]), {answer.id}, True)
    return conversation
