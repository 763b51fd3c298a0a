"""The MCP servers that were started: how each is doing, and what can be done about it."""

from html import escape

import streamlit as st

from playground.features.chat.tool_lists import add_once_listed, with_tools
from playground.store import Chat
from playground.tools import mcp
from playground.ui import state
from playground.ui.widgets import notices
from playground.ui.widgets.text import counted


def draw_servers(chat: Chat) -> None:
    for server in mcp.servers_of(chat.workspace.id):
        _draw_server(chat, server)


def follow_servers(chat: Chat) -> None:
    """Redraws the page when a server that is now starting has listed its tools, or failed."""
    for server in mcp.servers_of(chat.workspace.id):
        if not server.settled.is_set():
            rerun_once_settled(server)


def rerun_once_settled(server: mcp.Server) -> None:
    first_draw = [True]

    @st.fragment(run_every=0.5)
    def check() -> None:
        if first_draw:  # A rerun now would cut short the rest of the page, and lose its notices.
            first_draw.clear()
        elif server.settled.is_set():
            st.rerun()

    check()


def restart_button(chat: Chat, server: mcp.Server, key: str) -> None:
    def restart() -> None:
        again = mcp.connect(chat.workspace.id, server.launch, state.access().allowed_addresses)
        if not server.tools:  # Otherwise the user has already chosen among them.
            add_once_listed(chat, again)

    label = "Connect again" if server.launch.url else "Start it again"
    st.button(label, key=f"{key}-{server.id}", size="small", on_click=notices.show_errors(restart))


def launch_html(server: mcp.Server) -> str:
    return f'<div class="cp-plain cp-quiet cp-mono">{escape(str(server.launch))}</div>'


def _draw_server(chat: Chat, server: mcp.Server) -> None:
    is_starting, problem = not server.settled.is_set(), server.problem
    allowed = {(chat_id, name) for chat_id, name in server.allowed if chat_id == chat.id}
    if problem:
        status, leave = "is not connected.", "Dismiss"
    elif is_starting:
        status, leave = "is starting…", "Stop"
    else:
        status, leave = f"has {counted(len(server.tools), 'tool')}.", "Disconnect"
        if allowed:
            status += f" These run here without asking: {', '.join(sorted(name for _, name in allowed))}."
    with st.container(border=True, gap="xsmall"):
        st.html(f"<div><b>{escape(server.name)}</b> {escape(status)}</div>{launch_html(server)}")
        if problem or server.notice:
            notices.show(problem or server.notice, "error" if problem else "warning")
        with st.container(horizontal=True, gap="xsmall"):
            if problem:
                restart_button(chat, server, "mcp-restart")
            elif not is_starting:
                _offer_tools(chat, server)
                if allowed:
                    forget = server.allowed.difference_update
                    key = f"mcp-ask-{server.id}"
                    st.button("Ask each time", key=key, size="small", on_click=forget, args=(allowed,))
            st.button(
                leave, key=f"mcp-stop-{server.id}", size="small", on_click=mcp.disconnect, args=(server,)
            )
        if is_starting:
            rerun_once_settled(server)


def _offer_tools(chat: Chat, server: mcp.Server) -> None:
    add = notices.show_errors(lambda: chat.configure(with_tools(chat.setup, server.tools)))
    with notices.shown_here():
        if with_tools(chat.setup, server.tools) != chat.setup:
            st.button("Use its tools here", key=f"mcp-use-{server.id}", size="small", on_click=add)
