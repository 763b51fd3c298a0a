"""Prices, windows and prompt caches. An unknown price is None, never zero."""

from playground.pricing.facts import FAVOURITES, ModelFacts, facts_for
from playground.pricing.price_list import catalogue
from playground.pricing.prompt_cache import CacheUse, PromptCache, Run

__all__ = ["FAVOURITES", "CacheUse", "ModelFacts", "PromptCache", "Run", "catalogue", "facts_for"]
