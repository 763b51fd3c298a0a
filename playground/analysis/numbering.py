"""Messages go by their numbers in Chat's list, wherever they stand in a request."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from os.path import commonprefix

from playground.core.call import RUN_ENDS, Call
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.guards import redact_message
from playground.store import Chat
from playground.text.framing import unframe
from playground.text.personal_data import KINDS

_Content = tuple[str, ...]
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
    """For the request of a Call. One from an older release does not say which messages it held."""
    rules = chat.setup.documents.rules
    if not call.held:
        return by_content(sent, _before(chat, call), rules)
    positions = {message.id: at for at, message in enumerate(chat.conversation)}
    held: list[int | None] = []
    for run in call.held:
        named, between = [positions.get(id) for id in run], list[int]()
        if len(run) == 2 * RUN_ENDS and (left := [at for at in named if at is not None]):
            between = [at for at in range(min(left), max(left)) if at not in left]
        held += [*named[:RUN_ENDS], *between, *named[RUN_ENDS:]]
    return by_content(sent, chat.conversation, rules, held)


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
    sent: Sequence[Message],
    conversation: Sequence[Message],
    rules: str = "",
    held: Sequence[int | None] | None = None,
) -> Numbering:
    """For messages that have no ids. `held` gives the positions sent, in order, or None for one deleted."""

    def content(message: Message) -> _Content:
        text = message.text.removesuffix(rules) if message.is_instruction else message.text
        role = "system" if message.is_instruction else message.role
        return role, unframe(text)[1], *(call.name for call in message.tool_calls)

    def as_sent(message: Message) -> _Content:
        own = content(message)
        return content(redact_message(message)) if is_redacted and own not in distinct else own

    wanted = list(map(content, sent))
    distinct, is_redacted = set(wanted), any(stand_in in each.text for each in sent for stand_in in KINDS)
    places = range(len(conversation)) if held is None else held
    offered = {at: as_sent(conversation[at]) for at in places if at is not None}
    if held is not None and len(held) == len(sent):
        pairs = list(zip(held, wanted, strict=True))
        if all(at is None or offered[at][0] == key[0] for at, key in pairs):  # The roles line up.
            return Numbering(
                tuple(at if at is not None and offered[at] == key else None for at, key in pairs)
            )
    # A message that is switched off now may have been on then, but one that is on is likelier.
    likely = [at for at in offered if held is not None or conversation[at].enabled]
    found = {mine: likely[theirs] for mine, theirs in _aligned(wanted, [offered[at] for at in likely])}
    if held is None:  # Replies such as "Noted." are all alike, so each goes with the message before it.
        for at in range(1, len(sent)):
            if at - 1 in found and sent[at].role != "user" and offered.get(found[at - 1] + 1) == wanted[at]:
                found[at] = found[at - 1] + 1
    taken = set(found.values())
    spare = {key: at for at, key in offered.items() if at not in taken}
    return Numbering(
        tuple(found[at] if at in found else spare.pop(key, None) for at, key in enumerate(wanted))
    )


def _aligned(one: list[_Content], other: list[_Content]) -> Iterator[tuple[int, int]]:
    """Pairs of positions that hold the same. The shared ending goes first, since policies keep the newest."""
    tail = len(commonprefix([one[::-1], other[::-1]]))  # noqa: RUF071
    yield from ((len(one) - back, len(other) - back) for back in range(1, tail + 1))
    one, other = one[: len(one) - tail], other[: len(other) - tail]
    head = len(commonprefix([one, other]))  # noqa: RUF071
    yield from ((at, at) for at in range(head))
    for mine, theirs, size in SequenceMatcher(None, one[head:], other[head:]).get_matching_blocks():
        yield from ((head + mine + at, head + theirs + at) for at in range(size))
