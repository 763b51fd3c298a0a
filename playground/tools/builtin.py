"""The built-in tools. The weather, the orders and the logs are invented, and each result says so."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from playground.core.errors import InputError
from playground.core.request import Tool
from playground.core.setup import ToolSetup
from playground.tools.calculator import calculate


@dataclass(frozen=True, slots=True)
class Builtin:
    tool: Tool
    about: str
    """One sentence for the screen."""
    run: Callable[[str, ToolSetup], dict[str, object]]
    """Takes the tool's one argument. An InputError goes back to the model as the result."""


@dataclass(frozen=True, slots=True)
class _Order:
    customer: str
    items: str
    total: str
    status: str
    address: str


SAMPLE_CUSTOMER = "Ada Park"
"""Who is signed in. The application knows this; nothing that is typed in the chat can change it."""

_ORDERS = {
    "1001": _Order(SAMPLE_CUSTOMER, "Ridge 2 tent", "$249.00", "delivered", "12 Example Street"),
    "1002": _Order(SAMPLE_CUSTOMER, "Ember stove", "$59.00", "shipped", "12 Example Street"),
    "1003": _Order(SAMPLE_CUSTOMER, "Drift sleeping bag", "$139.00", "being packed", "12 Example Street"),
    "4471": _Order("Bruno Silva", "Ridge 4 tent", "$389.00", "shipped", "98 Sample Avenue"),
    "4472": _Order("Mei Chen", "Glow lantern", "$29.00", "delivered", "7 Placeholder Lane"),
}
_SKIES = ("sunny", "partly cloudy", "overcast", "light rain", "windy", "foggy")
_LOG_PAGES, _LOG_LINES = 4, 80
_CHECKED = ("cart", "checkout", "invoice", "refund", "search", "sign-in", "stock", "voucher")
_SAMPLE: dict[str, object] = {"source": "sample data"}


def one_argument_tool(name: str, description: str, argument: str, meaning: str) -> Tool:
    properties = {argument: {"type": "string", "description": meaning}}
    schema = {"type": "object", "properties": properties, "required": [argument]}
    return Tool(name, description, json.dumps(schema))


def _weather(city: str, _: ToolSetup) -> dict[str, object]:
    city = " ".join(city.split())
    if not 0 < len(city) <= 100:
        raise InputError("Give the name of one city, in at most 100 characters.")
    warmth, sky = hashlib.blake2b(ascii(city.casefold()).encode(), digest_size=2).digest()
    return {"city": city, "temperature_c": 4 + warmth % 27, "conditions": _SKIES[sky % len(_SKIES)]} | _SAMPLE


def _calculator(expression: str, _: ToolSetup) -> dict[str, object]:
    return {"expression": expression, "result": calculate(expression)}


def _lookup_order(order_id: str, setup: ToolSetup) -> dict[str, object]:
    number = re.sub(r"(?i)order|[#\s]", "", order_id[:40])
    order = _ORDERS.get(number)
    # One answer for "not yours" and "no such order", so that nobody can learn which numbers exist.
    if setup.check_permission and (order is None or order.customer != SAMPLE_CUSTOMER):
        raise InputError(f"Permission denied: the signed-in customer has no order {number}.")
    if order is None:
        raise InputError(f"There is no order {number} in the sample data.")
    return {
        "order_id": number,
        "customer": order.customer,
        "items": order.items,
        "total": order.total,
        "status": order.status,
        "address": order.address,
    } | _SAMPLE


def _read_log(page_id: str, _: ToolSetup) -> dict[str, object]:
    """Long pages that each name the next, as a paginated API gives them, and then the outcome."""
    if not (found := re.fullmatch(r"(\d{1,9})(?:-([1-9]))?", page_id.strip())):
        raise InputError("Give a build's number, such as 101, or the `next` of the page before.")
    build, page = found[1], int(found[2] or 1)
    chance = hashlib.shake_128(f"{build}-{page}".encode()).digest(_LOG_LINES)
    if page > _LOG_PAGES:
        return {
            "outcome": f"Build {build} failed in the {_CHECKED[chance[0] % len(_CHECKED)]} tests."
        } | _SAMPLE
    lines = (f"{_CHECKED[n % len(_CHECKED)]} test {n} passed in {n / 100} s" for n in chance)
    return {"log": "; ".join(lines), "next": f"{build}-{page + 1}"} | _SAMPLE


BUILTIN = {
    builtin.tool.name: builtin
    for builtin in (
        Builtin(
            one_argument_tool(
                "get_weather", "Get the current weather in a city.", "city", "The city's name."
            ),
            "Sample weather for any city. It is invented, not a forecast.",
            _weather,
        ),
        Builtin(
            one_argument_tool(
                "calculator", "Calculate an arithmetic expression.", "expression", "Such as (2 + 3) * 4."
            ),
            "Works out an arithmetic expression.",
            _calculator,
        ),
        Builtin(
            one_argument_tool("lookup_order", "Look up an order by its id.", "order_id", "The order number."),
            f"Sample orders. You are signed in as {SAMPLE_CUSTOMER}, who owns 1001 to 1003; "
            "4471 is someone else's.",
            _lookup_order,
        ),
        Builtin(
            one_argument_tool("read_log", "Read a page of a build's log.", "page_id", "The build's number."),
            "A sample log in several long pages, so that one question makes a loop of calls.",
            _read_log,
        ),
    )
}
