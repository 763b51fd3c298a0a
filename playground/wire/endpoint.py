"""An Endpoint: where calls go, and with which key."""

from dataclasses import dataclass, field

import httpx

from playground.core.errors import ProviderError
from playground.core.model import PROVIDERS
from playground.wire.codec import PROTOCOLS


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: str
    base_url: str
    """Up to and including the version segment; empty for the provider's own."""
    key: str = field(default="", repr=False)
    timeout: float = 600
    """Seconds that the server may go without sending any of the reply. Keep-alives do not count."""
    transport: httpx.BaseTransport | None = None
    """Answers in place of the network, as the mock does."""

    @property
    def address(self) -> str:
        return (self.base_url.strip() or PROVIDERS[self.provider].base_url).rstrip("/")

    @property
    def is_providers_own(self) -> bool:
        return self.address == PROVIDERS[self.provider].base_url

    def url(self, path: str) -> httpx.URL:
        """Raises ProviderError for a base URL that cannot be used. It is not quoted: it may hold a secret."""
        try:
            base = httpx.URL(self.address)
            usable = base.scheme in ("http", "https") and base.host and 0 <= (base.port or 0) < 65536
            if usable and not any(mark in self.address for mark in "?# ") and not base.userinfo:
                return httpx.URL(self.address + path)
        except (httpx.InvalidURL, ValueError):
            pass
        raise ProviderError(
            "The base URL cannot be used. Write it like http://127.0.0.1:8080/v1: with http:// or https://, "
            "and with no spaces, password or query.",
            "network",
        )

    def headers(self, body: bytes = b"") -> dict[str, str]:
        """Raises ProviderError for a key that is needed and missing, or that no header can hold."""
        provider, key = PROVIDERS[self.provider], self.key.strip()
        protocol = PROTOCOLS[provider.protocol]
        usual = dict(protocol.headers) | protocol.headers_for(body)
        if not key:
            if provider.needs_key and self.is_providers_own and self.transport is None:
                raise ProviderError(
                    f"{provider.label} needs an API key. Enter one, or set {provider.key_variable}.", "key"
                )
            return usual
        if not all("!" <= character <= "~" for character in key):
            raise ProviderError(
                "The API key holds a space, a line break or a character outside ASCII, which no key has. "
                f"Copy it again, and enter it or set {provider.key_variable}.",
                "key",
            )
        name, before = protocol.key_header
        return {name: before + key, **usual}
