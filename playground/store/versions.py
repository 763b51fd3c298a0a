"""A conversation's messages in the database.

Each message is written once, under a number. A version is a list of those numbers, kept as runs,
so that 2,000 messages with the fifth one edited are [[0, 4], [2000, 2001], [5, 2000]].
"""

import json
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial

import sqlalchemy as sa

from playground.core.conversation import Conversation
from playground.core.errors import StoreError
from playground.core.message import Message
from playground.store import codec, media
from playground.store.schema import messages, scoped

Runs = tuple[tuple[int, int], ...]

_IN_RUN = (
    scoped(messages)
    & (messages.c.number >= sa.bindparam("start"))
    & (messages.c.number < sa.bindparam("stop"))
)
_FETCH = sa.select(messages.c.number, messages.c.data).where(_IN_RUN)
_OTHERS = sa.select(messages.c.data).where(scoped(messages), ~messages.c.current).order_by(messages.c.number)
_MARK = messages.update().where(_IN_RUN).values(current=sa.bindparam("now"))


@dataclass(frozen=True, slots=True)
class StoredVersion:
    conversation: Conversation = field(default_factory=Conversation)
    runs: Runs = ()


def searchable(text: str) -> str:
    """The form in which text is searched: the same for any letter case, and any way to spell an accent."""
    return unicodedata.normalize("NFC", text.casefold())


def write_runs(runs: Runs) -> str:
    return json.dumps(runs, separators=(",", ":"))


def save(
    connection: sa.Connection,
    scope: Mapping[str, str],
    old: StoredVersion,
    new: Conversation,
    next_number: int,
) -> tuple[StoredVersion, int]:
    """Writes the messages that `old` lacks. Returns the new version, and the next free number."""
    shared = old.conversation.shared_length(new)
    opening, rest = _cut(old.runs, shared)
    spare = list(zip(old.conversation[shared:], _numbers(rest), strict=True))
    unused = {id(message): number for message, number in spare}
    numbers, rows, files = [], [], media.Files()
    for message in new[shared:]:
        number = unused.pop(id(message), None)
        if number is None:
            number, next_number = next_number, next_number + 1
            rows.append(_row(scope, number, message, files, current=True))
        numbers.append(number)
    if rows:
        connection.execute(messages.insert(), rows)
        media.save(connection, scope, files)
    _mark(connection, scope, {number for _, number in spare} - set(numbers), current=False)
    return StoredVersion(new, _extend(opening, numbers)), next_number


def load(
    connection: sa.Connection, scope: Mapping[str, str], old: StoredVersion, written: str
) -> StoredVersion:
    """The version with the `written` runs. It fetches only what `old` lacks, and shares its log."""
    runs: Runs = codec.load(written, Runs)
    if runs == old.runs:
        return old
    before, after = _numbers(old.runs), _numbers(runs)
    known = dict(zip(before, old.conversation, strict=True))
    missing = set(after) - known.keys()
    if missing:
        fetch = cache(partial(media.load, connection, scope["w"]))
        for number, data in connection.execute(
            _FETCH, {**scope, "start": min(missing), "stop": max(missing) + 1}
        ).all():
            if number in missing:
                known[number] = media.attach(codec.load(data, Message), fetch)
    if missing - known.keys():
        raise codec.damaged()
    if after[: len(before)] == before and before:
        conversation = old.conversation
        for number in after[len(before) :]:
            conversation = conversation.append(known[number])
    elif before[: len(after)] == after:
        conversation = old.conversation.upto(len(after))
    else:
        conversation = Conversation(known[number] for number in after)
    return StoredVersion(conversation, runs)


def revert(
    connection: sa.Connection, scope: Mapping[str, str], old: StoredVersion, written: str
) -> StoredVersion:
    """Makes another version the current one."""
    new = load(connection, scope, old, written)
    before, after = set(_numbers(old.runs)), set(_numbers(new.runs))
    _mark(connection, scope, before - after, current=False)
    _mark(connection, scope, after - before, current=True)
    return new


def save_deleted(
    connection: sa.Connection, scope: Mapping[str, str], deleted: Sequence[Message], next_number: int
) -> int:
    """Writes messages that no version holds. Returns the next free number."""
    files = media.Files()
    if rows := [_row(scope, at, one, files, current=False) for at, one in enumerate(deleted, next_number)]:
        connection.execute(messages.insert(), rows)
        media.save(connection, scope, files)
    return next_number + len(rows)


def load_deleted(
    connection: sa.Connection, scope: Mapping[str, str], current: Conversation
) -> tuple[Message, ...]:
    """What other versions say and `current` does not. A message that was only pinned or moved is not here."""
    fetch = cache(partial(media.load, connection, scope["w"]))
    others = {
        one.digest: one for data in connection.scalars(_OTHERS, scope) if (one := codec.load(data, Message))
    }
    here = {message.digest for message in current} if others else set()
    return tuple(media.attach(one, fetch) for digest, one in others.items() if digest not in here)


def load_readable(connection: sa.Connection, scope: Mapping[str, str]) -> list[Message]:
    """The messages of every version, without their files. A damaged one is passed over."""
    found = []
    for data in connection.scalars(sa.select(messages.c.data).where(scoped(messages)), scope):
        with suppress(StoreError):
            found.append(codec.load(data, Message))
    return found


def _row(
    scope: Mapping[str, str], number: int, message: Message, files: media.Files, *, current: bool
) -> dict[str, object]:
    return {
        "workspace": scope["w"],
        "conversation": scope["c"],
        "number": number,
        "current": current,
        "search": searchable(message.text),
        "data": codec.dump_checked(media.detach(message, files)),
    }


def _mark(connection: sa.Connection, scope: Mapping[str, str], numbers: set[int], *, current: bool) -> None:
    if runs := _extend((), sorted(numbers)):
        connection.execute(_MARK, [{**scope, "start": a, "stop": b, "now": current} for a, b in runs])


def _numbers(runs: Runs) -> list[int]:
    return [number for start, stop in runs for number in range(start, stop)]


def _extend(runs: Runs, numbers: Iterable[int]) -> Runs:
    longer = list(runs)
    for number in numbers:
        if longer and longer[-1][1] == number:
            longer[-1] = (longer[-1][0], number + 1)
        else:
            longer.append((number, number + 1))
    return tuple(longer)


def _cut(runs: Runs, length: int) -> tuple[Runs, Runs]:
    """The first `length` numbers, and the rest."""
    for at, (start, stop) in enumerate(runs):
        if length == 0:
            return runs[:at], runs[at:]
        if length < stop - start:
            return (*runs[:at], (start, start + length)), ((start + length, stop), *runs[at + 1 :])
        length -= stop - start
    return runs, ()
