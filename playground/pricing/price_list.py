"""List prices and windows, from the genai-prices package or a newer copy that the user asked for."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playground.core.billing import Prices, Rates, Tier, dollars
from playground.core.errors import InputError, PlaygroundError
from playground.core.model import Model
from playground.core.settings import data_folder
from playground.families import family_of, table

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider


SELLERS = {
    "openai": "openai",
    "openai-responses": "openai",
    "anthropic": "anthropic",
    "gemini": "google",
    "deepseek": "deepseek",
    "openrouter": "openrouter",
}
"""Our providers' names in genai-prices. What a local or compatible server charges is not in any list."""
MAX_LIST_BYTES = 30_000_000


@dataclass(frozen=True, eq=False)
class PriceData:
    """Equal only to itself, so that what is cached under it lapses with an update."""

    sellers: Mapping[str, "Provider"] = field(repr=False)
    name: str
    dated: date
    """The day of the download. The package's data has no date, so it takes that of its newest price."""

    def age(self, today: date) -> str:
        days = max(0, (today - self.dated).days)
        ago = "today" if days == 0 else "yesterday" if days == 1 else f"{days:,} days ago"
        return f"The price list is {self.name}, dated {self.dated} ({ago})."


@cache
def price_data() -> PriceData:
    """A saved copy that is damaged, or older than the package's data, is passed over."""
    bundled, saved = _bundled(), _saved_copy()
    with suppress(OSError, InputError):
        if (dated := _day_of(saved)) >= bundled.dated:
            return _read(saved.read_bytes(), dated)
    return bundled


def update_prices(url: str = "") -> PriceData:
    """Downloads the list and saves it in the data folder. If anything fails, the present list stays."""
    from genai_prices.update_prices import DEFAULT_UPDATE_URL

    content, saved = _download(url or DEFAULT_UPDATE_URL), _saved_copy()
    _read(content, date.today())
    try:
        saved.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = saved.with_suffix(f".{os.urandom(4).hex()}")
        partial.write_bytes(content)
        partial.replace(saved)
    except OSError as error:
        raise PlaygroundError(f"The price list cannot be saved at {saved}: {error.strerror}.") from None
    price_data.cache_clear()
    return price_data()


def change_dates(entry: "ModelInfo") -> list[date]:
    """The days on which a model's price changes, earliest first."""
    constraints = [each.constraint for each in entry.prices] if isinstance(entry.prices, list) else []
    return sorted(day for each in constraints if (day := getattr(each, "start_date", None)))


def _saved_copy() -> Path:
    return data_folder() / "prices.json"


def _day_of(file: Path) -> date:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC).date()


@cache
def _bundled() -> PriceData:
    import genai_prices
    from genai_prices.data import providers

    # A price that began after the package was installed was announced ahead, and says nothing of its age.
    installed = _day_of(Path(genai_prices.__file__))
    days = (day for seller in providers for entry in seller.models for day in change_dates(entry))
    dated = max((day for day in days if day <= installed), default=installed)
    return PriceData(
        {seller.id: seller for seller in providers}, f"genai-prices {genai_prices.__version__}", dated
    )


def _download(url: str) -> bytes:
    import httpx

    content = bytearray()
    try:
        with httpx.stream("GET", url, timeout=15, follow_redirects=True) as response:
            if response.status_code != 200:
                raise _not_updated(f"The server answered with status {response.status_code}.")
            for piece in response.iter_bytes():
                content += piece
                if len(content) > MAX_LIST_BYTES:
                    raise _not_updated(f"The download is over {MAX_LIST_BYTES:,} bytes.")
    except (httpx.HTTPError, httpx.InvalidURL):
        raise _not_updated(
            "The price list could not be fetched. Check the address and the connection."
        ) from None
    return bytes(content)


def _read(content: bytes, dated: date) -> PriceData:
    # The package has no public way to read a saved list: UpdatePrices.fetch takes only an HTTP address, and
    # does not return the bytes. So its private reader is used, and requirements.txt pins its minor version.
    from genai_prices.types import _providers_from_raw
    from genai_prices.units import UnitRegistry

    try:
        raw = json.loads(content)
        if isinstance(raw, dict):
            providers = _providers_from_raw(raw["providers"], UnitRegistry(raw["units"]))
        else:
            providers = _providers_from_raw(raw)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise _not_updated("The download is not a price list that genai-prices can read.") from None
    sellers = {seller.id: seller for seller in providers}
    if missing := sorted(set(SELLERS.values()) - sellers.keys()):
        raise _not_updated(f"The download has no prices for {', '.join(missing)}.")
    return PriceData(sellers, "a download of genai-prices", dated)


def _not_updated(why: str) -> InputError:
    return InputError(f"{why} The present prices stay in use.")


_COLUMNS = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
_SNAPSHOT = re.compile(r"([-@](latest|preview|exp|\d{8}|\d{4}|\d\d-\d\d|\d\d-\d{4}|0\d\d))+$")
_NOT_CHAT = re.compile(
    r"embed|tts|audio|realtime|image|transcribe|whisper|moderation|live|instruct$|banana|omni|robotics"
    r"|computer-use|^ft:|\.ft-|^(text-)?(ada|babbage|curie|davinci)"
)


def listing(model: Model) -> "ModelInfo | None":
    """The list's entry for this very model, or for the model that it is a dated snapshot of."""
    return _listing(model, price_data()) if model.provider in SELLERS else None


def is_listed(model: Model) -> bool:
    return listing(model) is not None


@lru_cache(maxsize=1024)
def _listing(model: Model, data: PriceData) -> "ModelInfo | None":
    seller, name = data.sellers[SELLERS[model.provider]], model.name.lower().removeprefix("models/")
    if own := next((entry for entry in seller.models if entry.id.lower() == name), None):
        return own
    entry = seller.find_model(name)
    return entry if entry and _names(entry.match, name) else None


def list_window(model: Model) -> int | None:
    """The listed window, unless the provider is known to accept less input than that."""
    if (entry := listing(model)) is None or entry.context_window is None:
        return None
    return min(entry.context_window, family_of(model).input_limit or entry.context_window)


def _names(clause: Any, name: str) -> bool:
    """Stricter than the list's own match, by which `claude-opus-4-10` would be `claude-opus-4-1`."""
    if not clause.is_match(name):
        return False
    if parts := getattr(clause, "or_", None):
        return any(_names(part, name) for part in parts)
    if parts := getattr(clause, "and_", None):
        return all(_names(part, name) for part in parts)
    stem = getattr(clause, "starts_with", None) or getattr(clause, "contains", None)
    if stem is None or name.startswith("ft:"):
        return True
    stem = stem.lower()
    return name.startswith(stem) and len(_SNAPSHOT.sub("", name)) <= len(stem)


def tier_of(model: Model, tier: str) -> dict[str, str]:
    """What the list calls a tier of this model's; empty if it has no prices for it."""
    entry = listing(model)
    return next(
        (
            dict(each.when)
            for each in (entry and entry.price_variants) or ()
            if [*each.when.values()] == [tier]
        ),
        {},
    )


def list_prices(model: Model, at: datetime, tier: str = "") -> Prices | None:
    """The prices in force at a moment. Some change on a date, and DeepSeek's by the hour."""
    if (entry := listing(model)) is None:
        return None
    listed = vars(entry.get_prices(at, tier_of(model, tier)))
    columns = [listed.get(f"{kind}_mtok") for kind in _COLUMNS]
    if columns[1] is None and "embed" in entry.id:
        columns[1] = Decimal(0)
    if not any(columns) and entry.id.endswith(":free"):
        columns[:2] = Decimal(0), Decimal(0)
    if columns[0] is None or columns[1] is None:
        return None
    conditions = entry.prices if isinstance(entry.prices, list) else []
    hourly = " at this time of day" if any(hasattr(c.constraint, "start_time") for c in conditions) else ""
    steps = sorted({tier.start for column in columns for tier in getattr(column, "tiers", ())})
    return Prices(
        Rates(*(_rate(column, 0) for column in columns)),
        tuple(Tier(step, Rates(*(_rate(column, step + 1) for column in columns))) for step in steps),
        f"{price_data().name}, as listed for {at:%Y-%m-%d}{hourly}",
        _rate(fee, 0) / 1000 if (fee := listed.get("web_searches_kcount")) else None,
    )


def _rate(column: Any, input_tokens: int) -> Any:
    if column is None or isinstance(column, Decimal):
        return column
    return next((tier.price for tier in reversed(column.tiers) if input_tokens > tier.start), column.base)


def coming_change(model: Model, start: date, days: int) -> str:
    """Says how the listed price first changes in the days after `start`. Empty if it does not."""
    entry = listing(model)
    before = list_prices(model, datetime.combine(start, time(), UTC))
    for day in change_dates(entry) if entry else ():
        after = (
            list_prices(model, datetime.combine(day, time(), UTC)) if 0 < (day - start).days < days else None
        )
        if before and after and before.rates != after.rates:
            old, new = before.rates, after.rates
            return (
                f"The price of {model} changes on {day}: a million tokens go from {dollars(old.input)} to "
                f"{dollars(new.input)} in, and from {dollars(old.output)} to {dollars(new.output)} out."
            )
    return ""


def catalogue() -> tuple[str, ...]:
    """Every listed chat model that is not retired, as `PROVIDER:NAME`."""
    return _catalogue(price_data(), table.today())


@lru_cache(maxsize=1)
def _catalogue(data: PriceData, day: date) -> tuple[str, ...]:
    return tuple(
        f"{provider}:{entry.id}"
        for provider, seller in SELLERS.items()
        for entry in data.sellers[seller].models
        if not entry.deprecated
        and (provider == "openrouter" or not _NOT_CHAT.search(entry.id))
        and (provider != "gemini" or entry.id.startswith("gemini"))
        and (provider == "openrouter" or not family_of(Model(provider, entry.id)).is_retired(day))
    )
