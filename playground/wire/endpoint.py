"""An Endpoint: where calls go, and with which key. A key that the server echoes is kept out of its reply."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import httpx

from playground.core.errors import ProviderError
from playground.core.events import Finished, ReasoningDelta, StreamEvent, TextDelta
from playground.core.message import Message, Part, ProviderState, Text, ToolCall
from playground.core.model import PROVIDERS
from playground.wire.codec import PROTOCOLS
from playground.wire.reply import overlap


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


MASK = "[key]"
_PLACEHOLDER = re.compile(r".{0,5}|[a-z]{0,11}|[A-Z]{0,11}")
"""Local servers are given keys such as `ollama` or `EMPTY`. Masking those would only spoil the reply."""
_TELLING_START = 8
"""A reply that breaks off after this many characters of the key is masked too."""


class KeyMask:
    """Masks one key, also where it is split between deltas or spelled with JSON's escapes."""

    def __init__(self, key: str) -> None:
        self._key = "" if _PLACEHOLDER.fullmatch(key := key.strip()) else key
        self._pattern = re.compile("".join(map(_spellings, self._key)))
        self._held: dict[type[TextDelta | ReasoningDelta], str] = {ReasoningDelta: "", TextDelta: ""}

    def text(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self._key else text

    def events(self, event: StreamEvent) -> Iterator[StreamEvent]:
        """What may be passed on so far. The end of a delta is held back while it could begin the key."""
        if self._key and isinstance(event, TextDelta | ReasoningDelta):
            text = self.text(self._held[type(event)] + event.text)
            sure = len(text) - overlap(text, self._key)
            self._held[type(event)] = text[sure:]
            if sure:
                yield replace(event, text=text[:sure])
        elif self._key and isinstance(event, Finished):
            yield from self.flush()
            spelt = "".join(token.text for token in event.tokens)
            yield replace(
                event,
                message=self._message(event.message),
                response_id=self.text(event.response_id),
                tokens=event.tokens if self._to_the_end(spelt) == spelt else (),
            )
        else:
            yield event

    def flush(self) -> Iterator[StreamEvent]:
        for kind, held in self._held.items():
            if held:
                self._held[kind] = ""
                yield kind(self._to_the_end(held))

    def _to_the_end(self, text: str) -> str:
        text = self.text(text)
        started = overlap(text, self._key)
        return text[:-started] + MASK if started >= _TELLING_START else text

    def _message(self, message: Message) -> Message:
        parts = message.parts
        if any(isinstance(part, ProviderState) and self._pattern.search(part.data) for part in parts):
            # Masking would break its signature, and the rest of the state is refused without it.
            parts = tuple(part for part in parts if not isinstance(part, ProviderState))
        return replace(message, parts=tuple(map(self._part, parts)))

    def _part(self, part: Part) -> Part:
        if isinstance(part, Text):
            return replace(part, text=self._to_the_end(part.text))
        if isinstance(part, ToolCall):
            arguments = self._to_the_end(part.arguments)
            return replace(part, id=self.text(part.id), name=self.text(part.name), arguments=arguments)
        return part


def _spellings(character: str) -> str:
    escaped = "\\/" if character == "/" else json.dumps(character)[1:-1]
    plain = "|".join(map(re.escape, dict.fromkeys((escaped, character))))
    return rf"(?:{plain}|\\u(?i:{ord(character):04x}))"
