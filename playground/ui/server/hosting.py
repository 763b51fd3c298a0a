"""Hosting: how the operator has set this server up, read from its environment (see docs/deployment.md)."""

import os
import socket
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from difflib import get_close_matches
from ipaddress import ip_address
from urllib.parse import urlsplit

from playground.core.billing import Rates
from playground.core.errors import InputError
from playground.core.model import PROVIDERS, Model
from playground.core.settings import Loan, Override, Settings
from playground.ui.widgets.amounts import read_count, read_dollars

PREFIX = "PLAYGROUND_"
HOSTED_ADDRESSES = tuple(dict.fromkeys(one.base_url for one in PROVIDERS.values() if one.needs_key))
_LENDING = (
    "LENT_MODELS",
    "LENT_KEY",
    "LENT_BASE_URL",
    "LENT_PRICES",
    "LENT_TOTAL_CAP",
    "LENT_VISITOR_CAP",
    "LENT_CALLS_PER_MINUTE",
)
_SHARED_ONLY = (*_LENDING, "ALLOWED_ADDRESSES", "LOCAL_EMBEDDER", "SMALL_MODEL", "UPLOAD_MB")
VARIABLES = ("SHARED", "ACCESS_CODE", "RETENTION_DAYS", *_SHARED_ONLY)
_READ_ELSEWHERE = ("HOME", "DATABASE_URL", "EMBEDDING_FOLDER", "LESSONS", "MODELS", "MODEL_THREADS")
_SHORTEST_CODE = 6
_SWITCH = {
    "1": True,
    "true": True,
    "yes": True,
    "on": True,
    "0": False,
    "false": False,
    "no": False,
    "off": False,
}


@dataclass(frozen=True, slots=True)
class Lending:
    """What an engine.LentKey is made from. The engine is too slow to import before the server listens."""

    provider: str
    key: str = field(repr=False)
    models: tuple[str, ...]
    loan: Loan
    settings: Settings


@dataclass(frozen=True, slots=True)
class Hosting:
    shared: bool = False
    chosen: bool = False
    """The operator said whether it is shared, rather than leave that to the address it listens on."""
    access_code: str = field(default="", repr=False)
    retention_days: int | None = None
    lending: Lending | None = None
    allowed_addresses: tuple[str, ...] = HOSTED_ADDRESSES
    local_embedder: bool = False
    upload_mb: int = 20
    small_model: bool = False


_settled: Hosting | None = None


def hosting() -> Hosting:
    """As the server settled it. Without a server, as under a test, it is what the environment says."""
    return _settled or read_hosting(os.environ, exposed=False)


def settle(exposed: bool) -> Hosting:
    global _settled
    _settled = read_hosting(os.environ, exposed)
    return _settled


def read_hosting(environment: Mapping[str, str], exposed: bool) -> Hosting:
    """`exposed`: other machines may reach the server. An InputError names the variable, never its value."""
    given = {
        name.removeprefix(PREFIX): value.strip()
        for name, value in environment.items()
        if name.startswith(PREFIX) and value.strip()
    }
    _check_spelling(given)
    chosen = _switch(given, "SHARED")
    shared = exposed if chosen is None else chosen
    if not shared and (idle := next((name for name in _SHARED_ONLY if name in given), None)):
        raise InputError(f"{PREFIX}{idle} is only for a shared server. Set {PREFIX}SHARED=1, or unset it.")
    code = given.get("ACCESS_CODE", "")
    if 0 < len(code) < _SHORTEST_CODE:
        raise InputError(f"{PREFIX}ACCESS_CODE is easy to guess. Use at least {_SHORTEST_CODE} characters.")
    return Hosting(
        shared,
        chosen is not None,
        code,
        _count(given, "RETENTION_DAYS", 36_500),
        _lending(given) if given.keys() & set(_LENDING) else None,
        _addresses(given.get("ALLOWED_ADDRESSES", "providers")),
        bool(_switch(given, "LOCAL_EMBEDDER")),
        _count(given, "UPLOAD_MB", 1000) or Hosting().upload_mb,
        bool(_switch(given, "SMALL_MODEL")),
    )


def _check_spelling(given: Mapping[str, str]) -> None:
    """A misspelt access code or cap would leave the server open, and nothing would show it."""
    known = (*VARIABLES, *_READ_ELSEWHERE)
    for name in sorted(given.keys() - set(known)):
        if near := get_close_matches(name.upper(), known, 1, 0.5 if name.startswith("LENT_") else 0.8):
            raise InputError(f"{PREFIX}{name} is not a setting. Did you mean {PREFIX}{near[0]}?")


def _lending(given: Mapping[str, str]) -> Lending:
    try:
        models = [Model.parse(name) for name in _listed(given.get("LENT_MODELS", ""))]
    except InputError:
        models = []
    if len({model.provider for model in models}) != 1:
        raise InputError(
            f"{PREFIX}LENT_MODELS must list the models of one provider, "
            f"such as openai:gpt-4o-mini,openai:gpt-4o. The providers are {', '.join(PROVIDERS)}."
        )
    provider, key = PROVIDERS[models[0].provider], given.get("LENT_KEY", "")
    if (provider.needs_key and not key) or not all("!" <= character <= "~" for character in key):
        raise InputError(f"{PREFIX}LENT_KEY must hold the {provider.label} key to lend, with no spaces.")
    total, each = (read_dollars(given.get(name, ""), PREFIX + name) for name in _LENDING[4:6])
    if total is None:
        raise InputError(
            f"Set {PREFIX}LENT_TOTAL_CAP to the most dollars that all visitors may spend together. "
            "A cap per visitor is not enough, since clearing cookies makes a new visitor."
        )
    addressed = _with_address(provider.name, given.get("LENT_BASE_URL", ""), "LENT_BASE_URL")
    return Lending(
        provider.name,
        key,
        tuple(dict.fromkeys(model.name for model in models)),
        Loan(each, total, _count(given, "LENT_CALLS_PER_MINUTE", 10_000) or 20),
        replace(addressed, overrides=_prices(given.get("LENT_PRICES", ""), models)),
    )


def _prices(text: str, models: list[Model]) -> dict[str, Override]:
    by_name = {name: str(model) for model in models for name in (str(model), model.name)}
    overrides = {}
    for entry in _listed(text):
        name, _, figures = (part.strip() for part in entry.rpartition("="))
        read = [read_dollars(figure, f"Each price in {PREFIX}LENT_PRICES") for figure in figures.split("/")]
        rates: list[Decimal] = [rate for rate in read if rate is not None]
        if name not in by_name or rates != read or not 2 <= len(rates) <= 4:
            raise InputError(
                f"{PREFIX}LENT_PRICES must give lent models' dollars per million tokens as "
                f"MODEL=INPUT/OUTPUT, such as {models[0]}=0.15/0.60, with commas between models."
            )
        overrides[by_name[name]] = Override(Rates(*rates))
    return overrides


def _addresses(text: str) -> tuple[str, ...]:
    words = {"providers": HOSTED_ADDRESSES, "none": ()}
    found: list[str] = []
    for entry in _listed(text):
        if entry.lower() not in words:
            _with_address("compatible", entry, "ALLOWED_ADDRESSES")
        found += words.get(entry.lower(), (entry.rstrip("/"),))
    return tuple(dict.fromkeys(found))


def _with_address(provider: str, address: str, name: str) -> Settings:
    try:
        return Settings().with_address(provider, address)
    except InputError as error:
        raise InputError(f"{PREFIX}{name} cannot be used. {error}") from None


def _listed(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",") if entry.strip()]


def _count(given: Mapping[str, str], name: str, most: int) -> int | None:
    return read_count(given.get(name, ""), PREFIX + name, 1, most)


def _switch(given: Mapping[str, str], name: str) -> bool | None:
    if name in given and given[name].lower() not in _SWITCH:
        raise InputError(f"{PREFIX}{name} must be 1 or 0.")
    return _SWITCH.get(given.get(name, "").lower())


def for_other_devices(url: str, listens_on: str | None) -> str | None:
    """`url` is what this browser used. None if the server cannot be reached from elsewhere."""
    parts = urlsplit(url)
    if not _is_this_machine(parts.hostname or ""):
        return url
    host = own_address() if listens_on in (None, "", "0.0.0.0", "::") else listens_on
    if not host or _is_this_machine(host):
        return None
    host = f"[{host}]" if ":" in host else host
    return parts._replace(netloc=f"{host}:{parts.port}" if parts.port else host).geturl()


def own_address() -> str | None:
    """The one on the default route. Connecting a UDP socket only looks that up, and sends nothing."""
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(("192.0.2.1", 9))
        return str(probe.getsockname()[0])
    return None


def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host == "localhost" or host.endswith(".localhost")
