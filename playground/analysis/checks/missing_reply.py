"""`missing-reply`: two user turns with no reply between them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from playground.analysis.checks import edits
from playground.analysis.checks.subject import MOST_QUOTES, Subject, positions
from playground.analysis.finding import Finding, Fix
from playground.analysis.numbering import numbered
from playground.core.conversation import Conversation
from playground.core.message import Message, check_size


def missing_reply(subject: Subject) -> Iterator[Finding]:
    turns = [entry for entry in subject.sent if entry.role not in ("system", "developer")]
    pairs = [(one, other) for one, other in pairwise(turns) if one.role == other.role == "user"]
    if not pairs:
        return
    involved = list({entry.position: entry for pair in pairs for entry in pair}.values())
    between = (subject.conversation[one.position : other.position] for one, other in pairs)
    hidden = {each.id for gap in between for each in gap if each.role in ("assistant", "tool")}
    later = {other.message.id for _, other in pairs}

    if "assistant" in subject.setup.roles_off:
        cause, fix = " The assistant role is switched off.", None
    elif hidden:
        cause = " A reply between them is switched off."
        fix = Fix("Switch the reply back on", lambda chat: edits.switch(chat, hidden, True))
    elif any(one.message.name != other.message.name for one, other in pairs):
        cause, fix = "", None  # Joined, one speaker's words would become another's.
    else:
        cause, fix = "", Fix("Join them into one turn", lambda chat: _join(chat, later))
    yield Finding(
        "missing-reply",
        f"User turns follow one another with no reply between: {numbered(positions(involved))}.{cause}",
        "A model knows what it said only if its replies are sent back. Without them it may answer old "
        "questions again, and some chat templates refuse the request.",
        tuple(entry.quote() for entry in involved[:MOST_QUOTES]),
        positions(involved),
        fix,
    )


def _join(conversation: Conversation, later: set[str]) -> Conversation:
    kept: list[Message] = []
    open_turn = None
    for message in conversation:
        if message.id in later and open_turn is not None:
            earlier = kept[open_turn]
            both = replace(
                earlier, parts=earlier.parts + message.parts, pinned=earlier.pinned or message.pinned
            )
            kept[open_turn] = both.with_text(check_size(f"{earlier.text}\n\n{message.text}".strip()))
            continue
        if message.enabled and not message.is_instruction:
            open_turn = len(kept) if message.role == "user" else None
        kept.append(message)
    return Conversation(kept)
