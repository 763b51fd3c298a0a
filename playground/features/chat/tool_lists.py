"""A conversation's own tools: adding a list of them, switching them, and what each costs."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from playground.core.billing import Usage
from playground.core.errors import InputError, PlaygroundError
from playground.core.model import Model
from playground.core.request import Tool
from playground.core.setup import CustomTool, Setup
from playground.engine import Access
from playground.store import Chat
from playground.tokens import correction, counter_for
from playground.tools import mcp, offered

MAX_TOOLS, MAX_CHARACTERS = 1000, 2_000_000


class Price(NamedTuple):
    """Of one call, if nothing is cached. It is an estimate, since providers lay tools out as they like."""

    tokens: int
    cost: Decimal | None


def priced_tools(chat: Chat, access: Access) -> tuple[list[tuple[CustomTool, Price]], Price]:
    """The costliest first; and the price of all that are offered, with the text that frames them."""
    model, setup = Model.parse(chat.setup.model), chat.setup
    counter = counter_for(model, correction(chat.calls, model))
    prices = access.target(model, chat.workspace.settings()).facts.prices

    def price(tokens: int) -> Price:
        return Price(tokens, prices.cost(Usage(tokens)) if prices else None)

    each = [(custom, price(counter.tool(custom.tool))) for custom in setup.tools.custom]
    has_system = any(message.is_instruction and message.enabled for message in chat.conversation[:1])
    total = counter.tools(offered(setup, bool(chat.documents)), has_system)
    return sorted(each, key=lambda pair: -pair[1].tokens), price(total)


def with_tools(setup: Setup, tools: Iterable[Tool]) -> Setup:
    """Each takes the place of one of the same name, unless that one's result was typed by the user."""
    known = {custom.tool.name: custom for custom in setup.tools.custom}
    for tool in tools:
        old = known.get(tool.name, CustomTool(tool))
        if old.result is not None:
            raise InputError(f"You already have a tool called {tool.name[:64]}. Remove it first.")
        known[tool.name] = replace(old, tool=tool)
    size = sum(len(each.tool.description) + len(each.tool.parameters) for each in known.values())
    if len(known) > MAX_TOOLS or size > MAX_CHARACTERS:
        raise InputError(
            f"A conversation holds {MAX_TOOLS:,} tools, with {MAX_CHARACTERS:,} characters in all. Add fewer."
        )
    return _with(setup, known.values())


def add_once_listed(chat: Chat, server: mcp.Server) -> None:
    """Saves the server's tools from its own thread, so that no page has to be open when they arrive."""

    def add(_: object) -> None:
        with suppress(PlaygroundError):  # The server's card then offers them, or says what is in the way.
            chat.configure(with_tools(chat.setup, server.tools))

    server.listed.add_done_callback(add)


def switched(setup: Setup, names: Collection[str], on: bool) -> Setup:
    tools = setup.tools.custom
    return _with(setup, (replace(each, enabled=on) if each.tool.name in names else each for each in tools))


def without(setup: Setup, name: str) -> Setup:
    return _with(setup, (each for each in setup.tools.custom if each.tool.name != name))


def _with(setup: Setup, tools: Iterable[CustomTool]) -> Setup:
    return replace(setup, tools=replace(setup.tools, custom=tuple(tools)))
