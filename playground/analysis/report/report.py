"""A Report and the blocks that it is made of. Their text is neither masked nor escaped yet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from playground.analysis.finding import Finding
from playground.core.billing import dollars
from playground.core.call import Call
from playground.core.conversation import Conversation
from playground.core.message import Message
from playground.core.setup import Setup
from playground.core.sources import POLICY_COLOURS, SOURCE_COLOURS


@dataclass(frozen=True, slots=True)
class Findings:
    title: str
    items: Sequence[Finding]


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    items: Sequence[Mapping[str, str]]
    """Each row's cells, by column."""
    note: str = ""


class Series(NamedTuple):
    label: str
    colour: str
    points: Sequence[tuple[float, float]]


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    items: Sequence[Series]
    kind: Literal["bars", "lines", "dots"]
    """Bars are stacked, and each series of them has the same x values."""
    x_label: str = "Call"
    x_format: Callable[[float], str] = "{:,.0f}".format
    y_format: Callable[[float], str] = "{:,.0f}".format


@dataclass(frozen=True, slots=True)
class Messages:
    title: str
    items: Sequence[Message]
    folded: bool = False
    notices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What to say under a message, by its id."""


class Payload(NamedTuple):
    label: str
    call: Call
    body: Callable[[], bytes]

    @property
    def about(self) -> str:
        call, usage = self.call, self.call.usage
        ending = "" if call.outcome == "complete" else f", {call.outcome}"
        return (
            f"{call.model}{ending}: {usage.input:,} in ({usage.cached:,} cached), {usage.output:,} out "
            f"({call.standing}), cost {dollars(call.cost)}"
        )


@dataclass(frozen=True, slots=True)
class Payloads:
    title: str
    items: Sequence[Payload]
    note: str = ""
    folded: bool = False


Block = Findings | Table | Chart | Messages | Payloads


@dataclass(frozen=True, slots=True)
class Report:
    title: str
    headline: str
    notes: Sequence[str]
    """What a reader must know of how the figures were made."""
    blocks: Sequence[Block]
    """One without items is left out."""
    source: tuple[Conversation, Setup]
    """What the reader of a link may continue from."""


def money(amount: float) -> str:
    return dollars(Decimal(f"{amount:.12f}"))


def running_cost(lines: Mapping[str, Sequence[tuple[int, Decimal | None]]]) -> Chart:
    """Each line has its calls' numbers and costs. One with an unknown cost is not drawn."""
    series = []
    for (label, calls), colour in zip(lines.items(), POLICY_COLOURS, strict=False):
        costs = [float(cost) for _, cost in calls if cost is not None]
        if calls and len(costs) == len(calls):
            series.append(Series(label, colour, list(zip(dict(calls), accumulate(costs), strict=True))))
    return Chart("Cost so far", series, "lines", y_format=money)


def tokens_by_source(calls: Mapping[int, Mapping[Any, int]]) -> Chart:
    """`calls` holds each call's input, by its number."""
    series = [
        Series(source, colour, [(number, counts.get(source, 0)) for number, counts in calls.items()])
        for source, colour in SOURCE_COLOURS.items()
        if any(counts.get(source) for counts in calls.values())
    ]
    return Chart("Input tokens of each call", series, "bars")
