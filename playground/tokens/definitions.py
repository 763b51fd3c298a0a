"""Tool definitions as a model reads them, which is not the JSON that was sent.

OpenAI's models are shown TypeScript:

    namespace functions {

    // Looks up the weather.
    type get_weather = (_: {
    city: string,
    days?: number,
    }) => any;

    } // namespace functions
"""

import json
from collections.abc import Sequence
from typing import Any

from playground.core.request import Tool

MAX_DEPTH = 20


def as_json(tools: Sequence[Tool]) -> str:
    return "\n".join(
        json.dumps(
            {"name": tool.name, "description": tool.description, "parameters": _schema(tool)},
            ensure_ascii=False,
        )
        for tool in tools
    )


def as_namespace(tools: Sequence[Tool]) -> str:
    return f"namespace functions {{\n\n{''.join(map(_function, tools))}}} // namespace functions"


def _schema(tool: Tool) -> Any:
    try:
        return tool.schema
    except (ValueError, RecursionError):
        return tool.parameters


def _function(tool: Tool) -> str:
    schema = _schema(tool)
    has_arguments = isinstance(schema, dict) and schema.get("properties")
    arguments = f"_: {_type(schema, 0)}" if has_arguments else ""
    return f"{_comment(tool.description)}type {tool.name} = ({arguments}) => any;\n\n"


def _comment(description: object) -> str:
    return "".join(f"// {line}\n" for line in str(description or "").splitlines())


def _type(schema: Any, depth: int) -> str:
    if not isinstance(schema, dict) or depth > MAX_DEPTH:
        return "any"
    if isinstance(values := schema.get("enum"), list):
        return " | ".join(json.dumps(value, ensure_ascii=False) for value in values)
    if isinstance(choices := schema.get("anyOf") or schema.get("oneOf"), list):
        return " | ".join(_type(choice, depth + 1) for choice in choices)
    if isinstance(properties := schema.get("properties"), dict) and properties:
        return _object(properties, schema.get("required"), depth)
    kind = schema.get("type", "any")
    if kind == "array":
        return f"{_type(schema.get('items'), depth + 1)}[]"
    return " | ".join(map(str, kind if isinstance(kind, list) else [kind])).replace("integer", "number")


def _object(properties: dict[str, Any], required: object, depth: int) -> str:
    needed = set(map(str, required)) if isinstance(required, list) else set()
    lines = []
    for name, schema in properties.items():
        about = schema if isinstance(schema, dict) else {}
        lines.append(
            f"{_comment(about.get('description'))}{name}{'' if name in needed else '?'}: "
            f"{_type(schema, depth + 1)},\n"
        )
    return f"{{\n{''.join(lines)}}}"
