"""An MCP server from before `server/discover`, with no library: `old_mcp_server.py HABIT`."""

import json
import sys

habit = sys.argv[1]
# For each cursor, the page's one tool and the next cursor.
PAGES = {
    "empty cursor": {None: ("first", ""), "": ("second", None)},
    "empty cursor for the end": {None: ("first", "2"), "2": ("second", ""), "": ("first", "2")},
    "empty cursor that it refuses": {None: ("first", "2"), "2": ("second", "")},
    "repeated cursor": {None: ("first", "2"), "2": ("second", "2")},
}.get(habit, {None: ("first", None)})

for line in sys.stdin:
    request = json.loads(line)
    method, given = request["method"], request.get("params") or {}
    if method == "initialize":
        about = {"name": "old", "version": "1"}
        answer = {"result": {"protocolVersion": "2025-03-26", "capabilities": {}, "serverInfo": about}}
    elif method == "tools/list" and given.get("cursor") in PAGES:
        name, cursor = PAGES[given.get("cursor")]
        tools = [{"name": name, "inputSchema": {"type": "object"}}]
        answer = {"result": {"tools": tools, "nextCursor": cursor}}
    elif method == "server/discover" and habit == "exits":
        sys.exit("Input should be 'initialize'")  # As servers on mcp 1.9.0 do.
    else:
        answer = {"error": {"code": -32602, "message": "Invalid request"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
