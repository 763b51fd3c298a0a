"""A provider's prompt cache, simulated: how much of a request's opening it has seen lately.

Most caches serve any opening that two requests share. For those, recent requests are kept as a tree
of their common openings. A branch points into the caller's own list of keys, so a request that only
adds to the last one is matched without being read. `breakpoint_cache.py` has the other kind.
"""

import threading
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from playground.core.billing import CacheRules, Usage
from playground.pricing.breakpoint_cache import MarkedPrefixes
from playground.pricing.runs import Stretch, length_of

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
