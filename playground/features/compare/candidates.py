"""The policies that a sweep may try on some conversations."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from playground.analysis.replay import FULL, Replayer
from playground.features.compare.outcome import Outcome
from playground.memory import PRESETS, Policy
from playground.text.wording import evenly

AGENT, LATEST = Policy(PRESETS["agent"]), Policy(PRESETS["latest"])
_RUNGS = (1, 1.5, 2, 3, 4, 5, 6, 8)
_SMALLEST, _USUAL = 300, 4000
_WINDOWS = (4, 10, 20, 40, 100)
_KEEP_AND_BATCH = ((3, 20), (10, 30), (40, 40), (3, 10), (10, 10))
_CAP = 2000
_MOST_SPARED = 3
_TOOL_NAME = re.compile(r"[\w.-]+")


class Candidates:
    def __init__(self, replayers: Sequence[Replayer]) -> None:
        self._replayers = replayers
        self._budgets = _ladder(replayers)
        self._results = max(sum(each.role == "tool" for each in one.conversation) for one in replayers)
        self._first = max(len(replayer.needs.opening) for replayer in replayers)
        """The opening turns that hold the task of an agent without tool calls."""

    def unsized(self) -> Iterator[Policy]:
        """Those that take no budget."""
        if self._results or self._first:
            yield AGENT
        if self._results:
            yield replace(FULL, mask=True)
        for keep, batch in _KEEP_AND_BATCH:
            if keep + batch < self._results:
                yield replace(FULL, mask=True, keep=keep, batch=batch)
        messages = [(each.counter, message) for each in self._replayers for message in each.conversation]
        if any(each.role == "tool" and counter.text(each.text) > 2 * _CAP for counter, each in messages):
            yield from (replace(FULL, cap=_CAP), replace(AGENT, cap=_CAP))
        if any(each.media for _, each in messages):
            yield replace(FULL, images=True)

    def plain(self, for_probes: bool = False) -> list[list[Policy]]:
        """Each kind without Notes at each budget, the likeliest kind first."""
        kinds = [self._kind("tokens", stepped=True), self._kind("retrieve")]
        if self._results or self._first:
            kinds.append(self._kind("agent"))
        kinds += [self._kind("tokens"), self._kind("lru"), self._kind("retrieve", stepped=True)]
        if self._results:
            kinds += [self._kind(name, stepped=True, mask=True) for name in ("tokens", "retrieve")]
        # A search brings back earlier turns, which an agent's run hardly has.
        has_turns = any(each.turn_at(max(each.pauses, default=0)) > 1 for each in self._replayers)
        is_chat = 2 * self._results < sum(len(each.pauses) for each in self._replayers)
        may_search = has_turns and (is_chat or for_probes)
        return [kind for kind in kinds if kind and (may_search or not kind[0].preset.rank)]

    def noted(self) -> list[list[Policy]]:
        return [kind for kind in (self._kind("summary"), self._kind("hybrid", stepped=True)) if kind]

    def filling(self) -> Iterator[Policy]:
        """For the chart. A middling budget of the familiar kinds comes first."""
        trims, budgets = [self._kind("tokens", stepped=True), self._kind("tokens")], self._budgets
        if budgets:
            usual = min(range(len(budgets)), key=lambda at: abs(budgets[at] - _USUAL))
            yield from (kind[min(usual, len(budgets) // 2 + 1)] for kind in (*trims, self._kind("summary")))
        yield replace(LATEST, first=self._first)
        yield from (policy for kind in trims for policy in evenly(kind, 4))
        longest = max(len(replayer.conversation) for replayer in self._replayers)
        yield from (Policy(PRESETS["window"], size, first=self._first) for size in _WINDOWS if size < longest)
        yield from (policy for kind in (*self.plain(), *self.noted()) for policy in evenly(kind, 5)[1:-1])

    def _kind(self, name: str, stepped: bool = False, mask: bool = False) -> list[Policy]:
        preset = PRESETS[name]
        return [
            Policy(preset, size, size // 4 if stepped else 0, self._first, mask) for size in self._budgets
        ]


def sparing(policy: Policy, outcome: Outcome) -> Iterator[Policy]:
    """The policy, sparing more and more of the tools whose output the calls of its outcome lacked."""
    lacked = Counter(
        name
        for lack in outcome.lacks
        for name in sorted({lack.replay.replayer.tool_at(need.source) for need in lack.needs})
        if _TOOL_NAME.fullmatch(name)
    )
    names = [name for name, _ in lacked.most_common(_MOST_SPARED)]
    return (replace(policy, spare="+".join(names[: n + 1])) for n in range(len(names)))


def _ladder(replayers: Sequence[Replayer]) -> list[int]:
    """Round budgets that cut something, leave room for more than the system prompt, and fit the window."""
    longest = max(replayers, key=lambda replayer: replayer.tokens)
    rooms = [each.window - each.setup.reply_reserve for each in replayers if each.window]
    top = min([longest.tokens - 1, *rooms])
    system = (message for message in longest.conversation if message.enabled and message.is_instruction)
    standing = sum(map(longest.counter.message, system)) + longest.counter.tools(
        longest.inputs(()).tools, True
    )
    rungs = [int(rung * 10**power) for power in range(2, 8) for rung in _RUNGS]
    if top in rooms:
        rungs.append(top)
    return sorted({size for size in rungs if max(_SMALLEST, standing + 100) <= size <= top})
