"""A provider's prompt cache, simulated: how much of a request's opening it has seen lately.

Most caches serve any opening that two requests share. For those, recent requests are kept as a tree
of their common openings. A branch points into the caller's own list of keys, so a request that only
adds to the last one is matched without being read.

Anthropic's cache, and OpenAI's from gpt-5.6, keep only the prefix up to each of a request's breakpoints.
From each, they look a little way back for a prefix that an earlier request stored. An opening that two
requests merely share is not a hit.
"""

import threading
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from playground.core.billing import CacheRules, Usage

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


@dataclass(slots=True)
class _Prefix:
    """The first `length` messages of `runs`."""

    runs: Sequence[Stretch]
    length: int
    last_key: Hashable
    expires: float
    used_by: int


class MarkedPrefixes:
    """`remembered` is how many requests a prefix outlasts without being used."""

    def __init__(self, remembered: int) -> None:
        self._by_tokens: dict[int, list[_Prefix]] = {}
        self._remembered, self._requests, self._now = remembered, 0, 0.0

    def use(
        self, rules: CacheRules, runs: Sequence[Stretch], breakpoints: Sequence[int], now: float
    ) -> tuple[int, int]:
        """The tokens of the longest prefix that it finds, and of the longest that it stores."""
        self._requests, self._now = self._requests + 1, now
        if self._requests % self._remembered == 0:
            living = ((n, [*filter(self._is_alive, each)]) for n, each in self._by_tokens.items())
            self._by_tokens = {tokens: prefixes for tokens, prefixes in living if prefixes}
        placed = _placed(runs)
        found, unsearched = 0, max(breakpoints, default=0)
        for mark in sorted(breakpoints, reverse=True):
            lowest = max(0, mark - rules.lookback)
            if found := self._search(rules, runs, placed, lowest, min(mark, unsearched)):
                break
            unsearched = lowest
        return found, max([self._store(rules, runs, placed, mark) for mark in breakpoints], default=0)

    def _search(
        self,
        rules: CacheRules,
        runs: Sequence[Stretch],
        placed: list[tuple[Stretch, int, int]],
        above: int,
        upto: int,
    ) -> int:
        """Renews the longest stored prefix of more than `above` and at most `upto` messages."""
        known = self._by_tokens
        for run, before, offset in placed:
            shift, totals = run.start - before, run.totals
            for at in range(min(run.stop, upto + shift), max(run.start, above + shift), -1):
                if (tokens := totals[at] + offset) < rules.minimum:
                    return 0
                if tokens in known and self._renew(rules, runs, at - shift, tokens, run.keys[at - 1]):
                    return tokens
            if before <= above:
                break
        return 0

    def _store(
        self, rules: CacheRules, runs: Sequence[Stretch], placed: list[tuple[Stretch, int, int]], length: int
    ) -> int:
        for run, before, offset in placed:
            if before < length:
                at = run.start + length - before
                tokens, key = run.totals[at] + offset, run.keys[at - 1]
                if tokens >= rules.minimum and not self._renew(rules, runs, length, tokens, key):
                    prefix = _Prefix(runs, length, key, self._now + rules.lifetime, self._requests)
                    self._by_tokens.setdefault(tokens, []).append(prefix)
                return tokens
        return 0

    def _renew(
        self, rules: CacheRules, runs: Sequence[Stretch], length: int, tokens: int, key: Hashable
    ) -> bool:
        for prefix in self._by_tokens.get(tokens, ()):
            if (
                prefix.last_key == key
                and prefix.length == length
                and self._is_alive(prefix)
                and (prefix.runs is runs or same_opening(prefix.runs, runs, length))
            ):
                prefix.runs, prefix.used_by = runs, self._requests
                prefix.expires = max(prefix.expires, self._now + rules.lifetime)
                return True
        return False

    def _is_alive(self, prefix: _Prefix) -> bool:
        return self._now <= prefix.expires and self._requests - prefix.used_by <= self._remembered


def _placed(runs: Sequence[Stretch]) -> list[tuple[Stretch, int, int]]:
    """From the last run back: each, the messages before it, and what makes its totals the request's."""
    placed, messages, tokens = [], 0, 0
    for run in runs:
        placed.append((run, messages, tokens - run.totals[run.start]))
        messages += run.stop - run.start
        tokens += run.totals[run.stop] - run.totals[run.start]
    return placed[::-1]


REMEMBERED_REQUESTS = 256


class CacheUse(NamedTuple):
    cached: int = 0
    written: int = 0

    def usage(self, rules: CacheRules, input_tokens: int = 0, output_tokens: int = 0) -> Usage:
        for_an_hour = self.written if rules.opt_in and rules.lifetime >= 3600 else 0
        return Usage(input_tokens, self.cached, output_tokens, self.written, cache_write_1h=for_an_hour)


@dataclass(slots=True, eq=False)
class _Branch:
    keys: Sequence[Hashable]
    start: int
    stop: int
    used_at: float
    used_by: int
    """The number of the last request that came this way."""
    branches: dict[Hashable, "_Branch"] = field(default_factory=dict)

    def split(self, length: int) -> None:
        """Keeps the first `length` keys. The rest becomes a branch of its own, as old as it was."""
        rest = _Branch(self.keys, self.start + length, self.stop, self.used_at, self.used_by, self.branches)
        self.stop, self.branches = rest.start, {rest.keys[rest.start]: rest}

    def shared_length(self, keys: Sequence[Hashable], start: int, stop: int) -> int:
        most = min(self.stop - self.start, stop - start)
        if keys is self.keys and start == self.start:
            return most
        return next((n for n in range(most) if keys[start + n] != self.keys[self.start + n]), most)


class PromptCache:
    """One model's cache. It matches whole messages, and remembers the last 256 requests at most."""

    def __init__(self) -> None:
        self._root = _Branch((), 0, 0, 0, 0)
        self._marked = MarkedPrefixes(REMEMBERED_REQUESTS)
        self._requests = 0
        self._now = float("-inf")
        self._lock = threading.Lock()

    def use(
        self,
        rules: CacheRules,
        runs: Sequence[Stretch],
        at: float,
        marked: bool = False,
        breakpoints: Sequence[int] | None = None,
    ) -> CacheUse:
        """Sends the request that `runs` spell at the time `at`. `marked` says that it opts in.

        `breakpoints` are numbers of messages. By default there is one, at the end.
        """
        total = sum(run.totals[run.stop] - run.totals[run.start] for run in runs)
        if total < rules.minimum or (rules.opt_in and not marked):
            return CacheUse()
        with self._lock:
            self._now = max(self._now, at)
            if rules.lookback:
                marks = [length_of(runs)] if breakpoints is None else breakpoints
                seen, total = self._marked.use(rules, runs, marks, self._now)
            else:
                seen = self._follow(runs, rules)
        cached = _usable(seen, rules)
        return CacheUse(cached, _usable(total, rules) - cached if rules.bills_writes else 0)

    def _follow(self, runs: Sequence[Stretch], rules: CacheRules) -> int:
        """Walks the request down the tree, renewing what is there and adding the rest; counts the first."""
        self._requests += 1
        if self._requests % REMEMBERED_REQUESTS == 0:
            self._forget(rules)
        seen, parent = 0, self._root
        for keys, totals, start, stop, _ in runs:
            while start < stop:
                branch = parent.branches.get(keys[start])
                if branch and self._is_alive(branch, rules):
                    end = start + branch.shared_length(keys, start, stop)
                    if end - start < branch.stop - branch.start:
                        branch.split(end - start)
                    seen += totals[end] - totals[start]
                    onward = branch.branches
                else:
                    end, onward = stop, {}
                renewed = parent.branches[keys[start]] = _Branch(
                    keys, start, end, self._now, self._requests, onward
                )
                if len(parent.branches) == 1 and parent.keys is keys and parent.stop == start:
                    # Joined, or a growing conversation would be a chain as long as itself.
                    parent.stop, parent.branches = end, onward
                else:
                    parent = renewed
                start = end
        return seen

    def _is_alive(self, branch: _Branch, rules: CacheRules) -> bool:
        return (
            self._now - branch.used_at <= rules.lifetime
            and self._requests - branch.used_by <= REMEMBERED_REQUESTS
        )

    def _forget(self, rules: CacheRules) -> None:
        waiting = [self._root]
        while waiting:
            parent = waiting.pop()
            parent.branches = {key: b for key, b in parent.branches.items() if self._is_alive(b, rules)}
            waiting += parent.branches.values()


def _usable(tokens: int, rules: CacheRules) -> int:
    tokens -= tokens % max(1, rules.block)
    return tokens if tokens >= rules.minimum else 0
