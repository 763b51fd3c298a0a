"""The rule of Anthropic's cache, and of OpenAI's from gpt-5.6: only a prefix that was marked is kept.

A request stores the prefix up to each of its breakpoints. From each, it looks a little way back for a
prefix that an earlier request stored. An opening that two requests merely share is not a hit.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from playground.core.billing import CacheRules
from playground.pricing.runs import Stretch, same_opening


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
