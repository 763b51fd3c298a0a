"""The Tools tab: built-in tools, the user's own, MCP's, and the cap on rounds."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import streamlit as st
from markupsafe import Markup

from playground.core.billing import dollars
from playground.core.errors import InputError, PlaygroundError
from playground.core.message import check_size
from playground.core.setup import CustomTool
from playground.features.chat.tool_lists import Price, priced_tools, switched, without
from playground.store import Chat
from playground.text.tables import table_html
from playground.text.wording import counted, opening
from playground.tools import BUILTIN, define_tool
from playground.ui import state
from playground.ui.chat.extras.tool_sources import draw_servers, draw_tool_sources
from playground.ui.widgets import notices
from playground.ui.widgets.choices import bound, bound_setup, with_field
from playground.ui.widgets.scripts import clickable
from playground.ui.widgets.text import literal

_FORM = [f"new-tool-{field}" for field in ("name", "description", "schema", "result")]
_EXAMPLE_SCHEMA = """{
  "type": "object",
  "properties": {"guests": {"type": "integer"}},
  "required": ["guests"]
}"""


def draw_tools(chat: Chat) -> None:
    st.caption(
        "A tool's definition is sent, and paid for, with every call. The model asks; this app runs it."
    )
    tools = chat.setup.tools
    for name, builtin in BUILTIN.items():
        with st.container(gap=None):
            st.toggle(name, **bound(f"tool-{name}", name in tools.builtin, partial(_switch, chat, name)))
            st.caption(literal(builtin.about))
    if "lookup_order" in tools.builtin:
        with st.container(border=True, gap="xsmall"):
            st.toggle("Check in code whose order it is", **bound_setup(chat, "tools.check_permission"))
            st.caption("With this off, only the system prompt stands between a user and order 4471.")
            _mock_switch(chat, "gullible", "Gullible mock: it believes whatever the user claims")

    with st.container():
        # Above the list, to be in sight: the drawer goes back to its top when a server has started or failed.
        draw_servers(chat)
        if tools.custom:
            draw_tool_list(chat, _fill_form)
    # Without its key, an expander folds whenever it is moved or redrawn.
    with st.expander("Add a tool list, or connect an MCP server", key="tool-sources"):
        draw_tool_sources(chat)
    with st.expander("Define your own tool", key="new-tool"):
        _draw_form(chat)

    if tools.builtin or tools.custom or (chat.documents and chat.setup.documents.as_tool):
        st.number_input(
            "Cap on rounds",
            min(1, tools.max_rounds),
            max(20, tools.max_rounds),
            help="A round is one reply that calls tools. Each round sends the whole request again.",
            **bound_setup(chat, "tools.max_rounds"),
        )
        _mock_switch(chat, "endless_tools", "The mock calls tools for ever")


def _mock_switch(chat: Chat, field: str, label: str) -> None:
    if not state.access(chat.setup.model).live:
        save = partial(_save, chat, f"mock.{field}")
        st.toggle(label, **bound(f"extras-{field}", getattr(chat.setup.mock, field), save))


def _draw_form(chat: Chat) -> None:
    def kept(field: str) -> dict[str, Any]:
        return {"key": f"new-tool-{field}", "persist_state": "session"}

    st.text_input("Name", placeholder="book_table", **kept("name"))
    st.text_input("What it does", placeholder="Book a table for dinner.", **kept("description"))
    st.text_area("Arguments, as a JSON Schema", placeholder=_EXAMPLE_SCHEMA, height=140, **kept("schema"))
    st.text_input("Fixed result", placeholder="Empty: you type it when the call arrives", **kept("result"))
    st.button("Add tool", on_click=_add, args=(chat,))
    # Shown here, by the button, since the top of the drawer may be out of sight.
    if problem := st.session_state.pop("new-tool-problem", ""):
        notices.show(problem, "error")


def _add(chat: Chat) -> None:
    name, description, schema, result = (st.session_state[key] for key in _FORM)
    try:
        new = CustomTool(define_tool(name, description, schema), check_size(result).strip() or None)
        if any(custom.tool.name == new.tool.name for custom in chat.setup.tools.custom):
            raise InputError(
                f"You already have a tool called {new.tool.name}. Remove it, or rename this one."
            )
        _save(chat, "tools.custom", (*chat.setup.tools.custom, new))
    except PlaygroundError as error:
        st.session_state["new-tool-problem"] = str(error)
        return
    st.session_state.update(dict.fromkeys(_FORM, ""))


def _fill_form(gone: CustomTool) -> None:
    if not any(st.session_state.get(key) for key in _FORM):
        fields = (gone.tool.name, gone.tool.description, gone.tool.parameters, gone.result or "")
        st.session_state.update(zip(_FORM, fields, strict=True))
        notices.later(f"{gone.tool.name} is now under “Define your own tool”, to change or add again.")


def _switch(chat: Chat, name: str, on: bool) -> None:
    chosen = chat.setup.tools.builtin
    _save(chat, "tools.builtin", tuple(each for each in BUILTIN if (on if each == name else each in chosen)))


def _save(chat: Chat, path: str, value: object) -> None:
    chat.configure(with_field(chat.setup, path, value))


def draw_tool_list(chat: Chat, on_removed: Callable[[CustomTool], None]) -> None:
    rows, total = priced_tools(chat, state.access(chat.setup.model))
    known = {custom.tool.name: custom for custom, _ in rows}

    def act(action: str) -> None:
        verb, _, name = action.partition(":")
        if verb != "remove":
            chat.configure(switched(chat.setup, [name] if name else known, verb == "on"))
        elif name in known:
            chat.configure(without(chat.setup, name))
            on_removed(known[name])

    on = sum(custom.enabled for custom in known.values())
    cost = "" if total.cost is None else f", {dollars(total.cost)} if uncached,"
    every = (
        '<button class="cp-link" data-action="on:">All on</button> · '
        '<button class="cp-link" data-action="off:">All off</button>'
    )
    with st.container(key="tool-list"):
        clickable(
            f'<div class="cp-tool-total"><b>Tools add about {total.tokens:,} tokens{cost} to every call.</b> '
            f"Switched on: {on:,} of your {counted(len(rows), 'tool')}. "
            f"{every if len(rows) > 1 else ''}</div>"
            + table_html(("Tool", "Tokens", "Cost a call", ""), (_row(*row) for row in rows), "cp-items"),
            "tools",
            act,
        )


def _row(custom: CustomTool, price: Price) -> list[str]:
    name = escape(custom.tool.name)
    result = "" if custom.result is None else f" returns {opening(custom.result, 40)}"
    switch = (
        f'<button role="switch" aria-checked="{str(custom.enabled).lower()}" '
        f'data-action="{"off" if custom.enabled else "on"}:{name}" '
        f'title="{escape(opening(custom.tool.description, 300))}">{name}'
        f'<span class="cp-quiet">{escape(result)}</span></button>'
    )
    remove = f'<button data-action="remove:{name}" aria-label="Remove {name}">✕</button>'
    return [Markup(switch), f"{price.tokens:,}", dollars(price.cost), Markup(remove)]
