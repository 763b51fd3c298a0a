"""The built-in tools. The weather, the orders and the logs are invented, and each result says so."""

import ast
import hashlib
import json
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from playground.core.errors import InputError
from playground.core.request import Tool
from playground.core.setup import ToolSetup

MAX_CHARACTERS = 500
MAX_DEPTH = 100
MAX_DIGITS = 300

_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**", "π": "pi", "²": "**2", "³": "**3"})
_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?![\d,])")
_PERCENT = re.compile(r"(\d+(?:\.\d+)?)\s*%(?:\s*(of)\b|(?=\s*(?:$|[)*/+])|\s*-\s))")
_ADDS_A_PERCENTAGE = re.compile(r"[\d)] ?[+-] ?[\d.]+ ?% ?(?:$|[)+]|- )")
_CONSTANTS = {"pi": math.pi, "e": math.e}


def _power(base: float, exponent: float) -> Any:
    # Judged before it is computed: 9**9**9 would take minutes.
    if abs(base) not in (0, 1) and exponent * math.log10(abs(base)) > MAX_DIGITS:
        raise OverflowError
    return base**exponent


def _round(number: float, places: int = 0) -> float:
    if abs(places) > MAX_DIGITS:
        raise OverflowError
    return round(number, places)


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "round": _round,
    "min": min,
    "max": max,
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "log10", "sin", "cos", "tan")},
    "floor": math.floor,
    "ceil": math.ceil,
}
_ALLOWED = f"Use numbers, + - * / // % ** and brackets, pi, e, and {', '.join(_FUNCTIONS)}."


def calculate(expression: str) -> int | float:
    """Whole numbers are exact; others are given to 15 significant digits, so 0.1 + 0.2 is 0.3."""
    if len(expression) > MAX_CHARACTERS:
        raise InputError(f"The expression is longer than {MAX_CHARACTERS} characters. Do it in steps.")
    text = " ".join(unicodedata.normalize("NFKC", expression.translate(_SIGNS)).lower().rstrip("= ").split())
    if not re.search(r"\b(?:min|max|round|log) ?\(", text):  # In these a comma parts the arguments.
        text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), text)
    if _ADDS_A_PERCENTAGE.search(text):
        raise InputError("Adding a percentage makes the expression ambiguous. Write 80 + 15% as 80 * 1.15.")
    text = re.sub(r"(?<=[\d)]) ?x ?(?=[\d(])", "*", text)
    text = _PERCENT.sub(lambda share: f"({share[1]}/100){'*' if share[2] else ''}", text)
    try:
        value = _value(ast.parse(text, mode="eval").body, 0)
    except InputError:
        raise
    except ZeroDivisionError:
        raise InputError("The expression divides by zero.") from None
    except OverflowError:
        raise InputError(f"A number in the expression has more than {MAX_DIGITS} digits.") from None
    except (SyntaxError, TypeError, RecursionError, MemoryError):
        raise InputError(f"The expression cannot be read. {_ALLOWED}") from None
    except ValueError:
        raise InputError("The expression has no real value.") from None
    if isinstance(value, int):
        return value
    rounded = float(f"{value:.15g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded


def _value(node: ast.expr, depth: int) -> int | float:
    if depth > MAX_DEPTH:
        raise InputError(f"The expression is more than {MAX_DEPTH} operations deep. Do it in steps.")
    value: Any
    match node:
        case ast.Constant(value=value) if type(value) in (int, float):
            pass
        case ast.Name(id=name) if name in _CONSTANTS:
            value = _CONSTANTS[name]
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            value = _OPERATORS[type(op)](_value(operand, depth + 1))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            value = _OPERATORS[type(op)](_value(left, depth + 1), _value(right, depth + 1))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _FUNCTIONS:
            value = _FUNCTIONS[name](*(_value(argument, depth + 1) for argument in arguments))
        case _:
            raise SyntaxError
    if not isinstance(value, int | float):
        raise ValueError
    if not abs(value) < 10**MAX_DIGITS:
        raise OverflowError
    return value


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
