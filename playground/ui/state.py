"""What all pages share during a visit: the workspace, the open conversation, and who answers."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TYPE_CHECKING

import streamlit as st

from playground.core.errors import CapReached, InputError
from playground.core.model import Model
from playground.core.settings import Settings
from playground.engine import BUILT_IN_MODELS, Access, Destination, LentKey, environment_keys
from playground.store import Chat, Store, Workspace, links
from playground.text.wording import counted
from playground.tools import mcp
from playground.ui.server import routes, uploads
from playground.ui.server.gate import RateLimiter
from playground.ui.server.hosting import Hosting, Lending, hosting
from playground.ui.widgets import notices

if TYPE_CHECKING:
    from playground.analysis.assumptions import Assumptions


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
        known = routes.accepted(sent)
        if known or not hosting.shared:
            return cls(hosting, known)
        # The id is still unique, because caches and running turns are told apart by it.
        return cls(hosting, "", Store.in_memory().workspace(secrets.token_hex(32)))

    def workspace(self) -> Workspace:
        if not self.hosting.shared:
            return Store.default().workspace()
        return self.passing or Store.default().workspace(routes.workspace_id(self.cookie))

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
            lent=_lend(lending, routes.workspace_id(self.cookie)) if lending else None,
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


_OUTLASTS_THE_DATA = ("visit", "settings-tab", "tab-note")
_MOCK_ONLY = "mock-only"
_NOT_HERE = (
    "The conversation in that address is not here: it was deleted, or it is on another computer. "
    "To pass one on, use Conversations, then Share."
)
_SOMEONE_ELSES = (
    "The conversation in that address was deleted, or belongs to another browser, and only that one can "
    "open it. Its owner can make you a link under Conversations, then Share."
)


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state.visit = Visit.begin(hosting(), st.context.cookies.get(routes.NAME))
    current: Visit = st.session_state.visit
    return current


def workspace() -> Workspace:
    """The only way for a page to reach stored data: on a shared server it is this browser's own."""
    return visit().workspace()


def chat() -> Chat:
    """The open conversation: this tab's, else the one in the address, else the latest, else a new one."""
    place = workspace()
    for wanted in (st.session_state.get("chat_id"), st.query_params.get("c")):
        if wanted and (found := place.open(wanted)):
            return open_chat(found)
    if "c" in st.query_params and "chat_id" not in st.session_state:
        notices.later(_SOMEONE_ELSES if visit().hosting.shared else _NOT_HERE, "warning")
    latest = place.listing(limit=1)
    other = (latest and place.open(latest[0].id)) or place.create()
    if "chat_id" in st.session_state:
        notices.later(f"The conversation that was open has been deleted. This is “{other.title}”.", "warning")
    return open_chat(other)


def open_chat(chosen: Chat) -> Chat:
    st.session_state.chat_id = chosen.id
    return chosen


def continue_shared() -> bool:
    """Opens a copy of the snapshot that the address names, if it names one."""
    if not (token := st.query_params.pop("continue", None)):
        return False
    try:
        open_chat(links.continue_from(workspace(), Store.default(), token))
    except InputError as error:
        notices.later(str(error), "error")
        return False
    notices.later("This is your own copy. It has the messages, without calls, files or documents.", "success")
    return True


def keep_in_address() -> None:
    """A refresh empties the session, so the address has to say which conversation was open."""
    chat_id = chat().id
    if st.query_params.get("c") != chat_id:
        st.query_params["c"] = chat_id


def access(model: str = "") -> Access:
    """It is live only for a `model` at a server for which the user has switched real calls on."""
    return chosen_access("" if _MOCK_ONLY in st.session_state else model)


def chosen_access(model: str) -> Access:
    """As `access`, even on a page that keeps to the mock."""
    held = _held_access()
    # With no provider switched on, the first screen need not wait for the price list behind `server_of`.
    no_provider = held.live_at == frozenset({BUILT_IN_MODELS})
    may_be_live = held.live and model and (not no_provider or Model.parse(model).is_local)
    return held if may_be_live and held.may_call(server_of(model)) else replace(held, live=False)


def keep_to_the_mock(only: bool) -> None:
    """For the page that is being drawn and for its buttons. The visit's own choice stays as it is."""
    if only:
        st.session_state[_MOCK_ONLY] = True
    else:
        st.session_state.pop(_MOCK_ONLY, None)


def _held_access() -> Access:
    """Every visit starts with no provider switched on. Typed keys are held here and nowhere else."""
    if "access" not in st.session_state:
        st.session_state.access = visit().new_access()
    held: Access = st.session_state.access
    return held


def server_of(model: str) -> Destination:
    """Where a real call to `model` would go."""
    return replace(_held_access(), live=True).target(Model.parse(model), workspace().settings()).server


def allowing(given: Access, models: Iterable[str]) -> Access:
    """For one run that the user has asked for by these models' names."""
    if not given.live or given.live_at is None:
        return given
    return replace(given, live_at=given.live_at | set(map(server_of, models)))


def set_live(model: str, live: bool) -> None:
    """Switches real calls on or off for the provider and address of `model`, and for no other."""
    held, server = _held_access(), server_of(model)
    others = (held.live_at or frozenset()) - {server}
    servers = others | {server} if live else others
    st.session_state.access = replace(held, live=bool(servers), live_at=servers)


def use_the_mock() -> None:
    """Switches real calls off at every provider."""
    held = _held_access()
    free = (held.live_at or frozenset()) & {BUILT_IN_MODELS}
    st.session_state.access = replace(held, live=bool(free), live_at=free)


def set_key(provider: str, key: str) -> None:
    held = _held_access()
    st.session_state.access = replace(held, keys={**held.keys, provider: key.strip()})
    st.session_state["typed-a-key"] = True


def has_own_access() -> bool:
    """Whether this tab has switched to a real model or been given a key, which a new session would lack."""
    chosen = (_held_access().live_at or frozenset()) - {BUILT_IN_MODELS}
    return bool(chosen) or "typed-a-key" in st.session_state


def start_afresh() -> None:
    """Drops all that this tab holds in memory: typed keys, uploads, results and the mock's own state."""
    uploads.let_go(workspace().id)
    mcp.disconnect(*mcp.servers_of(workspace().id))
    st.query_params.pop("c", None)
    for key in list(st.session_state):
        if key not in _OUTLASTS_THE_DATA:
            del st.session_state[key]


def assumptions(cache: bool | None = None) -> "Assumptions":
    """For a file that names no model, every page assumes that of the open conversation."""
    from playground.analysis.assumptions import Assumptions  # It loads every file format.

    prices = Settings(overrides=workspace().settings().overrides)
    return Assumptions(
        usual_model=str(Model.parse(chat().setup.model).priced_as), cache=cache, settings=prices
    )
