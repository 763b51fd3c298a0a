"""Finds the earlier call that a request goes on from, by what the two have in common.

An app may trim, summarise or rewrite the start of a request, so the end is what is looked for: a request
goes on from the call whose last message or reply it holds nearest to its own end.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from playground.core.call import Call
from playground.transcripts.logs.pool import Said

_DISTINCTIVE = 40
"""Characters. A shorter text, such as "yes", turns up in any conversation."""
_QUOTED = 120
_MOST_CANDIDATES = 32
_COMPARED = 64
_START = -1


@dataclass(eq=False)
class Exchange:
    """A call from a log that gives each request whole, and does not say which belong together."""

    sent: list[Said]
    reply: Said | None
    call: Call
    """Everything but its messages and reply."""
    session: str = ""
    """Calls with the same session or trace are one conversation."""
    user: str = ""
    """Calls for different users never are."""
    reply_id: str = ""
    previous_reply_id: str = ""
    """The provider kept the history up to that reply, and `sent` is only what is new."""
    follows: "Exchange | None" = None
    """The call that it is known to go on from, whatever a policy left of that one in `sent`."""
    is_captured: bool = False
    """Our proxy wrote it, once, so it is a call of its own even if the server repeated an id."""
    is_bare: bool = False
    """It is only a list of messages, and so may be a training example and not a call."""

    @cached_property
    def spoken(self) -> Sequence[int]:
        """The positions in `sent` that are not instructions."""
        found = [at for at, each in enumerate(self.sent) if not each.message.is_instruction]
        has_no_gap = found and len(found) == found[-1] - found[0] + 1
        return range(found[0], found[-1] + 1) if has_no_gap else found

    @cached_property
    def role(self) -> str:
        """Tells one agent's calls from another's, even if its system prompt holds the time."""
        text = next((each.message.text for each in self.sent[:1] if each.message.is_instruction), "")
        return re.sub(r"[\d\s]+", "", text[:400])[:80]

    def key(self, position: int) -> int:
        """Of the message at that place among those that are not instructions."""
        return self.sent[self.spoken[position]].key if position >= 0 else _START


@dataclass(frozen=True, slots=True)
class Continuation:
    earlier: Exchange
    new_from: int
    """The position in `sent` of the first message that the earlier request lacked."""


class LinkFinder:
    def __init__(self) -> None:
        self._endings: dict[tuple[str, int | None, int], dict[Exchange, bool]] = {}
        """Calls by user and by their last one or two messages. True where the last one is the reply."""
        self._recent: deque[Exchange] = deque(maxlen=_MOST_CANDIDATES)
        self._continued: set[Exchange] = set()

    def add(self, exchange: Exchange, earlier: Exchange | None) -> None:
        if earlier and earlier not in self._continued:
            self._continued.add(earlier)
            for ending, _ in _endings(earlier):
                if len(self._endings[ending]) > 1:  # The others are still waiting for their next call.
                    self._endings[ending].pop(earlier, None)
        for ending, is_reply in _endings(exchange):
            self._endings.setdefault(ending, {})[exchange] = is_reply
        self._recent.append(exchange)

    def continued(self, new: Exchange) -> Continuation | None:
        for at in reversed(range(len(new.spoken) - 1)):
            found = self._endings.get((new.user, new.key(at - 1), new.key(at)))
            is_alone = not found
            if is_alone and (at < 2 or _is_distinctive(new, at)):
                found = self._endings.get((new.user, None, new.key(at)))
            fits = [
                (self._fit(new, earlier, at - is_reply), earlier, at + 1 - is_reply)
                for earlier, is_reply in islice(reversed((found or {}).items()), _MOST_CANDIDATES)
                if not new.is_bare or _is_sure(new, at, earlier, is_reply, is_alone)
            ]
            if fits:
                _, earlier, after = max(fits, key=lambda fit: fit[0])
                return Continuation(earlier, new.spoken[after])
        return None

    def quoted(self, new: Exchange) -> Exchange | None:
        """A recent call whose reply stands inside a message, as a summary or a pasted history does."""
        text = "\n".join(each.message.text for each in new.sent)
        for earlier in reversed(self._recent):
            reply = earlier.reply.message.text.strip() if earlier.reply and earlier.user == new.user else ""
            if len(reply) < _DISTINCTIVE:
                continue
            for start in (len(reply) * 3 // 4, len(reply) // 2):
                piece = reply[max(0, start - _QUOTED) : start + _QUOTED]
                if piece in text and not any(piece in each.message.text for each in earlier.sent):
                    return earlier
        return None

    def retried(self, new: Exchange) -> Exchange | None:
        failed = (each for each in reversed(self._recent) if each.call.error and each.user == new.user)
        return next((each for each in failed if each.sent == new.sent), None)

    def _fit(self, new: Exchange, earlier: Exchange, at: int) -> tuple[bool, int, bool, bool]:
        """`at` is where the earlier request's last message would stand in the new one."""
        last = len(earlier.spoken) - 1
        most = min(at + 1, last + 1, _COMPARED)
        alike = next((back for back in range(most) if new.key(at - back) != earlier.key(last - back)), most)
        is_same_session = bool(new.session) and new.session == earlier.session
        return is_same_session, alike, new.role == earlier.role, earlier not in self._continued


def _endings(exchange: Exchange) -> Iterator[tuple[tuple[str, int | None, int], bool]]:
    last = len(exchange.spoken) - 1
    if last >= 0:
        yield (exchange.user, exchange.key(last - 1), exchange.key(last)), False
        yield (exchange.user, None, exchange.key(last)), False
    if exchange.reply:
        yield (exchange.user, exchange.key(last), exchange.reply.key), True
        yield (exchange.user, None, exchange.reply.key), True


def _is_sure(new: Exchange, at: int, earlier: Exchange, is_reply: bool, is_alone: bool) -> bool:
    """Training examples often share a question or an answer, and must not be joined for that."""
    if is_reply:
        return at == 0 or not is_alone
    return not earlier.reply or earlier.reply.key == new.key(at + 1)


def _is_distinctive(exchange: Exchange, at: int) -> bool:
    message = exchange.sent[exchange.spoken[at]].message
    return len(message.text) >= _DISTINCTIVE or bool(message.tool_calls or message.tool_result)
