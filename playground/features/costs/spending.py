"""Spend so far, totalled. Real and mock calls are never in one total, and unpriced ones are counted apart."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from playground.core.billing import Usage
from playground.store import Spend

Grouping = Literal["conversation", "model", "purpose"]


@dataclass(frozen=True, slots=True)
class Total:
    label: str
    calls: int
    usage: Usage
    cost: Decimal | None
    """Of the calls whose price is known. None if the unknown ones are all that could have cost anything."""
    unpriced: int


def total(spend: Iterable[Spend], *, live: bool, label: str = "") -> Total:
    rows = [row for row in spend if row.live == live]
    calls, unpriced = sum(row.calls for row in rows), sum(row.unpriced for row in rows)
    known = sum((row.cost for row in rows), Decimal(0))
    cost = None if unpriced and not known else known
    return Total(label, calls, sum((row.usage for row in rows), Usage()), cost, unpriced)


def totals_by(grouping: Grouping, spend: Iterable[Spend], *, live: bool) -> list[Total]:
    """The dearest first. Two conversations with one title stay two rows."""
    groups: dict[tuple[str, str], list[Spend]] = {}
    for row in spend:
        if row.live == live:
            title = f"{row.title} (versions not kept)" if row.purpose == "try" else row.title
            label = {"conversation": title, "model": str(row.model), "purpose": row.purpose}[grouping]
            groups.setdefault((label, row.conversation_id if grouping == "conversation" else ""), []).append(
                row
            )
    totals = (total(rows, live=live, label=label) for (label, _), rows in groups.items())
    return sorted(totals, key=lambda one: (one.cost or 0, one.calls), reverse=True)
