"""A Context as the prompt cache sees it, without copying any message."""

from collections.abc import Hashable
from functools import partial

from playground.core.context import Context
from playground.core.counter import Counter
from playground.core.message import Message
from playground.pricing import Stretch, role_code


class _Tally:
    """`forgetting` leaves out reasoning, as some models do once its turn is over."""

    def __init__(self, counter: Counter, forgetting: bool) -> None:
        self._counter, self._forgetting = counter, forgetting
        self.keys: list[Hashable] = []
        self.totals = [0]
        self.roles = bytearray()

    def add(self, message: Message) -> None:
        shares = self._counter.shares(message)
        tokens = sum(shares.values()) - (shares.get("reasoning", 0) if self._forgetting else 0)
        self.totals.append(self.totals[-1] + tokens)
        self.roles.append(role_code(message.role))
        self.keys.append((message.digest, tokens))


def runs_of(context: Context, counter: Counter) -> list[Stretch]:
    """The tools and parameters, then the messages by digest. With the priming, they are all of it."""
    tallies: dict[tuple[int, bool], _Tally] = {}
    runs: list[Stretch] = []
    if opening := context.by_source["tool definitions"] + context.by_source["parameters"]:
        runs.append(Stretch(((context.tools, opening),), (0, opening), 0, 1, bytes([role_code("system")])))
    for item in context.items:
        if item.message:
            tokens = sum(item.tokens.values())
            runs.append(
                Stretch(
                    ((item.message.digest, tokens),), (0, tokens), 0, 1, bytes([role_code(item.message.role)])
                )
            )
            continue
        source = context.source_of(item)
        forgetting = not counter.keeps_reasoning and "reasoning" not in item.tokens
        if (tally := tallies.get((id(source), forgetting))) is None:
            tally = source.derive((_Tally, counter.key, forgetting), partial(_Tally, counter, forgetting))
            tallies[id(source), forgetting] = tally
        if runs and runs[-1].keys is tally.keys and runs[-1].stop == item.start:
            runs[-1] = Stretch(tally.keys, tally.totals, runs[-1].start, item.stop, tally.roles)
        else:
            runs.append(Stretch(tally.keys, tally.totals, item.start, item.stop, tally.roles))
    return runs
