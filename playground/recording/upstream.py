"""Who answers the proxy: the network, or the mock as whichever model each request names."""

import json
import re
from contextlib import suppress
from urllib.parse import unquote

import anyio
import httpx

from playground import wire
from playground.core.errors import InputError
from playground.core.model import PROVIDERS, Model
from playground.core.setup import MockSetup
from playground.mock import MockServer, MockState
from playground.pricing import facts_for
from playground.transcripts.own_model import own_model

_MODEL_IN_PATH = re.compile(r"/models/([^:]+):")


def client_for(live: bool) -> httpx.AsyncClient:
    """It has no limit on connections, since the program that calls has its own."""
    if not live:
        return httpx.AsyncClient(transport=_Mock())
    limits = httpx.Limits(max_connections=None)
    try:
        direct = httpx.AsyncHTTPTransport(limits=limits)
        local = {f"all://{host}": direct for host in ("127.0.0.1", "localhost", "[::1]")}
        return httpx.AsyncClient(limits=limits, mounts=local)
    except (ImportError, OSError, ValueError, httpx.InvalidURL):
        raise InputError(wire.BAD_NETWORK_SETTINGS) from None


class _Mock(httpx.AsyncBaseTransport):
    def __init__(self) -> None:
        self._state = MockState()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        await request.aread()
        return await anyio.to_thread.run_sync(self._answer, request)

    def _answer(self, request: httpx.Request) -> httpx.Response:
        body = httpx.Response(200, headers=request.headers, content=request.content).content  # Unpacked.
        facts = facts_for(_model_of(request.url, body))
        setup = MockSetup(words_per_second=0)
        server = MockServer(
            facts.model, window=facts.window, cache=facts.cache, state=self._state, setup=setup
        )
        answer = server.handle_request(httpx.Request(request.method, request.url, content=body))
        return httpx.Response(
            answer.status_code, headers=answer.headers, stream=httpx.ByteStream(answer.read())
        )


def _model_of(url: httpx.URL, body: bytes) -> Model:
    """The mock's routes keep each provider's own address, so that says whose SDK is calling."""
    provider = next(each for each in PROVIDERS.values() if httpx.URL(each.base_url).host == url.host)
    name = unquote(found[1]) if (found := _MODEL_IN_PATH.search(url.path)) else ""
    with suppress(ValueError, LookupError, TypeError, RecursionError):  # The mock names what is wrong.
        name = name or str(json.loads(body)["model"])
    return own_model(name, wire.protocol_at(url.path) or provider.protocol) or Model(
        provider.name, name or "mock"
    )
