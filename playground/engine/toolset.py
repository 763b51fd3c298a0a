"""A Toolset: answers a turn's tool calls, whether the tool is built in, typed or an MCP server's."""

import threading
from dataclasses import dataclass

from playground.core.message import Message, ToolCall
from playground.core.setup import Setup
from playground.engine.access import Access
from playground.store import Chat
from playground.tools import Search, can_run, mcp, run_tool


@dataclass(frozen=True, slots=True)
class Toolset:
    chat: Chat
    setup: Setup
    access: Access
    cancel: threading.Event
    search: Search | None
    hand_over: bool

    def answer(self, call: ToolCall, is_confirmed: bool) -> Message | None:
        """None if the call must wait: to be confirmed, for its server, or for someone to give its result."""
        served = None if self.access.direct else mcp.server_for(self.chat.workspace.id, self.setup, call.name)
        if served:
            server, tool = served
            if self.cancel.is_set():
                return mcp.failure(call, "The user stopped the turn, so this call was not run.")
            may_run = is_confirmed or (self.chat.id, call.name) in server.allowed
            return server.call(tool, call, self.cancel) if may_run and server.is_ready else None
        if self.hand_over and not can_run(call.name, self.setup, self.search is not None):
            return None
        result = run_tool(call, self.setup, self.search)
        return Message("tool", (result,)) if result else None
