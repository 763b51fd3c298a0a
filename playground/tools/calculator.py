"""Arithmetic on an expression that a model wrote. It is parsed and walked, never evaluated as code."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from playground.core.errors import InputError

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
