"""A Capture: one call as it passed through the proxy, and what is kept of it, without its keys."""

import re
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

import httpx

from playground import wire
from playground.core.events import Finished
from playground.core.model import ProtocolName
from playground.text.loose_json import Json

MAX_BODY_BYTES = 64_000_000
"""Of a request or a reply, once unpacked. A larger one is passed on, but not recorded."""
TOO_LARGE = f"it is over the limit of {MAX_BODY_BYTES // 1_000_000} MB"
_CARRIES_A_KEY = re.compile(r"authorization|key$|token$|secret$", re.IGNORECASE)
# A request can hold the key to another service, such as an MCP server that the provider is to call.
_KEY_IN_BODY = re.compile(r'"(?:[aA]uthorization(?:_token)?|api_key)"\s*:\s*"([^"\\]{1,4000})"')


class Unrecordable(Exception):
    """Its text completes "A call was not recorded: "."""


@dataclass(slots=True)
class Body:
    headers: httpx.Headers = field(default_factory=httpx.Headers)
    chunks: list[bytes] = field(default_factory=list)
    size: int = 0

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        if self.size <= MAX_BODY_BYTES:
            self.chunks.append(chunk)

    def text(self, errors: str = "replace") -> str:
        if self.size > MAX_BODY_BYTES:
            raise Unrecordable(TOO_LARGE)
        body = bytearray()
        try:
            for chunk in httpx.Response(200, headers=self.headers, content=iter(self.chunks)).iter_bytes():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise Unrecordable(TOO_LARGE)
        except httpx.DecodingError:
            if not body:  # What came before a break is worth keeping.
                raise Unrecordable("its compressed body cannot be unpacked") from None
        return body.decode(errors=errors)


@dataclass(slots=True)
class Capture:
    protocol: ProtocolName
    path: str
    query: str = field(repr=False)
    live: bool
    provider: str
    """Empty unless the call went to an address that we know."""
    request: Body = field(repr=False)
    reply: Body = field(default_factory=Body, repr=False)
    status: int | None = None
    broken: str = ""
    """Why the exchange did not run to its end."""
    at: float = field(default_factory=time.time)
    seconds: float = 0
    policy: str = ""
    asked: str = field(default="", repr=False)
    """The program's own body, if a policy or cache markers changed it on its way."""

    def record(self) -> Json:
        """With both bodies as text, exactly as they were sent but for any key. No header is kept."""
        request, asked, response = self.request.text(), self.asked, self.reply.text()
        # SDKs hang up as soon as they have read the last event, and that is no failure.
        failed = self.broken and wire.decode_reply(self.protocol, response).error
        for mask in map(wire.KeyMask, self._keys(asked or request)):
            asked = mask.text(asked)
            request, response = mask.text(request), self._masked(mask.text(response), mask)
        return (
            {
                "timestamp": self.at,
                "seconds": round(self.seconds, 4),
                "protocol": self.protocol,
                "path": self.path,
                "status": self.status,
                "live": self.live,
                "provider": self.provider,
                "request": request,
                "response": response,
            }
            | ({"error": self.broken} if failed else {})
            | ({"policy": self.policy} if self.policy else {})
            | ({"asked": asked or request} if asked or self.policy else {})
        )

    def _keys(self, request: str) -> list[str]:
        named = (*self.request.headers.multi_items(), *parse_qsl(self.query))
        values = [value for name, value in named if _CARRIES_A_KEY.search(name)]
        keys = {value.rpartition(" ")[2] for value in values + _KEY_IN_BODY.findall(request)}
        return sorted(keys, key=len, reverse=True)

    def _masked(self, response: str, mask: wire.KeyMask) -> str:
        """A key that is split between events cannot be cut out of them, so that reply is written afresh."""
        reply = wire.decode_reply(self.protocol, response)
        *_, last = mask.events(Finished(reply.message, None))
        assert isinstance(last, Finished)
        if last.message == reply.message and mask.text(reply.reasoning) == reply.reasoning:
            return response
        said, stop = last.message, reply.stop_reason or "end"
        [whole] = wire.reply_stream(
            self.protocol, reply.model, [said.text], said.tool_calls, reply.usage, stop, reply.id, False
        )
        return whole.decode()
