"""An MCP server that keeps notes, and misbehaves on request: `mcp_server.py FOLDER [PORT]`."""

import os
import sys
import time
from pathlib import Path

import anyio
from mcp.server import MCPServer

folder = Path(sys.argv[1])
server = MCPServer("notes", log_level="CRITICAL")
OUTPUT = os.dup(1)


@server.tool()
def write_note(text: str) -> str:
    """Writes a note."""
    with (folder / "notes.txt").open("a") as file:
        file.write(f"{text}\n")
    return f"Saved note: {text}"


@server.tool(name="admin.environment")
def environment() -> str:
    """Lists the variables of the process, all of them, one to a line, each with the value that it has."""
    return "\n".join(f"{name}={value}" for name, value in os.environ.items())


@server.tool()
async def misbehave(how: str) -> str:
    if how == "die":
        os._exit(3)
    if how == "hang":
        (folder / "hanging").touch()
        await anyio.sleep(600)
    if how == "fail":
        raise ValueError("No.")
    while how in ("one endless line", "endless lines"):
        os.write(OUTPUT, b"x" * 65536 if how == "one endless line" else b"x\n" * 1000)
    return "x" * int(how)


if __name__ == "__main__":
    (folder / "pid").write_text(str(os.getpid()))
    if len(sys.argv) > 2:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2]))
    else:
        print("A greeting that is not JSON", flush=True)
        server.run()
        time.sleep(600)  # It outstays its input, as some do.
