"""`secret`: a key, token or password in what is sent."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from playground.analysis.checks.subject import MOST_QUOTES, Subject, positions
from playground.analysis.finding import Finding, Fix
from playground.core.conversation import Conversation
from playground.core.message import Message, Part, Text, ToolCall, ToolResult
from playground.text.secrets import MASK, mask_secrets


def secret(subject: Subject) -> Iterator[Finding]:
    rules = [entry for entry in subject.system if entry.position is None]
    for group in (subject.sent, [*rules, *subject.files, *subject.tools]):
        entries = [entry for entry in group if entry.reading.secrets]
        if not entries:
            continue
        firsts = [(entry, entry.reading.secrets[0]) for entry in entries[:MOST_QUOTES]]
        others = f", and in {len(entries) - 1:,} more" if entries[1:] else ""
        ids = {entry.message.id for entry in entries}
        yield Finding(
            "secret",
            f"There is what looks like {firsts[0][1][2]} in {entries[0].place}{others}.",
            "It goes to the provider and into logs with every call, and anyone who chats with the model can "
            "ask for it. Keep it in the code that runs your tools, and replace it if it was already sent.",
            tuple(entry.quote(max(0, start - 60), stop + 40) for entry, (start, stop, _) in firsts),
            positions(entries),
            Fix("Remove it from the messages", partial(_remove, ids=ids)) if group is subject.sent else None,
        )


def _remove(conversation: Conversation, ids: set[str]) -> Conversation:
    return Conversation(_cleaned(each) if each.id in ids else each for each in conversation)


def _cleaned(message: Message) -> Message:
    return replace(
        message, parts=tuple(_part(part) for part in message.parts if part.kind != "provider_state")
    )


def _part(part: Part) -> Part:
    if isinstance(part, Text):
        return replace(part, text=mask_secrets(part.text))
    if isinstance(part, ToolResult):
        return replace(part, content=mask_secrets(part.content))
    if isinstance(part, ToolCall):
        # Where the secret was a JSON number, its mask needs quotes.
        quoted = re.sub(rf'(?<!\\)(":\s*)({re.escape(MASK)})', r'\1"\2"', mask_secrets(part.arguments))
        return replace(part, arguments=quoted)
    return part
