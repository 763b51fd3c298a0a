"""Access: who answers (the mock or a real server), with which key, and within which limits."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import httpx

from playground.core.errors import InputError
from playground.core.message import ToolCall
from playground.core.model import PROVIDERS, Model
from playground.core.settings import Loan, Settings
from playground.local.files import BUILT_IN, needs_download
from playground.local.process import ModelProcess, loaded
from playground.mock import MockState
from playground.pricing import ModelFacts, facts_for
from playground.wire import Endpoint


@dataclass(frozen=True, slots=True)
class LentKey:
    """An operator's key, which visitors may use for some models and never see."""

    provider: str
    key: str = field(repr=False)
    models: tuple[str, ...]
    """Names at that provider."""
    loan: Loan = field(default_factory=Loan)
    settings: Settings = field(default_factory=Settings)
    """The operator's address and prices. With their own, visitors could redirect it or dodge its caps."""
    on_use: Callable[[], None] = lambda: None
    """Runs before every use, and may refuse it. The Loan alone would miss those that are not billed."""


class Destination(NamedTuple):
    provider: str
    base_url: str

    def __str__(self) -> str:
        return (
            self.base_url
            if self.provider == "local"
            else f"{PROVIDERS[self.provider].label} at {self.base_url}"
        )


BUILT_IN_MODELS = Destination("local", "the small model")


@dataclass(frozen=True, slots=True)
class Access:
    """Lives in memory only, since it holds keys."""

    live: bool = False
    keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    """By provider."""
    base_url: str = ""
    """Replaces the address of the conversation's own provider."""
    lent: LentKey | None = None
    allowed_addresses: tuple[str, ...] | None = None
    """The only base URLs that may be called; None for any."""
    may_download: bool = True
    """Whether local models may be fetched and loaded."""
    offers_embedder: bool = False
    """An exception to `may_download`, for the one built-in embedding model."""
    local_models: Literal["any", "built in", "none"] = "any"
    """Which `local:` models may be run."""
    download: Callable[[Model], object] | None = None
    """Fetches a built-in model when it is first needed. Without it, such a call is refused."""
    mock_state: MockState = field(default_factory=MockState)
    clock: Callable[[], float] = time.time
    transport: httpx.BaseTransport | None = None
    """Stands in for the network on live calls."""
    direct: bool = False
    """For measuring a model: no turn is routed or answered from the response cache, and no MCP tool runs."""
    confirmed: ToolCall | None = None
    """A waiting call to an MCP tool that the user has just agreed to. The turn begins by running it."""
    live_at: frozenset[Destination] | None = None
    """The only servers that the user has agreed to call for real; None for any."""

    @classmethod
    def from_environment(cls, live: bool, base_url: str = "") -> "Access":
        return cls(live, environment_keys(), base_url)

    @property
    def may_embed(self) -> bool:
        return self.may_download or self.offers_embedder

    def may_call(self, server: Destination) -> bool:
        return self.live_at is None or server in self.live_at

    def borrows(self, model: Model) -> LentKey | None:
        """The lent key, if that is what a live call to `model` would use."""
        if self.live and self.lent and self.lent.provider == model.provider:
            return None if self.keys.get(model.provider) else self.lent
        return None

    def settings_for(self, model: Model, settings: Settings, own: Model) -> Settings:
        """The addresses and prices in force for a call to `model` in a conversation with `own`."""
        if lent := self.borrows(model):
            return replace(settings, addresses=lent.settings.addresses, overrides=lent.settings.overrides)
        if self.base_url and model.provider == own.provider:
            return replace(settings, addresses={**settings.addresses, model.provider: self.base_url})
        return settings

    def target(self, model: Model, settings: Settings, own: Model | None = None) -> "Target":
        settings = self.settings_for(model, settings, own or model)
        chosen = "" if model.is_local else settings.addresses.get(model.provider)
        address = chosen or PROVIDERS[model.provider].base_url
        return Target(facts_for(model, settings), address.strip().rstrip("/"), settings.timeout_seconds)

    def endpoint(self, target: "Target") -> Endpoint:
        """Where a live call goes, with its key; or a refusal that says what is missing."""
        model, provider = target.model, PROVIDERS[target.model.provider]
        if self.live and not self.may_call(target.server):
            raise InputError(
                f"This would call {model.name}, and real calls to {target.server} are not switched on. "
                "Allow them under the model button, or choose another model."
            )
        if model.is_local:
            server = self.process(model).server
            return Endpoint(provider.name, server.address, server.key, target.timeout)
        key = self.keys.get(provider.name, "")
        if lent := self.borrows(model):
            if model.name not in lent.models:
                raise InputError(
                    f"This server's key is only for {', '.join(lent.models)}. "
                    "Choose one of those, or enter a key of your own."
                )
            lent.on_use()
            key = lent.key
        else:
            self.check_address(target.base_url)
        if not key and provider.needs_key and target.base_url == provider.base_url:
            # A shared server does not read its visitors' keys from its own environment.
            variable = f" or set {provider.key_variable}" if self.allowed_addresses is None else ""
            raise InputError(
                f"{provider.label} needs a key. Enter one under Model or Settings{variable}, or use the mock."
            )
        return Endpoint(provider.name, target.base_url, key, target.timeout, self.transport)

    def process(self, model: Model) -> ModelProcess:
        """That of a local model, started if need be; or a refusal."""
        if self.local_models == "none":
            raise InputError("This shared server runs no model of its own. Use the mock or a provider.")
        if self.local_models == "built in" and model.name not in BUILT_IN:
            raise InputError("A shared server opens no model files. Choose local:smol or local:smol-base.")
        if self.download and needs_download(model):
            self.download(model)
        return loaded(model)

    def check_address(self, base_url: str) -> None:
        if self.allowed_addresses is not None and base_url.strip().rstrip("/") not in self.allowed_addresses:
            raise InputError(
                "This shared server calls only the addresses that its operator has listed: "
                f"{', '.join(self.allowed_addresses) or 'none'}. Use one of them, or the mock."
            )


@dataclass(frozen=True, slots=True)
class Target:
    """A model, what is known of it, and where it is served."""

    facts: ModelFacts
    base_url: str
    timeout: float

    @property
    def model(self) -> Model:
        return self.facts.model

    @property
    def server(self) -> Destination:
        if self.model.is_local:  # Agreeing to one file is not agreeing to another that an import names.
            return BUILT_IN_MODELS if self.model.name in BUILT_IN else Destination("local", self.model.name)
        return Destination(self.model.provider, self.base_url)


def environment_keys() -> dict[str, str]:
    found = {name: os.environ.get(provider.key_variable, "").strip() for name, provider in PROVIDERS.items()}
    return {name: key for name, key in found.items() if key}
