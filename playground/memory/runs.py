"""A Context as the prompt cache sees it, without copying any message."""

from collections.abc import Hashable

from playground.core.context import Context
from playground.core.counter import Counter
from playground.core.message import Message
from playground.pricing import Run


class _Tally:
    def __init__(self, counter: Counter) -> None:
        self._counter = counter
        self.keys: list[Hashable] = []
        self.totals = [0]

    def add(self, message: Message) -> None:
        self.totals.append(self.totals[-1] + self._counter.message(message))
        self.keys.append(message.digest)


def runs_of(context: Context, counter: Counter) -> list[Run]:
    """The tool definitions, then the messages by digest. With the priming, they total `context.tokens`."""
    tallies: dict[int, _Tally] = {}
    runs: list[Run] = []
    in_messages = 0
    for item in context.items:
        tokens = sum(item.tokens.values())
        in_messages += tokens
        if item.message:
            runs.append(Run((item.message.digest,), (0, tokens), 0, 1))
            continue
        source = context.source_of(item)
        if (tally := tallies.get(id(source))) is None:
            tally = tallies[id(source)] = source.derive((_Tally, counter.key), lambda: _Tally(counter))
        if runs and runs[-1].keys is tally.keys and runs[-1].stop == item.start:
            runs[-1] = Run(tally.keys, tally.totals, runs[-1].start, item.stop)
        else:
            runs.append(Run(tally.keys, tally.totals, item.start, item.stop))
    if context.tools:
        runs.insert(0, Run((context.tools,), (0, context.tokens - in_messages - counter.priming), 0, 1))
    return runs
