"""Which of Claude's thinking blocks may be sent again: those that still follow what they first followed.

A caller's list is the whole history, so it does not show what was sent for each reply. `Applied.notes` does,
as a digest of each request. With no such note, a block is kept only if nothing before it has been cut.
"""

import hashlib
import threading
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass

from cachetools import LRUCache

from playground.core.context import Context
from playground.core.conversation import Conversation
from playground.memory.pairing import REPLACED
from playground.text.loose_json import Json

KIND = "sent"


@dataclass(frozen=True, slots=True)
class Thinking:
    stale: frozenset[int]
    """The positions of the replies whose thinking must be left out."""
    notes: list[Json]


def check_thinking(
    context: Context,
    signed: Collection[int],
    notes: Sequence[Json],
    context_at: Callable[[int], Context],
) -> Thinking:
    """`signed` are the replies that have some. `context_at` applies the policy to the first N messages."""
    history = context.conversation
    known = {each["upto"]: each for each in notes if each["covers"] == history.digest(each["upto"])}
    messages = context.messages()
    # Instructions and tools may be moved to the top, wherever they stand.
    opening = (context.tools, [each.digest for each in messages if each.is_instruction])
    running, stale = hashlib.blake2b(ascii(opening).encode(), digest_size=10), set[int]()
    sent, is_whole = 0, True
    for item in context.items:
        if sent < item.start and context.span_of(sent).why == REPLACED:  # The provider skips those too.
            sent = item.start
        is_whole = is_whole and item.start == sent
        for at, message in enumerate(context.messages_of(item), item.start):
            is_own = item.start < item.stop
            if is_own and at in signed:
                if message.is_compaction:
                    is_valid = True
                elif at in known:
                    is_valid = known[at]["text"] == running.hexdigest()
                else:
                    is_valid = is_whole and not stale and _opens(context, context_at(at), at)
                if not is_valid or message.digest != history[at].digest:
                    stale.add(at)
            running.update(f"{message.digest}{is_own and at in stale}".encode())
            is_whole = is_whole and is_own and (bool(item.message) or message == history[at])
            sent += is_own
    latest = {
        "kind": KIND,
        "text": running.hexdigest(),
        "upto": len(history),
        "covers": history.digest(len(history)),
        "recipe": "",
    }
    return Thinking(frozenset(stale), [*(known[at] for at in sorted(known.keys() & set(signed))), latest])


_applied = LRUCache[Hashable, Json](10_000)
_lock = threading.Lock()


def notes_if_applied(
    history: Conversation, signed: Collection[int], setup: Hashable, context_at: Callable[[int], Context]
) -> list[Json]:
    """The notes that a caller would hold who had applied the same `setup` before every reply."""
    notes: list[Json] = []
    for at in sorted(signed):
        with _lock:
            note = _applied.get(key := (setup, history.digest(at)))
        if note is None:
            note = check_thinking(context_at(at), signed, notes, context_at).notes[-1]
            with _lock:
                _applied[key] = note
        notes.append(note)
    return notes


def _opens(now: Context, then: Context, length: int) -> bool:
    """Whether `then` sent the first `length` messages whole, and with the same text joined to them."""

    def joined(context: Context) -> dict[int, str]:
        return {
            each.start: each.message.digest for each in context.items if each.message and each.start < length
        }

    is_whole = not then.awaits and all(span.fate == "whole" or span.why == REPLACED for span in then.spans)
    # A note that a model wrote may have been another one then.
    return is_whole and not any(note.upto for note in now.notes) and joined(then) == joined(now)
