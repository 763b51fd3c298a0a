"""What we know of a model: its prices, window and prompt cache, with the user's own figures on top."""

import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache

from playground.core.billing import CacheRules, Prices, Rates, Usage
from playground.core.errors import Notice
from playground.core.model import LOCAL_WINDOW, Model
from playground.core.settings import Override, Settings
from playground.families import family_of
from playground.pricing.price_list import SELLERS, PriceData, list_prices, list_window, price_data, tier_of

OWN_PRICES = "your own prices"
_FREE = Prices(Rates(Decimal(0), Decimal(0)), source="it runs on this computer")
FAVOURITES = (
    "openai:gpt-6-luna",
    "openai-responses:gpt-6.1-terra",
    "openai-responses:gpt-6.2-sol",
    "anthropic:claude-opus-5-6",
    "anthropic:claude-sonnet-5-6",
    "anthropic:claude-haiku-5-5",
    "gemini:gemini-4-hydrogen",
    "gemini:gemini-3.8-flash",
    "gemini:gemini-3.5-flash-lite",
    "deepseek:deepseek-flash",
)


@dataclass(frozen=True, slots=True)
class ModelFacts:
    """Each None means unknown."""

    model: Model
    prices: Prices | None
    window: int | None
    cache: CacheRules | None


def facts_for(
    model: Model, settings: Settings | None = None, at: float | None = None, tier: str = ""
) -> ModelFacts:
    """The facts now, or at the Unix time `at`."""
    override = settings.overrides.get(str(model)) if settings else None
    minute = int((time.time() if at is None else at) // 60)
    return _facts(
        model, override or Override(), minute, tier, price_data() if model.provider in SELLERS else None
    )


@lru_cache(maxsize=1024)
def _facts(model: Model, override: Override, minute: int, tier: str, data: PriceData | None) -> ModelFacts:
    """`data` is only part of the key."""
    if model.is_local:
        return ModelFacts(model, _FREE, LOCAL_WINDOW, None)
    if override.rates:
        prices: Prices | None = Prices(override.rates, source=OWN_PRICES)
    else:
        prices = list_prices(model, datetime.fromtimestamp(minute * 60, UTC), tier)
    window = override.window or list_window(model)
    cache, own = family_of(model).cache, override.cache
    if cache and own:
        own = replace(own, lookback=cache.lookback, longer_hours=cache.longer_hours)
    return ModelFacts(model, prices, window, own or cache)


def unpriced_in(usage: Usage, facts: ModelFacts) -> list[Notice]:
    """Names what a call was billed for that `facts` has no price for."""
    if not (usage.charges and facts.prices):
        return []
    charges, names = usage.charges, list(usage.charges.unpriced)
    if charges.searches and facts.prices.per_search is None:
        names.append("web searches")
    if charges.tier and not tier_of(facts.model, charges.tier):
        names.append(f"the {charges.tier} tier")
    return [Notice(f"We have no price for {name}, so the cost leaves it out.", "uncounted") for name in names]


def cache_prices(model: Model) -> tuple[float, float]:
    """See `AssemblyInputs`. They are the listed ones, so that the app and a program decide alike."""
    facts = facts_for(model)
    if not (facts.prices and (rates := facts.prices.rates).input):
        return 0.1, 1.25
    read, write = (rates.cached, rates.cache_write) if facts.cache else (None, None)
    return float((read or rates.input) / rates.input), float((write or rates.input) / rates.input)
