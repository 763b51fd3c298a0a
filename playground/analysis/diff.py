"""What a fix would change, message by message, for showing before it is applied."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from os.path import commonprefix

from playground.analysis.checks import reading_of
from playground.analysis.numbering import AS_LISTED, Numbering
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.text.matching import cut_out

_AROUND = 80
"""Characters of unchanged text that are shown on each side of a change."""


@dataclass(frozen=True, slots=True)
class MessageChange:
    place: str
    before: tuple[str, str, str] | None
    """The text ahead of what differs, what differs, and the text behind it. None if there is no message."""
    after: tuple[str, str, str] | None


def differences(
    before: Conversation, after: Conversation, numbering: Numbering = AS_LISTED
) -> list[MessageChange]:
    """A message that moves is shown as taken from one place and added at another."""
    old, new = [each.id for each in before], [each.id for each in after]
    found = []
    for kind, start, stop, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "equal":
            for at, edited in enumerate(after[first:last], start):
                if edited != before[at]:
                    texts = around_difference(shown(before[at]), shown(edited))
                    found.append(MessageChange(f"{numbering.name([at])} ({edited.role})", *texts))
            continue
        for at, gone in enumerate(before[start:stop], start):
            found.append(MessageChange(f"{numbering.name([at])} ({gone.role})", ("", shown(gone), ""), None))
        where = f"after {numbering.name([start - 1])}" if start else "at the top"
        for added in after[first:last]:
            found.append(MessageChange(f"{where} ({added.role})", None, ("", shown(added), "")))
    return found


def shown(message: Message) -> str:
    """Its text and tool calls, with secrets masked."""
    reading = reading_of(message)
    text = cut_out(reading.text, ((start, stop, "••••••") for start, stop, _ in reading.secrets))
    return "(switched off) " * (not message.enabled) + text


def around_difference(one: str, other: str) -> list[tuple[str, str, str]]:
    """Each text as what stands ahead of the difference, the difference, and what stands behind it."""
    ahead = commonprefix([one, other])  # noqa: RUF071
    if ahead not in (one, other) and " " in ahead:
        ahead = ahead[: ahead.rindex(" ") + 1]
    rests = one[len(ahead) :], other[len(ahead) :]
    behind = commonprefix([rest[::-1] for rest in rests])[::-1]  # noqa: RUF071
    head = "…" * (len(ahead) > _AROUND) + ahead[-_AROUND:]
    tail = behind[:_AROUND] + "…" * (len(behind) > _AROUND)
    return [(head, rest[: len(rest) - len(behind)], tail) for rest in rests]
