"""Which server a request goes to. The first segment of its path chooses, and nothing is ever guessed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from playground.core.errors import InputError, PlaygroundError
from playground.core.model import PROVIDERS
from playground.core.settings import Settings
from playground.wire import Endpoint

VARIABLES = {
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "anthropic": ("ANTHROPIC_BASE_URL",),
    "gemini": ("GOOGLE_GEMINI_BASE_URL",),
}
"""What each provider's SDK reads. LangChain and LlamaIndex read the second of OpenAI's."""
PLACEHOLDER_KEY = "mock"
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
        given = {"--base-url": base_url} | {name: environment.get(name, "").strip() for name in names}
        source = next((name for name, url in given.items() if url and not _is_at(url, own_url)), "")
        if not source:
            _check_dotenv(names)
        endpoint = Endpoint(provider, given.get(source, ""))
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
        name: f"{own_url}/{provider}" + (_version_of(provider) if provider == "openai" else "")
        for provider, names in VARIABLES.items()
        for name in names
    }
    if not live:  # An SDK will not start without a key, though the mock reads none.
        keys = (PROVIDERS[provider].key_variable for provider in VARIABLES)
        variables |= {name: PLACEHOLDER_KEY for name in keys if not environment.get(name)}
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


def _check_dotenv(names: tuple[str, ...]) -> None:
    """Our variable would win over the file's, and send another server's key to the usual provider."""
    try:
        settings = Path(".env").read_bytes()
    except OSError:
        return
    for name in names:
        if re.search(rb"(?m)^[ \t]*(?:export +)?%b *= *\S" % name.encode(), settings):
            raise InputError(
                f".env sets {name}, which the proxy has to replace. Pass that address as --base-url, "
                "or export the variable, so that your key goes to the right server."
            )
