"""Where the price list comes from: the genai-prices package, or a newer copy that the user asked for."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from playground.core.data_folder import data_folder
from playground.core.errors import InputError, PlaygroundError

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
