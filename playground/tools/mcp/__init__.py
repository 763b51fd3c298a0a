"""MCP servers as a source of tools.

A conversation holds only the tools' definitions. How to reach their server, secrets included, lives in
this process's memory, so no export holds it and no import can start anything.
"""

from playground.tools.mcp.launch import Launch, read_launch
from playground.tools.mcp.server import Server, failure
from playground.tools.mcp.servers import connect, disconnect, server_for, servers_of

__all__ = ["Launch", "Server", "connect", "disconnect", "failure", "read_launch", "server_for", "servers_of"]
