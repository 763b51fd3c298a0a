"""Settings: the choices that hold for a whole workspace, and its data folder. No key is among them."""

import os
import re
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from playground.core.billing import CacheRules, Rates
from playground.core.errors import InputError
from playground.core.model import PROVIDERS
from playground.core.ranges import MOST_TOKENS, Range


@dataclass(frozen=True, slots=True)
class Override:
    """A user's own facts about a model. Each None leaves ours in force."""

    rates: Rates | None = None
    window: Annotated[int | None, Range(1, MOST_TOKENS)] = None
    cache: CacheRules | None = None


@dataclass(frozen=True, slots=True)
class Caps:
    """Dollars of live spend. A day is a UTC day."""

    per_conversation: Decimal | None = None
    per_day: Decimal | None = None
    alert_per_day: Decimal | None = None


@dataclass(frozen=True, slots=True)
class Routing:
    """Sends short, simple turns to a cheaper model."""

    model: str
    max_words: int = 20


@dataclass(frozen=True, slots=True)
class Settings:
    addresses: dict[str, str] = field(default_factory=dict)
    """Base URLs that replace the usual ones, by provider."""
    overrides: dict[str, Override] = field(default_factory=dict)
    """By `PROVIDER:NAME`."""
    caps: Caps = field(default_factory=Caps)
    response_cache: bool = False
    routing: Routing | None = None
    embedding_model: str = ""
    """`PROVIDER:NAME` at a compatible embeddings endpoint; empty for local MiniLM."""
    timeout_seconds: Annotated[float, Range(0.001, 86_400)] = 600

    def with_address(self, provider: str, address: str) -> "Settings":
        """Sets a provider's base URL. An empty one, or its usual one, clears it."""
        address = address.strip().rstrip("/")
        if re.search(r"[@?#\s]", address) or not re.match(r"$|https?://[^/]", address, re.IGNORECASE):
            # It is not quoted, since it may hold a key.
            raise InputError(
                "A base URL looks like http://127.0.0.1:8080/v1, with no password or query: "
                "addresses are stored and shown, so a key goes in its own field."
            )
        others = {name: url for name, url in self.addresses.items() if name != provider}
        is_usual = address in ("", PROVIDERS[provider].base_url)
        return replace(self, addresses=others if is_usual else {**others, provider: address})


@dataclass(frozen=True, slots=True)
class Loan:
    """The limits on a key that a shared server's operator lends to visitors."""

    per_visitor: Decimal | None = None
    overall: Decimal | None = None
    calls_per_minute: int | None = None


def data_folder() -> Path:
    """PLAYGROUND_HOME, or else the system's usual place for a user's data."""
    if home := os.environ.get("PLAYGROUND_HOME", "").strip():
        return Path(home).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("context-playground", appauthor=False)
