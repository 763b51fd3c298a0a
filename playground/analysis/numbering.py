"""Messages go by their numbers in Chat's list, wherever they stand in a request."""

from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.engine import Access, preview
from playground.guards import redact_message
from playground.store import Chat, Scratch
from playground.text.framing import unframe
from playground.text.personal_data import KINDS

_UNLISTED = "a message that is not in Chat's list"


def numbered(positions: Iterable[int | None]) -> str:
    """Positions from 0 as a reader counts them: "message 2", "messages 1, 2, 3, 4 and 7 more"."""
    distinct = dict.fromkeys(positions)
    names = [str(position + 1) for position in distinct if position is not None]
    if not names:
        return _UNLISTED
    noun = "messages" if names[1:] else "message"
    if len(names) > 5:
        names[4:] = [f"{len(names) - 4:,} more"]
    *others, last = [*names, _UNLISTED] if None in distinct else names
    return f"{noun} {', '.join(others)} and {last}" if others else f"{noun} {last}"


@dataclass(frozen=True, slots=True)
class Numbering:
    """From positions in a request to positions in the conversation."""

    positions: tuple[int | None, ...] | None = None
    """One for each message sent: None if it was added on the way, or has since been edited or deleted."""

    def listed(self, at: int) -> int | None:
        return at if self.positions is None else self.positions[at]

    def name(self, sent: Iterable[int]) -> str:
        return numbered(map(self.listed, sent))

    def label(self, at: int, role: str) -> str:
        listed = self.listed(at)
        return f"{role} (not in Chat's list)" if listed is None else f"{listed + 1}. {role}"


AS_LISTED = Numbering()
"""For messages that are the whole conversation."""


def by_id(sent: Sequence[Message], conversation: Sequence[Message]) -> Numbering:
    positions = {message.id: at for at, message in enumerate(conversation)}
    return Numbering(tuple(positions.get(message.id) for message in sent))


def of_call(sent: Sequence[Message], chat: Chat, call: Call) -> Numbering:
    """For the request of a Call. A replay of its policy says which of two alike messages it held."""
    before, chosen = _before(chat, call), set[str]()
    if before and call.policy not in ("", "full"):
        setup = replace(chat.setup, model=str(call.model), policy=call.policy)
        again = Scratch(chat.workspace, chat.id, before, setup, chat.notes, chat.documents)
        with suppress(InputError):  # What was sent stays on show, even if today's choices cannot be sent.
            chosen = {message.id for message in preview(again, Access(direct=True)).request.messages}
    return by_content(sent, before, chat.setup.documents.rules, chosen)


def _before(chat: Chat, call: Call) -> Conversation:
    """The messages that the call could have carried. One for a summary or a judge carries none of its own."""
    conversation = chat.conversation
    if call.purpose != "reply":
        return conversation.upto(0)
    reply = next((at for at, each in enumerate(conversation) if each.call_id == call.id), None)
    if reply is not None:
        return conversation.upto(reply)
    asked = next(
        (conversation.position(turn.message_id) for turn in chat.turns if turn.id == call.turn_id), None
    )
    return conversation if asked is None else conversation.upto(asked + 1)


def by_content(
    sent: Sequence[Message], conversation: Sequence[Message], rules: str = "", likely: Container[str] = ()
) -> Numbering:
    """For messages that have no ids. Of those that read alike, one whose id is `likely` is preferred."""

    def content(message: Message) -> tuple[object, ...]:
        text = message.text.removesuffix(rules) if message.is_instruction else message.text
        role = "system" if message.is_instruction else message.role
        return role, unframe(text)[1], *(call.name for call in message.tool_calls)

    holders: dict[tuple[object, ...], list[int]] = {}
    is_redacted = any(stand_in in each.text for each in sent for stand_in in KINDS)
    # A message that is switched off now may have been on then, but one that is on is likelier.
    for at, message in sorted(
        enumerate(conversation), key=lambda pair: (pair[1].id in likely, pair[1].enabled)
    ):
        for key in {content(message), content(redact_message(message) if is_redacted else message)}:
            holders.setdefault(key, []).append(at)
    found: list[int | None] = []
    limit = len(conversation)
    for message in reversed(sent):
        candidates = holders.get(content(message), [])
        found.append(match := next((at for at in reversed(candidates) if at < limit), None))
        limit = limit if match is None else match
    found.reverse()
    # Replies such as "Noted." are all alike, so each goes with the message before it.
    for at in range(1, len(sent)):
        previous = found[at - 1]
        if (
            previous is not None
            and sent[at].role != "user"
            and previous + 1 in holders.get(content(sent[at]), ())
        ):
            found[at] = previous + 1
    return Numbering(tuple(found))
