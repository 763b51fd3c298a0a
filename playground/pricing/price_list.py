"""List prices and windows, read from genai-prices' data."""

import re
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from playground.core.billing import Prices, Rates, Tier, dollars
from playground.core.model import Model
from playground.families import family_of, retirement
from playground.pricing.price_source import SELLERS, PriceData, change_dates, price_data

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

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
    return _catalogue(price_data(), retirement.today())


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
