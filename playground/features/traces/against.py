"""Two runs side by side, and what a run under a policy would have cost without it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from playground.core.billing import Usage, dollars, total_cost
from playground.features.traces.analysis import Analysis, analyse
from playground.text.loose_json import Json
from playground.text.wording import counted
from playground.transcripts import read_files
from playground.transcripts.logs.packing import Unpacker
from playground.transcripts.reading import read_requests

TOTAL = "total"


@dataclass(frozen=True, slots=True)
class TwoRuns:
    before: Analysis
    after: Analysis

    @property
    def is_priced(self) -> bool:
        return None not in (self.before.ledger.cost, self.after.ledger.cost)

    def rows(self) -> list[Json]:
        """The total and then each source: tokens and cost, for the average call and conversation."""
        names = dict.fromkeys((TOTAL, *self.before.by_source, *self.after.by_source))
        return [
            {"source": name, "before": _averages(self.before, name), "after": _averages(self.after, name)}
            for name in names
        ]

    def table(self) -> list[list[str]]:
        """With its header. It shows tokens where a price is unknown."""

        def cells(row: Json, each: str) -> list[str]:
            before, after = self._pair(row, each)
            shown = [dollars(figure) if self.is_priced else f"{figure:,.0f}" for figure in (before, after)]
            return [*shown, f"{after / before - 1:+.0%}" if before else "–"]

        header = [
            "Source",
            "Per call, before",
            "After",
            "Change",
            "Per conversation, before",
            "After",
            "Change",
        ]
        return [
            header,
            *([row["source"], *cells(row, "call"), *cells(row, "conversation")] for row in self.rows()),
        ]

    @property
    def headline(self) -> str:
        sizes = [
            f"{counted(len(run.calls), 'call')} in {counted(len(run.conversations), 'conversation')}"
            + (f", for {dollars(run.ledger.cost)}" if self.is_priced else "")
            for run in (self.before, self.after)
        ]
        _, before, after, *_ = self.table()[1]
        change = _less_or_more(*self._pair(self.rows()[0], "call"))
        each = f"costs {after}" if self.is_priced else f"takes {after} tokens"
        return f"A call now {each}, against {before} before: {change}. Before: {sizes[0]}. After: {sizes[1]}."

    def _pair(self, row: Json, each: str) -> tuple[Decimal, Decimal]:
        key = f"{'cost_usd' if self.is_priced else 'tokens'}_per_{each}"
        return Decimal(row["before"][key]), Decimal(row["after"][key])


def _averages(run: Analysis, source: str) -> Json:
    parts = [part for name, part in run.by_source.items() if source in (name, TOTAL)]
    tokens, cost = sum(part.tokens for part in parts), sum((part.cost or 0 for part in parts), Decimal(0))
    figures: Json = {}
    for each, count in (("call", len(run.calls)), ("conversation", len(run.conversations))):
        figures[f"tokens_per_{each}"] = round(tokens / count, 1)
        figures[f"cost_usd_per_{each}"] = None if run.ledger.cost is None else cost / count
    return figures


def _less_or_more(before: Decimal, after: Decimal) -> str:
    change = round(100 * (after / before - 1)) if before else 0
    return f"{abs(change)}% {'more' if change > 0 else 'less'}" if change else "about the same"


def effect_in(recording: Path) -> str:
    """What a recording cost, beside our count of the requests that the program itself made."""
    sent, asked = analyse(read_files([recording])), read_requests(_as_asked(recording))
    unbilled = [
        replace(
            each,
            calls=tuple(
                replace(call, usage=Usage(output=call.usage.output), cost=None) for call in each.calls
            ),
        )
        for each in asked.transcripts
    ]
    answered = [each for each in sent.calls if each.usage.input]
    scale = sum(each.usage.input for each in answered) / max(1, sum(each.counted for each in answered))
    calls = analyse(replace(asked, transcripts=tuple(unbilled))).ledger.calls
    usages = [call.usage.scaled(scale) for call in calls]
    cost = sent.ledger.cost
    would = total_cost(
        call.prices.cost(usage) if call.prices else None for call, usage in zip(calls, usages, strict=True)
    )
    if cost is None or would is None:
        tokens = sum(usage.input for usage in usages)
        return f"It sent {sent.ledger.usage.input:,} tokens. Unchanged, it would have sent about {tokens:,}."
    spent = "On the real model it would cost" if sent.ledger.standing == "simulated" else "It cost"
    return (
        f"{spent} {dollars(cost)}. The program's own requests, with the same replies, would have cost about "
        f"{dollars(would)}, so this is {_less_or_more(would, cost)}."
    )


def _as_asked(recording: Path) -> Iterator[Json]:
    unpack = Unpacker()
    with recording.open("rb") as file:
        for line in map(json.loads, file):
            if "request_chunk" in line:
                yield unpack(line) | {"request": json.loads(unpack.asked(line))}
