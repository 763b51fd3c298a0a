"""List prices and windows, read from the data that the genai-prices package ships."""

import re
from datetime import datetime
from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from playground.core.billing import Prices, Rates, Tier
from playground.core.model import Model
from playground.families import family_of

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

_COLUMNS = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
_SNAPSHOT = re.compile(r"([-@](latest|preview|exp|\d{8}|\d{4}|\d\d-\d\d|\d\d-\d{4}|0\d\d))+$")
_NOT_CHAT = re.compile(
    r"embed|tts|audio|realtime|image|transcribe|whisper|moderation|live|instruct$|banana|omni|robotics"
    r"|computer-use|^ft:|\.ft-|^(text-)?(ada|babbage|curie|davinci)"
)


@cache
def _sellers() -> dict[str, "Provider"]:
    from genai_prices.data_snapshot import get_snapshot

    return {seller.id: seller for seller in get_snapshot().providers}


@cache
def _version() -> str:
    import genai_prices

    return genai_prices.__version__


@lru_cache(maxsize=1024)
def listing(model: Model) -> "ModelInfo | None":
    """The list's entry for this very model, or for the model that it is a dated snapshot of."""
    if model.provider not in SELLERS:
        return None
    seller, name = _sellers()[SELLERS[model.provider]], model.name.lower().removeprefix("models/")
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


def list_prices(model: Model, at: datetime) -> Prices | None:
    """The prices in force at a moment. Some change on a date, and DeepSeek's by the hour."""
    if (entry := listing(model)) is None:
        return None
    listed = vars(entry.get_prices(at))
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
        f"genai-prices {_version()}, as listed for {at:%Y-%m-%d}{hourly}",
    )


def _rate(column: Any, input_tokens: int) -> Any:
    if column is None or isinstance(column, Decimal):
        return column
    return next((tier.price for tier in reversed(column.tiers) if input_tokens > tier.start), column.base)


@cache
def catalogue() -> tuple[str, ...]:
    """Every listed chat model, as `PROVIDER:NAME`."""
    return tuple(
        f"{provider}:{entry.id}"
        for provider, seller in SELLERS.items()
        for entry in _sellers()[seller].models
        if not entry.deprecated
        and (provider == "openrouter" or not _NOT_CHAT.search(entry.id))
        and (provider != "gemini" or entry.id.startswith("gemini"))
    )
