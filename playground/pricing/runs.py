"""A request as a prompt cache sees it: stretches of lists of messages, which are never copied."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

INSTRUCTION, USER, REPLY, OTHER = b"suat"


class Stretch(NamedTuple):
    """Messages `start` to `stop` of a list. The lists may grow afterwards, and must not otherwise change."""

    keys: Sequence[Hashable]
    """Equal for messages that are sent alike."""
    totals: Sequence[int]
    """Running token sums, one longer than `keys`."""
    start: int
    stop: int
    roles: bytes | bytearray = b""
    """A `role_code` for each key. Only `our_breakpoints` needs them."""


def role_code(role: str) -> int:
    return {"system": INSTRUCTION, "developer": INSTRUCTION, "user": USER, "assistant": REPLY}.get(
        role, OTHER
    )


def length_of(runs: Sequence[Stretch]) -> int:
    return sum([run.stop - run.start for run in runs])


def our_breakpoints(runs: Sequence[Stretch], on_replies: bool = True) -> list[int]:
    """Where `wire/breakpoints.py` marks a request, as numbers of messages, without encoding it.

    That is after the system text, before each of the last two user messages, and at the end. Responses
    cannot mark a reply, so without `on_replies` a mark moves back to the input before it.
    """
    roles = b"".join([run.roles[run.start : run.stop] for run in runs])
    leading = len(roles) - len(roles.lstrip(bytes([INSTRUCTION])))
    marks, turn = [leading, len(roles)], len(roles)
    for _ in range(2):
        if (turn := roles.rfind(USER, leading + 1, max(turn, 0))) > 0:
            marks.append(turn if on_replies else len(roles[:turn].rstrip(bytes([REPLY]))))
    return sorted(set(marks) - {0})


def same_opening(one: Sequence[Stretch], other: Sequence[Stretch], length: int) -> bool:
    """Whether the first `length` messages are alike. Stretches of one list are matched without being read."""
    ours, theirs = _stretches(one), _stretches(other)
    at = stop = other_at = other_stop = 0
    keys: Sequence[Hashable] = ()
    other_keys = keys
    while length:
        if at == stop:
            keys, at, stop = next(ours)
        if other_at == other_stop:
            other_keys, other_at, other_stop = next(theirs)
        step = min(length, stop - at, other_stop - other_at)
        if (keys is not other_keys or at != other_at) and any(
            keys[at + n] != other_keys[other_at + n] for n in range(step)
        ):
            return False
        length, at, other_at = length - step, at + step, other_at + step
    return True


def _stretches(runs: Sequence[Stretch]) -> Iterator[tuple[Sequence[Hashable], int, int]]:
    return ((run.keys, run.start, run.stop) for run in runs if run.start < run.stop)


def with_prompt(runs: Sequence[Stretch], keys: Sequence[Hashable], skip: int) -> list[Stretch]:
    """The request with its opening instructions, which follow `skip` stretches, known by these keys."""
    front, rest, sizes = runs[:skip], list(runs[skip:]), [0]
    while rest and len(sizes) <= len(keys) and rest[0].roles[(at := rest[0].start)] == INSTRUCTION:
        sizes.append(sizes[-1] + rest[0].totals[at + 1] - rest[0].totals[at])
        rest[:1] = [rest[0]._replace(start=at + 1)] if at + 1 < rest[0].stop else []
    return [*front, Stretch(keys, sizes, 0, len(sizes) - 1, bytes([INSTRUCTION]) * len(keys)), *rest]
