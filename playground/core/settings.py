"""Settings: the choices that hold for a whole workspace. Keys are never among them."""

from dataclasses import dataclass, field
from decimal import Decimal

from playground.core.billing import CacheRules, Rates


@dataclass(frozen=True, slots=True)
class Override:
    """A user's own facts about a model. Each None leaves ours in force."""

    rates: Rates | None = None
    window: int | None = None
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
    timeout_seconds: float = 120


@dataclass(frozen=True, slots=True)
class Loan:
    """The limits on a key that a shared server's operator lends to visitors."""

    per_visitor: Decimal | None = None
    overall: Decimal | None = None
    calls_per_minute: int | None = None
