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
        stopped = None
        for old, owner in list(_servers.items()):
            if owner == workspace and old.launch == launch:
                if not old.problem:
                    return old
                stopped = old
                del _servers[old]
            elif old.problem and ((owner == workspace and not old.tools) or len(_servers) >= MAX_IN_ALL):
                del _servers[old]
        if list(_servers.values()).count(workspace) >= MAX_SERVERS or len(_servers) >= MAX_IN_ALL:
            raise InputError("Too many MCP servers are connected. Disconnect or dismiss one first.")
        _servers[server := Server(launch)] = workspace
        if stopped:  # A call that waited for it now waits for this one.
            server.name, server.tools = stopped.name, stopped.tools
    server.start()
    return server


def servers_of(workspace: str) -> list[Server]:
    """Those that failed are kept until they are dismissed, so that the page can say why."""
    with _lock:
        return [each for each, owner in _servers.items() if owner == workspace]


def server_for(workspace: str, setup: Setup, name: str) -> tuple[Server, Tool] | None:
    """A ready server that has the tool, or else one that had it until it stopped.

    By the whole definition, so that an imported tool cannot borrow a server's under another meaning.
    """
    typed = (each.tool for each in setup.tools.custom if each.enabled and each.result is None)
    tool = next((each for each in typed if each.name == name), None)
    servers = sorted(servers_of(workspace), key=lambda each: not each.is_ready)
    return next(((server, tool) for server in servers if tool and tool in server.tools), None)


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
