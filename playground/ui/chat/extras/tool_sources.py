"""Where more tools come from: a pasted or uploaded list, or an MCP server."""

from collections.abc import Callable
from html import escape

import streamlit as st

from playground.core.errors import PlaygroundError
from playground.features.chat.tool_lists import with_tools
from playground.store import Chat
from playground.tools import mcp
from playground.ui import state
from playground.ui.widgets import notices
from playground.ui.widgets.text import counted

_ASKED, _AWAITED, _SAID = "mcp-asked", "mcp-awaited", "tool-sources-said"


def draw_tool_sources(chat: Chat) -> None:
    listing, connecting = st.tabs(["A list, to price", "A server, to run"], key="tool-source")
    with listing:
        _draw_list_form(chat)
    with connecting:
        for server in mcp.servers_of(chat.workspace.id):
            _draw_server(chat, server)
        _draw_server_form(chat)
    # Shown here, by the buttons, since the top of the drawer may be out of sight.
    if said := st.session_state.pop(_SAID, None):
        notices.show(*said)


def add_awaited_tools(chat: Chat) -> None:
    """A server that was started for this conversation gives it its tools, once it has listed them."""
    chat_id, server = st.session_state.get(_AWAITED, (None, None))
    if chat_id == chat.id and server.settled.is_set():
        del st.session_state[_AWAITED]
        _telling(lambda: chat.configure(with_tools(chat.setup, server.tools)))()


def _telling(action: Callable[[], object]) -> Callable[[], None]:
    def told() -> None:
        try:
            action()
        except PlaygroundError as error:
            st.session_state[_SAID] = str(error), "error"

    return told


def _draw_list_form(chat: Chat) -> None:
    upload = f"tool-list-file-{st.session_state.get('tool-lists-added', 0)}"

    def add(data: bytes) -> None:
        from playground.transcripts import read_tool_list  # Slow to load.

        tools, left_out = read_tool_list(data)
        chat.configure(with_tools(chat.setup, tools))
        others = f" These are not functions, and were left out: {', '.join(left_out[:10])}." * bool(left_out)
        st.session_state[_SAID] = f"Added {counted(len(tools), 'tool')}.{others}", "success"
        st.session_state["tool-lists-added"] = st.session_state.get("tool-lists-added", 0) + 1

    def add_uploaded() -> None:
        if file := st.session_state.get(upload):
            add(file.getvalue())

    def add_pasted() -> None:
        if text := st.session_state["tool-list-text"].strip():
            add(text.encode())
            st.session_state["tool-list-text"] = ""
        else:
            st.session_state[_SAID] = "Paste a list of tools into the box, or upload one.", "info"

    st.file_uploader(
        "An MCP `tools/list` result, or tool definitions in any provider's shape",
        key=upload,
        max_upload_size=min(10, state.visit().hosting.upload_mb),
        on_change=_telling(add_uploaded),
    )
    st.text_area("Or paste it", key="tool-list-text", height=80, persist_state="session")
    st.button("Add these tools", on_click=_telling(add_pasted))


def _draw_server_form(chat: Chat) -> None:
    allowed = state.access().allowed_addresses

    def start(launch: mcp.Launch) -> None:
        st.session_state.pop(_ASKED, None)
        server = mcp.connect(chat.workspace.id, launch, allowed)
        st.session_state.update({_AWAITED: (chat.id, server), "mcp-target": "", "mcp-secrets": ""})

    def ask() -> None:
        typed, hidden = (st.session_state.get(key, "") for key in ("mcp-target", "mcp-secrets"))
        launch = mcp.read_launch(typed, hidden, may_start=allowed is None)
        start(launch) if launch.url else st.session_state.update({_ASKED: launch})

    if asked := st.session_state.get(_ASKED):
        notices.show("This program will run on this computer, with your rights. Start it?", "warning")
        st.code(str(asked), None, wrap_lines=True)
        # The first button is not where Connect was, so that a double click confirms nothing.
        with st.container(horizontal=True, horizontal_alignment="right"):
            st.button("Cancel", on_click=st.session_state.pop, args=(_ASKED, None))
            st.button("Start the server", type="primary", on_click=_telling(lambda: start(asked)))
        return
    st.text_input(
        "Its address" if allowed is not None else "Its command or address",
        placeholder="" if allowed is not None else "npx -y @modelcontextprotocol/server-filesystem ~/notes",
        key="mcp-target",
        persist_state="session",
    )
    st.text_input(
        "Its secrets, if it needs any",
        type="password",
        placeholder="A bearer token" + " for an address, or NAME=value for a command" * (allowed is None),
        autocomplete="off",
        key="mcp-secrets",
        persist_state="session",
    )
    st.button("Connect", on_click=_telling(ask))
    st.caption("Neither is saved or exported. You confirm each call that the model asks for.")


def _draw_server(chat: Chat, server: mcp.Server) -> None:
    is_starting = not server.settled.is_set()
    status = "is starting…" if is_starting else f"has {counted(len(server.tools), 'tool')}."
    status = "is not connected." if server.problem else status
    allowed = sorted(name for chat_id, name in server.allowed if chat_id == chat.id)
    unasked = f" These run here without asking: {', '.join(allowed)}." * bool(allowed and server.is_ready)
    with st.container(border=True, gap="xsmall"):
        st.html(
            f"<div><b>{escape(server.name)}</b> {status}{escape(unasked)}</div>"
            f'<div class="cp-plain cp-quiet cp-mono">{escape(str(server.launch))}</div>'
            + (server.problem and notices.as_html(server.problem, "error"))
        )
        with st.container(horizontal=True, gap="xsmall"):
            if server.is_ready and server.tools.keys() - {each.tool for each in chat.setup.tools.custom}:
                add = _telling(lambda: chat.configure(with_tools(chat.setup, server.tools)))
                st.button("Use its tools here", key=f"mcp-use-{server.id}", on_click=add)
            if unasked:
                gone = [(chat.id, name) for name in allowed]
                forget = server.allowed.difference_update
                st.button("Ask each time", key=f"mcp-ask-{server.id}", on_click=forget, args=(gone,))
            label = "Dismiss" if server.problem else "Stop" if is_starting else "Disconnect"
            st.button(label, key=f"mcp-stop-{server.id}", on_click=mcp.disconnect, args=(server,))
        if is_starting:
            st.fragment(lambda: server.settled.is_set() and st.rerun(), run_every=0.5)()
