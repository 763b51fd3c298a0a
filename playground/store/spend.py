"""What each call cost, and the caps that a live call must fit under before it is sent."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from decimal import ROUND_CEILING, Decimal
from typing import Any, Literal

import sqlalchemy as sa

from playground.core.billing import Usage, dollars
from playground.core.call import Call, Purpose
from playground.core.errors import CapReached
from playground.core.model import Model
from playground.core.settings import Caps, Loan
from playground.store.database import SPEND_LOCK, Database, hold_lock
from playground.store.schema import conversations, spend

DAY = 86_400
DELETED = "Deleted conversation"
_UNITS = 10**12
"""To the dollar. A price with six decimals per million tokens is a whole number of them per token."""
_LARGEST = 9_000_000 * _UNITS
_TOKENS = tuple(field.name for field in fields(Usage) if field.name in spend.c)
_ONE_CALL = (spend.c.workspace == sa.bindparam("w")) & (spend.c.call == sa.bindparam("id"))
_SETTLE = (
    spend.update()
    .where(_ONE_CALL)
    .values(counted=sa.case((spend.c.live, sa.bindparam("owed", type_=sa.BigInteger)), else_=0))
)
_SETTLE_UNPRICED = spend.update().where(_ONE_CALL)


@dataclass(frozen=True, slots=True)
class Spend:
    """The finished calls of one conversation, model and purpose. Real and mock ones are never in one row."""

    conversation_id: str
    title: str
    model: Model
    purpose: Purpose | Literal["try"]
    """`try` is for every call of a version that was not kept."""
    live: bool
    calls: int
    usage: Usage
    cost: Decimal
    """Of the calls whose price is known."""
    unpriced: int
    """How many calls `cost` leaves out."""


def is_limited(call: Call, caps: Caps | None, loan: Loan | None) -> bool:
    capped = caps is not None and (caps.per_conversation, caps.per_day) != (None, None)
    return call.live and not (call.reused or call.model.is_local) and (capped or loan is not None)


def reserve(
    database: Database,
    connection: sa.Connection,
    workspace: str,
    call: Call,
    owner: int,
    worst_case: Decimal | None,
    caps: Caps | None,
    loan: Loan | None,
) -> None:
    """Enters a call, holding its worst case against the caps until it is settled. May raise CapReached."""
    spends = call.live and not call.reused
    if is_limited(call, caps, loan):
        hold_lock(connection, SPEND_LOCK)
        _check_caps(connection, workspace, call, worst_case, caps or Caps(), loan or Loan())
        _check_rate(connection, workspace, call, loan or Loan())
    row = {
        "workspace": workspace,
        "call": call.id,
        "conversation": call.conversation_id,
        "model": str(call.model),
        "purpose": call.purpose,
        "live": call.live,
        "lent": spends and loan is not None,
        "at": call.at,
        "owner": owner,
        "cost": None,
        "counted": _units(worst_case) if spends and worst_case else 0,
    }
    connection.execute(database.upsert(spend), row | dict.fromkeys(_TOKENS, 0))
    if call.outcome != "running":
        settle(connection, workspace, call)


def settle(connection: sa.Connection, workspace: str, call: Call) -> None:
    """Replaces a reservation with the cost. A call that answered at an unknown cost keeps its reservation."""
    cost = 0 if call.reused else None if call.cost is None else _units(call.cost)
    tokens = {name: max(0, min(getattr(call.usage, name), 10**12)) for name in _TOKENS}
    row = {"w": workspace, "id": call.id, "owner": None, "cost": cost, **tokens}
    if cost is None and call.outcome != "failed":
        connection.execute(_SETTLE_UNPRICED, row)
    else:
        connection.execute(_SETTLE, row | {"owed": cost or 0})


def relabel(connection: sa.Connection, workspace: str, call_id: str, purpose: str) -> None:
    connection.execute(spend.update().where(_ONE_CALL), {"w": workspace, "id": call_id, "purpose": purpose})


def report(connection: sa.Connection, workspace: str) -> list[Spend]:
    named = spend.outerjoin(
        conversations,
        (conversations.c.workspace == spend.c.workspace) & (conversations.c.id == spend.c.conversation),
    )
    groups = (spend.c.conversation, conversations.c.title, spend.c.model, spend.c.purpose, spend.c.live)
    sums = (*_sum(spend.c.cost), *(sa.func.sum(spend.c[name]) for name in _TOKENS))
    query = (
        sa.select(*groups, sa.func.count(), sa.func.count(spend.c.cost), *sums)
        .select_from(named)
        .where(spend.c.workspace == workspace, spend.c.owner.is_(None), spend.c.conversation != "")
        .group_by(*groups)
        .order_by(sa.func.min(spend.c.at), *groups)
    )
    return [
        Spend(
            id,
            title or DELETED,
            Model(*model.split(":", 1)),
            purpose,
            live,
            calls,
            Usage(**dict(zip(_TOKENS, map(int, tokens), strict=True)), charges=None),
            _dollars(high, low),
            calls - priced,
        )
        for id, title, model, purpose, live, calls, priced, high, low, *tokens in connection.execute(query)
    ]


def spent_on_day(connection: sa.Connection, workspace: str, now: float) -> Decimal:
    finished = spend.c.owner.is_(None)
    return _counted(connection, (spend.c.workspace == workspace) & _same_day(now) & finished)


def _check_caps(
    connection: sa.Connection, workspace: str, call: Call, worst_case: Decimal | None, caps: Caps, loan: Loan
) -> None:
    for name, limit, rows, fix in _limits(workspace, call, caps, loan):
        if limit is None:
            continue
        if worst_case is None:
            remedy = (
                "Choose a model with a known price."
                if "lent" in name
                else "Enter its price in Settings, or remove the cap."
            )
            raise CapReached(
                f"The price of {call.model} is unknown, so {name} of {dollars(limit)} cannot be kept. "
                f"{remedy}"
            )
        used = _counted(connection, rows)
        if used + worst_case > limit:
            held = _counted(connection, rows & spend.c.owner.is_not(None))
            under_way = f", {dollars(held)} is held for calls under way" if held else ""
            raise CapReached(
                f"This call could pass {name} of {dollars(limit)}: "
                f"{dollars(used - held)} is spent{under_way}, and it could cost up to {dollars(worst_case)}. "
                f"{fix}"
            )


def _limits(
    workspace: str, call: Call, caps: Caps, loan: Loan
) -> Iterator[tuple[str, Decimal | None, sa.ColumnElement[bool], str]]:
    mine, lent = spend.c.workspace == workspace, spend.c.lent == sa.true()
    raise_it = "Raise the cap in Settings, lower the reply limit, or"
    own_key = "Use your own key, or switch to the mock."
    here = mine & (spend.c.conversation == call.conversation_id)
    yield "the per-conversation cap", caps.per_conversation, here, f"{raise_it} start a new conversation."
    yield "the daily cap", caps.per_day, mine & _same_day(call.at), f"{raise_it} wait for midnight UTC."
    yield "the lent key's per-visitor cap", loan.per_visitor, mine & lent, own_key
    yield "the lent key's overall cap", loan.overall, lent, own_key


def _check_rate(connection: sa.Connection, workspace: str, call: Call, loan: Loan) -> None:
    if loan.calls_per_minute is None:
        return
    recent = (spend.c.workspace == workspace) & spend.c.lent & (spend.c.at > call.at - 60)
    count, oldest = connection.execute(
        sa.select(sa.func.count(), sa.func.min(spend.c.at)).where(recent)
    ).one()
    if count >= loan.calls_per_minute:
        wait = f"Wait {max(1, round(oldest + 60 - call.at))} s, use" if count else "Use"
        raise CapReached(
            f"The lent key's rate limit is {loan.calls_per_minute:,} a minute for each visitor, and you have "
            f"made {count:,} in the last minute. {wait} your own key, or switch to the mock."
        )


def _same_day(at: float) -> sa.ColumnElement[bool]:
    midnight = at // DAY * DAY
    return (spend.c.at >= midnight) & (spend.c.at < midnight + DAY)


def _counted(connection: sa.Connection, rows: sa.ColumnElement[bool]) -> Decimal:
    query = sa.select(*_sum(spend.c.counted)).where(rows, spend.c.counted > 0)
    return _dollars(*connection.execute(query).one())


def _sum(column: sa.ColumnElement[int]) -> tuple[Any, Any]:
    """In whole dollars and the rest, as SQLite refuses a sum that outgrows 64 bits."""
    return sa.func.sum(column // _UNITS), sa.func.sum(column % _UNITS)


def _dollars(whole: int | None, units: int | None) -> Decimal:
    return Decimal(int(whole or 0) * _UNITS + int(units or 0)) / _UNITS


def _units(amount: Decimal) -> int:
    return int(max(Decimal(0), min(amount * _UNITS, Decimal(_LARGEST))).to_integral_value(ROUND_CEILING))
