"""The servers that each workspace has connected."""

import atexit
import threading

from playground.core.errors import InputError
from playground.core.request import Tool
from playground.core.setup import Setup
from playground.tools.mcp.launch import Launch
from playground.tools.mcp.server import Server

MAX_SERVERS, MAX_IN_ALL = 8, 200

_servers: dict[Server, str] = {}
"""Each with its workspace."""
_lock = threading.Lock()


def connect(workspace: str, launch: Launch, allowed_addresses: tuple[str, ...] | None) -> Server:
    """Starts to connect. `allowed_addresses` is a shared server's list, and None anywhere else."""
    if allowed_addresses is not None and launch.url.rstrip("/") not in allowed_addresses:
        raise InputError(
            "This shared server starts no program, and calls only the addresses that its operator has "
            "listed. Paste the server's tool list instead, to see what it costs."
        )
    with _lock:
        for server in [each for each in _servers if each.problem]:
            if _servers[server] == workspace or len(_servers) >= MAX_IN_ALL:
                del _servers[server]
        mine = [each for each, owner in _servers.items() if owner == workspace]
        if same := next((each for each in mine if each.launch == launch), None):
            return same
        if len(mine) >= MAX_SERVERS or len(_servers) >= MAX_IN_ALL:
            raise InputError("Too many MCP servers are connected. Disconnect one first.")
        _servers[server := Server(launch)] = workspace
    server.start()
    return server


def servers_of(workspace: str) -> list[Server]:
    """Those that failed are kept until they are dismissed, so that the page can say why."""
    with _lock:
        return [each for each, owner in _servers.items() if owner == workspace]


def server_for(workspace: str, setup: Setup, name: str) -> tuple[Server, Tool] | None:
    """By the whole definition, so that an imported tool cannot borrow a server's under another meaning."""
    typed = (each.tool for each in setup.tools.custom if each.enabled and each.result is None)
    tool = next((each for each in typed if each.name == name), None)
    ready = (each for each in servers_of(workspace) if each.is_ready)
    return next(((server, tool) for server in ready if tool and tool in server.tools), None)


def disconnect(*servers: Server) -> None:
    for server in servers:
        server.stop()
        with _lock:
            _servers.pop(server, None)


@atexit.register
def _leave_no_process() -> None:
    disconnect(*(servers := list(_servers)))
    for server in servers:
        server.ended.wait(3)
