"""Each provider's prompt-cache rules, as data. The first pattern that matches a model's name wins."""

import re

from playground.core.billing import CacheRules
from playground.core.model import Model

MINUTE, HOUR = 60, 3600


def _claude(minimum: int) -> CacheRules:
    return CacheRules(minimum, lifetime=5 * MINUTE, opt_in=True, bills_writes=True)


RULES: dict[str, tuple[tuple[str, CacheRules | None], ...]] = {
    "openai": (
        (r"gpt-5[.-][6-9]\b|gpt-[6-9]", CacheRules(1024, lifetime=30 * MINUTE, bills_writes=True)),
        (r"gpt-3|gpt-4(-|$)|gpt-4o-2024-05-13|chatgpt-4o|gpt-oss", None),
        # These last from five minutes to a day. Assuming the least never promises a saving that fails.
        (r"", CacheRules(1024, block=128, lifetime=5 * MINUTE)),
    ),
    "anthropic": (
        (r"claude-(2|v1)", None),
        (r"fable|mythos|opus-5|-5[.-]5\b", _claude(512)),
        (r"haiku-4[.-]5|opus-4[.-][56]\b", _claude(4096)),
        (r"opus-4[.-]7|3.*haiku", _claude(2048)),
        (r"", _claude(1024)),
    ),
    "google": (
        (r"gemini-2\.5", CacheRules(2048, lifetime=5 * MINUTE)),
        (r"gemini-([3-9]|.*latest$)", CacheRules(4096, lifetime=5 * MINUTE)),
    ),
    "deepseek": ((r"", CacheRules(128, block=128, lifetime=HOUR)),),
}

MAKERS = {
    "openai": "openai",
    "openai-responses": "openai",
    "anthropic": "anthropic",
    "gemini": "google",
    "deepseek": "deepseek",
}


def cache_rules(model: Model) -> CacheRules | None:
    """None where the model has no prompt cache, or we do not know its rules."""
    maker, name = MAKERS.get(model.provider, ""), model.name.lower()
    if model.provider == "openrouter":
        maker, _, name = name.partition("/")
    return next((rules for pattern, rules in RULES.get(maker, ()) if re.search(pattern, name)), None)
