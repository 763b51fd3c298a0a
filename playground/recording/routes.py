"""Who answers a request: the server that the first segment of its path names, or the mock."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import anyio
import httpx

from playground import wire
from playground.core.errors import InputError, PlaygroundError
from playground.core.model import PROVIDERS, Model
from playground.core.settings import Settings
from playground.core.setup import MockSetup
from playground.mock import MockServer, MockState
from playground.pricing import facts_for
from playground.transcripts.file_setup import own_model
from playground.wire import Endpoint

VARIABLES = {
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"),
    "gemini": ("GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"),
}
"""Each provider's SDK reads the first. LiteLLM, LangChain and LlamaIndex read the others."""
_WITH_VERSION = ("OPENAI_BASE_URL", "OPENAI_API_BASE", "GEMINI_API_BASE")
"""Whoever reads one of the others adds the version segment."""
PLACEHOLDER_KEY = "mock"
_MODEL_PROVIDERS = """OPENAI ANTHROPIC CLAUDE CODEX GEMINI GOOGLE_API GOOGLE_GENERATIVE_AI AZURE_API AZURE_AI
    BEDROCK CEREBRAS COHERE DASHSCOPE DEEPSEEK FIREWORKS GROQ LITELLM MISTRAL MOONSHOT OLLAMA OPENROUTER
    PERPLEXITY PERPLEXITYAI TOGETHER TOGETHERAI XAI""".split()  # noqa: SIM905
_A_KEY = re.compile(r"\w*(?:KEY|TOKEN|SECRET|BEDROCK)(?:_?\d+)?", re.IGNORECASE | re.ASCII)
_VERSION = re.compile(r"/v\d+[a-z]*\d*$")


@dataclass(frozen=True, slots=True)
class Route:
    provider: str
    """Whose SDK calls it. The server at `address` may be another's."""
    address: str
    """A base URL."""

    def url(self, path: str) -> str:
        """The address stands for the usual version segment. Any other path begins at the server's root."""
        version, root = _version_of(self.provider), _VERSION.sub("", self.address)
        if self.provider != "openai" and path.startswith(("/messages", "/models")):
            path = version + path  # Vercel's AI SDK takes the version to be part of the base URL.
        # Only OpenAI's SDK takes a base URL to be whole. The others add the version to one that has none.
        is_whole = self.provider == "openai" or root != self.address
        if is_whole and path.startswith(f"{version}/"):
            return self.address + path.removeprefix(version)
        return root + path


def routes_for(base_url: str, environment: Mapping[str, str], own_url: str) -> dict[str, Route]:
    """Where live calls go: to `base_url`, or else where the program would have sent them without us."""
    if _is_at(base_url, own_url):
        raise InputError("--base-url is the proxy's own address. Give the provider's, or another --port.")
    routes = {}
    for provider, names in VARIABLES.items():
        source, address = ("--base-url", base_url) if base_url else _usual(names, environment, own_url)
        endpoint = Endpoint(provider, address)
        try:
            Settings().with_address(provider, endpoint.address)
            endpoint.url("/")
        except PlaygroundError as error:
            raise InputError(f"{source}: {error}") from None
        routes[provider] = Route(provider, endpoint.address)
    return routes


def mock_routes() -> dict[str, Route]:
    return {provider: Route(provider, PROVIDERS[provider].base_url) for provider in VARIABLES}


def variables_for(own_url: str, environment: Mapping[str, str], live: bool) -> dict[str, str]:
    """What a program's environment needs for its calls to come to the proxy."""
    variables = {
        name: f"{own_url}/{provider}" + (_version_of(provider) if name in _WITH_VERSION else "")
        for provider, names in VARIABLES.items()
        for name in names
    }
    if not {"ENABLE_TOOL_SEARCH", "ANTHROPIC_BASE_URL"} & environment.keys():
        # Under any base URL, Claude Code would otherwise send every tool, which it does not do without us.
        variables["ENABLE_TOOL_SEARCH"] = "true"
    if not live:  # The mock reads no key, and a call that goes round the proxy must not be billed.
        variables |= dict.fromkeys(_model_keys(environment), PLACEHOLDER_KEY)
    if any(name.lower() in ("http_proxy", "all_proxy") for name in environment):
        # Otherwise the key would travel to that proxy, unencrypted.
        exempt = environment.get("no_proxy") or environment.get("NO_PROXY") or ""
        exempt = exempt if exempt == "*" else f"{exempt},127.0.0.1".lstrip(",")
        variables |= {"NO_PROXY": exempt, "no_proxy": exempt}
    return variables


def _version_of(provider: str) -> str:
    return "/" + PROVIDERS[provider].base_url.rpartition("/")[2]


def _is_at(url: str, own_url: str) -> bool:
    return f"{url}/".replace("//localhost:", "//127.0.0.1:").startswith(f"{own_url}/")


def _usual(names: tuple[str, ...], environment: Mapping[str, str], own_url: str) -> tuple[str, str]:
    """The variable that says where one provider's calls go, and its address. Both are empty if none does."""
    # LiteLLM also takes Anthropic's whole endpoint.
    urls = {
        name: environment.get(name, "").strip().rstrip("/").removesuffix("/v1/messages") for name in names
    }
    given = {name: url for name, url in urls.items() if url and not _is_at(url, own_url)}
    if len({_VERSION.sub("", url) for url in given.values()}) > 1:
        *others, last = given
        raise InputError(
            f"{', '.join(others)} and {last} name different servers. Unset those that your program does "
            "not read, or pass --base-url, so that your key goes to the right server."
        )
    # Our variable would win over the file's, and send another server's key to the usual provider.
    if not given and (name := next((name for name in _dotenv_names() if name in names), "")):
        raise InputError(
            f".env sets {name}, which the proxy has to replace. Pass that address as --base-url, "
            "or export the variable, so that your key goes to the right server."
        )
    return next(iter(given.items()), ("", ""))


def _model_keys(environment: Mapping[str, str]) -> list[str]:
    """The variables that hold a model provider's key. Keys to other services are the program's own affair."""
    keys = [name for name in (*environment, *_dotenv_names()) if _A_KEY.fullmatch(name)]
    named = [name for name in keys if any(f"_{each}_" in f"_{name.upper()}_" for each in _MODEL_PROVIDERS)]
    values = {environment.get(name) for name in named} - {None, ""}
    copies = [name for name in keys if environment.get(name) in values]
    needed = [PROVIDERS[provider].key_variable for provider in VARIABLES]  # No SDK starts without one.
    return [*needed, *named, *copies]


def _dotenv_names() -> list[str]:
    try:
        settings = Path(".env").read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return []
    return re.findall(r"(?m)^[ \t]*(?:export +)?(\w+) *= *\S", settings)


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
