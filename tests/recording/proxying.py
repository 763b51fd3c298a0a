"""The proxy in this process, in front of the mock or of a server that the test started."""

import json
from contextlib import closing, contextmanager
from dataclasses import dataclass

import httpx

from playground.api.rewriting import Rewriter
from playground.memory import parse_policy
from playground.recording.proxy import Proxy, listen, serving, url_of
from playground.recording.recorder import Recorder
from playground.recording.routes import client_for, mock_routes, routes_for, variables_for
from playground.transcripts.logs.packing import Unpacker

KEY = "own-7Hq2xVb9LmT4cZr8"
HELLO = {"model": "gpt-4o", "messages": [{"role": "user", "content": "Hello"}]}


@dataclass
class Running:
    url: str
    variables: dict[str, str]
    recorder: Recorder
    problems: list[str]
    client: httpx.Client

    @property
    def lines(self):
        """Complete once the proxy has stopped."""
        path = self.recorder.own
        return lines_in(path) if path.exists() else []


def lines_in(path):
    """A recording's calls, each with both its bodies as text."""
    unpack, lines = Unpacker(), map(json.loads, path.read_bytes().splitlines())
    return [unpack(line) for line in lines if "unrecorded" not in line]


def rewriter(tell, policy=None, cache=False):
    return Rewriter(policy and parse_policy(policy), cache, None, tell)


@contextmanager
def proxy_to(base_url="", save=None, environment=None, **rewriting):
    live, problems = bool(base_url or environment), []
    with listen() as listener:
        url = url_of(listener)
        routes = routes_for(base_url, environment or {}, url) if live else mock_routes()
        assert not live or all("//127.0.0.1:" in route.address for route in routes.values())
        headers = {"Authorization": f"Bearer {KEY}"}
        with (
            closing(Recorder(problems.append, save)) as recorder,
            serving(
                Proxy(
                    routes,
                    client_for(live),
                    recorder,
                    live,
                    rewriter(problems.append, **rewriting) if rewriting else None,
                ),
                listener,
            ),
            httpx.Client(base_url=url, headers=headers, trust_env=False, verify=False, timeout=30) as client,
        ):
            yield Running(url, variables_for(url, {}, live), recorder, problems, client)
