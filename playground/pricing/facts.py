"""What we know of a model: its prices, window and prompt cache, with the user's own figures on top."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from playground.core.billing import CacheRules, Prices
from playground.core.model import Model
from playground.core.settings import Override, Settings
from playground.families import family_of
from playground.pricing.price_list import list_prices, list_window

FAVOURITES = (
    "openai:gpt-4o",
    "openai:gpt-4o-mini",
    "openai:gpt-6.2-sol",
    "openai-responses:gpt-6-luna",
    "anthropic:claude-opus-5-5",
    "anthropic:claude-sonnet-5-5",
    "anthropic:claude-haiku-5-5",
    "gemini:gemini-3.8-flash",
    "gemini:gemini-3.5-flash-lite",
    "deepseek:deepseek-v4-flash",
)


@dataclass(frozen=True, slots=True)
class ModelFacts:
    """Each None means unknown."""

    model: Model
    prices: Prices | None
    window: int | None
    cache: CacheRules | None


def facts_for(model: Model, settings: Settings | None = None, at: float | None = None) -> ModelFacts:
    """The facts now, or at the Unix time `at`."""
    override = settings.overrides.get(str(model)) if settings else None
    return _facts(model, override or Override(), int((time.time() if at is None else at) // 60))


@lru_cache(maxsize=1024)
def _facts(model: Model, override: Override, minute: int) -> ModelFacts:
    if override.rates:
        prices: Prices | None = Prices(override.rates, source="your own prices")
    else:
        prices = list_prices(model, datetime.fromtimestamp(minute * 60, UTC))
    window = override.window or list_window(model)
    return ModelFacts(model, prices, window, override.cache or family_of(model).cache)
