"""A Visit: whose data one tab works on, and what the operator lets it use."""

import secrets
from dataclasses import dataclass, field
from functools import cache, partial

from playground.core.errors import CapReached
from playground.engine import BUILT_IN_MODELS, Access, LentKey, environment_keys
from playground.store import Store, Workspace
from playground.ui.server import cookie
from playground.ui.server.hosting import Hosting, Lending
from playground.ui.server.rate_limit import RateLimiter
from playground.ui.widgets.text import counted

_VISITORS_AT_FULL_RATE = 50
"""Clearing cookies makes a new visitor, so the lent key has a rate for all of them together too."""


@dataclass(frozen=True, slots=True)
class Visit:
    hosting: Hosting
    cookie: str = field(repr=False)
    """Empty if none arrived."""
    passing: Workspace | None = None
    """Holds, in memory, the data of a visitor whom a shared server could not recognise again."""

    @classmethod
    def begin(cls, hosting: Hosting, sent: object) -> "Visit":
        """`sent` is whatever the browser gave as its cookie."""
        known = cookie.accepted(sent)
        if known or not hosting.shared:
            return cls(hosting, known)
        # The id is still unique, because caches and running turns are told apart by it.
        return cls(hosting, "", Store.in_memory().workspace(secrets.token_hex(32)))

    def workspace(self) -> Workspace:
        if not self.hosting.shared:
            return Store.default().workspace()
        return self.passing or Store.default().workspace(cookie.workspace_id(self.cookie))

    def new_access(self) -> Access:
        """Only the built-in models are switched on, since they cost nothing and send nothing away."""
        hosting = self.hosting
        if not hosting.shared:
            return Access(True, environment_keys(), live_at=frozenset({BUILT_IN_MODELS}))
        # The caps are kept in the database, which would never hear of a passing visitor's calls.
        lending = None if self.passing else hosting.lending
        return Access(
            live=hosting.small_model,
            live_at=frozenset({BUILT_IN_MODELS} if hosting.small_model else ()),
            lent=_lend(lending, cookie.workspace_id(self.cookie)) if lending else None,
            allowed_addresses=hosting.allowed_addresses,
            may_download=False,
            offers_embedder=hosting.local_embedder,
            local_models="built in" if hosting.small_model else "none",
        )

    def where_data_lives(self) -> str:
        if self.passing:
            unlent = " This server's key is not lent without one." if self.hosting.lending else ""
            return (
                f"No cookie reached this server, so your data lasts only until you refresh or leave.{unlent}"
            )
        days = self.hosting.retention_days
        expiry = f" Whatever is unchanged for {counted(days, 'day')} is deleted." if days else ""
        if self.hosting.shared:
            return (
                "Your data is in this server's database, where its operator can read it and other visitors "
                f"cannot. A cookie in this browser is your only way back to it.{expiry}"
            )
        database = Store.default().database
        place = database.name if database.is_sqlite else "your PostgreSQL database"
        return f"Your data is in {place}.{expiry}"


def _lend(lending: Lending, visitor: str) -> LentKey:
    on_use = partial(_keep_pace, lending.loan.calls_per_minute or 1, visitor)
    return LentKey(lending.provider, lending.key, lending.models, lending.loan, lending.settings, on_use)


def _keep_pace(per_minute: int, visitor: str) -> None:
    if not _pace(per_minute).allows(visitor):
        raise CapReached(
            f"This server's key is being used too fast: each visitor has {counted(per_minute, 'request')} "
            "a minute. Wait a minute, or use the mock."
        )


@cache
def _pace(per_minute: int) -> RateLimiter:
    return RateLimiter(per_minute, per_minute * _VISITORS_AT_FULL_RATE)
