"""Chat's options beyond plain messages (tools, documents and guards), and what they add to a turn."""

import streamlit as st

from playground.store import Chat
from playground.text.wording import counted
from playground.tools import mcp, offered
from playground.ui.chat.extras.documents import draw_documents
from playground.ui.chat.extras.guards import draw_guards
from playground.ui.chat.extras.timeline import draw_waiting, turn_html
from playground.ui.chat.extras.tool_sources import follow_servers
from playground.ui.chat.extras.tools import draw_tools

__all__ = ["active", "draw_options", "draw_waiting", "follow_servers", "turn_html"]


def draw_options(chat: Chat) -> None:
    tools, documents, guards = st.tabs(["Tools", "Documents", "Guards"], key="extras-tab")
    with tools:
        draw_tools(chat)
    with documents:
        draw_documents(chat)
    with guards:
        draw_guards(chat)


def active(chat: Chat) -> tuple[str, ...]:
    """What is switched on, such as `("2 tools", "1 guard")`."""
    counts = {
        "tool": len(offered(chat.setup, has_documents=False)),
        "document": len(chat.documents) + bool(chat.setup.documents.rules),
        "guard": len(chat.setup.guards),
    }
    on = [counted(number, noun) for noun, number in counts.items() if number]
    unready = [server for server in mcp.servers_of(chat.workspace.id) if not server.is_ready]
    if unready:
        doing = "not connected" if any(server.problem for server in unready) else "starting"
        on.append(f"{counted(len(unready), 'server')} {doing}")
    return tuple(on)
