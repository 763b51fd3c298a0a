"""The shapes of JSON Schema that providers insist on."""

from collections.abc import Iterator
from typing import Any

from playground.text.loose_json import Json, compact

COMBINATORS = ("anyOf", "oneOf", "allOf")
_MAPS = ("properties", "$defs", "definitions")
_GEMINI_KEYS = {"any_of": "anyOf", "min_items": "minItems", "max_items": "maxItems"}


def subschemas(schema: Any) -> Iterator[Json]:
    """The schema and each one inside it. The caller may change one before those inside it are visited."""
    if isinstance(schema, list):
        for each in schema:
            yield from subschemas(each)
    elif isinstance(schema, dict):
        yield schema
        for name in _MAPS:
            if isinstance(schema.get(name), dict):
                yield from subschemas(list(schema[name].values()))
        for name in ("items", "prefixItems", "additionalProperties", *COMBINATORS):
            yield from subschemas(schema.get(name))


def objects_in(schema: Json) -> list[Json]:
    return [each for each in subschemas(schema) if each.get("type") == "object" or "properties" in each]


def can_be_strict(schema: Json) -> bool:
    """OpenAI enforces a schema only if its objects are closed and all their properties are required."""
    return schema.get("type") == "object" and all(
        each.get("additionalProperties") is False
        and all(name in _listed(each.get("required")) for name in _mapping(each.get("properties")))
        for each in objects_in(schema)
    )


def without_root_combinators(schema: Json) -> Json:
    """One object with every branch's properties. The rule that is lost is given to the model in words."""
    rule = {name: schema[name] for name in COMBINATORS if name in schema}
    flat = {key: value for key, value in schema.items() if key not in rule} | {"type": "object"}
    properties, required = dict(_mapping(flat.get("properties"))), list(_listed(flat.get("required")))
    for name, branches in rule.items():
        for branch in (_resolved(each, schema) for each in _listed(branches)):
            for key, value in _mapping(branch.get("properties")).items():
                if key not in _mapping(flat.get("properties")) and properties.get(key, value) != value:
                    value = {"anyOf": [properties[key], value]}
                properties[key] = _mapping(flat.get("properties")).get(key, value)
            if name == "allOf":
                required += [key for key in _listed(branch.get("required")) if key not in required]
    words = f"{flat.get('description', '')} The arguments must also match {compact(rule)}.".strip()
    return (
        flat | {"properties": properties, "description": words} | ({"required": required} if required else {})
    )


def from_gemini(schema: Json) -> Json:
    """Changes it in place. Gemini's own dialect writes STRING for string, and any_of for anyOf."""
    for each in subschemas(schema):
        if isinstance(each.get("type"), str):
            each["type"] = each["type"].lower()
        for theirs in [key for key in each if key in _GEMINI_KEYS]:
            each[_GEMINI_KEYS[theirs]] = each.pop(theirs)
    return schema


def in_capitals(schema: Json) -> Json:
    """Changes it in place, back to Gemini's names for types."""
    for each in subschemas(schema):
        if isinstance(each.get("type"), str):
            each["type"] = each["type"].upper()
    return schema


def _resolved(branch: Any, root: Json) -> Json:
    reference = _mapping(branch).get("$ref")
    if isinstance(reference, str) and reference.startswith("#/"):
        branch = root
        for step in reference[2:].split("/"):
            branch = _mapping(branch).get(step)
    return _mapping(branch)


def _mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
