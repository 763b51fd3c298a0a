"""Where more tools come from: a pasted or uploaded list, or an MCP server."""

from collections.abc import Callable
from html import escape

import streamlit as st

from playground.core.errors import PlaygroundError
from playground.features.chat.tool_lists import add_once_listed, with_tools
from playground.store import Chat
from playground.text.wording import counted
from playground.tools import mcp
from playground.ui import state
from playground.ui.widgets import notices
from playground.ui.widgets.choices import empty_upload, upload_key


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


_ASKED, _STARTED, _SAID = "mcp-asked", "mcp-started", "tool-sources-said"
_FIELDS = ("mcp-target", "mcp-secrets")


def draw_tool_sources(chat: Chat) -> None:
    # Shown here, since the top of the drawer and the foot of these forms may be out of sight.
    notices.show_left_at(_SAID)
    listing, connecting = st.tabs(["A list, to price", "A server, to run"], key="tool-source")
    with listing:
        _draw_list_form(chat)
    with connecting:
        _draw_server_form(chat)


def _telling(action: Callable[[], object]) -> Callable[[], None]:
    def told() -> None:
        try:
            action()
        except PlaygroundError as error:
            notices.later(str(error), "error", _SAID)

    return told


def _draw_list_form(chat: Chat) -> None:
    upload = upload_key("tool-list")

    def add(data: bytes) -> None:
        from playground.transcripts import read_tool_list  # Slow to load.

        tools, left_out = read_tool_list(data)
        chat.configure(with_tools(chat.setup, tools))
        others = (
            f" These are not functions, and were left out: {', '.join(left_out[:10])}." if left_out else ""
        )
        notices.later(f"Added {counted(len(tools), 'tool')}.{others}", "success", _SAID)
        empty_upload("tool-list")

    def add_uploaded() -> None:
        if file := st.session_state.get(upload):
            add(file.getvalue())

    def add_pasted() -> None:
        if text := st.session_state["tool-list-text"].strip():
            add(text.encode())
            st.session_state["tool-list-text"] = ""
        else:
            notices.later("Paste a list of tools into the box, or upload one.", "info", _SAID)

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

    def typed() -> list[str]:
        return [st.session_state.get(key, "") for key in _FIELDS]

    def start(launch: mcp.Launch) -> None:
        st.session_state.pop(_ASKED, None)
        server = mcp.connect(chat.workspace.id, launch, allowed)
        add_once_listed(chat, server)
        st.session_state[_STARTED] = server, typed()

    def ask() -> None:
        launch = mcp.read_launch(*typed(), may_start=allowed is None)
        if launch.url:
            start(launch)
        else:
            st.session_state[_ASKED] = launch

    # The boxes are emptied only once it has worked, so that a mistake in them can be put right.
    server, started_from = st.session_state.get(_STARTED, (None, None))
    if server and server.is_ready:
        del st.session_state[_STARTED]
        if typed() == started_from:
            st.session_state.update(dict.fromkeys(_FIELDS, ""))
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
        placeholder="A bearer token"
        + (" for an address, or NAME=value for a command" if allowed is None else ""),
        autocomplete="off",
        # Streamlit does not take a password's text when Tab leaves it by way of its Show button.
        live="0ms",
        on_change="ignore",
        key="mcp-secrets",
        persist_state="session",
    )
    st.button("Connect", on_click=_telling(ask))
    if server and server.problem and server in mcp.servers_of(chat.workspace.id):
        notices.show("It is not connected. The reason is further up this tab.", "warning")
    st.caption("Neither is saved or exported. You confirm each call that the model asks for.")
