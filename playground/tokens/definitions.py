"""Tool definitions and output schemas as a model reads them, which is not the JSON that was sent.

OpenAI's models are shown TypeScript:

    namespace functions {

    // Looks up the weather.
    type get_weather = (_: { city: string, days?: number }) => any;

    } // namespace functions

Arguments go one to a line once any of them has a description or a default. OpenAI does not
publish this layout: it is the one that best explains recorded usage.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from playground.core.request import Tool

MAX_DEPTH = 20


def as_json(tool: Tool) -> str:
    shown = {"name": tool.name, "description": tool.description, "parameters": _schema(tool)}
    return json.dumps(shown, ensure_ascii=False)


def as_namespace(tools: Sequence[Tool]) -> str:
    return f"namespace functions {{\n\n{''.join(map(_function, tools))}}} // namespace functions"


def _schema(tool: Tool) -> Any:
    try:
        return tool.schema
    except (ValueError, RecursionError):
        return tool.parameters


def _function(tool: Tool) -> str:
    schema = _schema(tool)
    arguments = ""
    if isinstance(schema, dict) and schema.get("properties"):
        named = schema.get("$defs") or schema.get("definitions")
        arguments = f"_: {_type(schema, dict(named) if isinstance(named, dict) else {}, 0)}"
    return f"{_comment(tool.description)}type {tool.name} = ({arguments}) => any;\n\n"


def _comment(description: object) -> str:
    lines = (line.strip() for line in str(description or "").splitlines())
    return "".join(f"// {line}\n" for line in lines if line)


def _type(schema: Any, named: dict[str, Any], depth: int) -> str:
    """`named` holds the schemas not yet spelled out. Each is used once, so references cannot multiply."""
    if not isinstance(schema, dict) or depth > MAX_DEPTH:
        return "any"
    if "$ref" in schema:
        return _type(named.pop(str(schema["$ref"]).rpartition("/")[2], None), named, depth + 1)
    if isinstance(values := schema.get("enum"), list):
        return " | ".join(json.dumps(value, ensure_ascii=False) for value in values)
    if isinstance(choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"), list):
        return " | ".join(_type(choice, named, depth + 1) for choice in choices)
    if isinstance(properties := schema.get("properties"), dict) and properties:
        return _object(properties, schema.get("required"), named, depth)
    kind = schema.get("type", "any")
    if kind == "array":
        return f"{_type(schema.get('items'), named, depth + 1)}[]"
    return " | ".join(map(str, kind if isinstance(kind, list) else [kind])).replace("integer", "number")


def _object(properties: dict[str, Any], required: object, named: dict[str, Any], depth: int) -> str:
    needed = set(map(str, required)) if isinstance(required, list) else set()
    fields, lines, annotated = [], [], False
    for name, schema in properties.items():
        about = schema if isinstance(schema, dict) else {}
        above = _comment(about.get("description"))
        beside = f" // default: {json.dumps(about['default'])}" if "default" in about else ""
        fields.append(f"{name}{'' if name in needed else '?'}: {_type(schema, named, depth + 1)}")
        lines.append(f"{above}{fields[-1]},{beside}\n")
        annotated = annotated or bool(above or beside)
    return f"{{\n{''.join(lines)}}}" if annotated else f"{{ {', '.join(fields)} }}"


def shown_schema(schema: str, bare: bool) -> str:
    """An output schema. OpenAI's models get it `bare`: without spaces, or what a grammar enforces."""

    def kept(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return {
            k: v for k, v in pairs if k not in ("required", "additionalProperties") or isinstance(v, dict)
        }

    with suppress(ValueError, RecursionError):
        read = json.loads(schema, object_pairs_hook=kept if bare else None)
        schema = json.dumps(read, ensure_ascii=False, separators=(",", ":") if bare else None)
    return schema


def compact(arguments: str) -> str:
    """A past call's arguments, which are written out afresh without spaces unless they are broken."""
    with suppress(ValueError, RecursionError):
        arguments = json.dumps(json.loads(arguments), ensure_ascii=False, separators=(",", ":"))
    return arguments
