"""Prices, windows and prompt caches. An unknown price is None, never zero."""

from playground.pricing.facts import FAVOURITES, OWN_PRICES, ModelFacts, cache_prices, facts_for, unpriced_in
from playground.pricing.price_list import catalogue, coming_change, is_listed, price_data, update_prices
from playground.pricing.prompt_cache import CacheUse, PromptCache, Stretch, our_breakpoints, role_code

__all__ = [
    "FAVOURITES",
    "OWN_PRICES",
    "CacheUse",
    "ModelFacts",
    "PromptCache",
    "Stretch",
    "cache_prices",
    "catalogue",
    "coming_change",
    "facts_for",
    "is_listed",
    "our_breakpoints",
    "price_data",
    "role_code",
    "unpriced_in",
    "update_prices",
]
