"""The conversation's own tools, ranked by what each adds to every call, with a switch on each."""

from collections.abc import Callable
from html import escape

import streamlit as st
from markupsafe import Markup

from playground.core.billing import dollars
from playground.core.setup import CustomTool
from playground.features.chat.tool_lists import Price, priced_tools, switched, without
from playground.store import Chat
from playground.text.table import table_html
from playground.ui import state
from playground.ui.widgets.clickable import clickable
from playground.ui.widgets.text import counted, opening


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
