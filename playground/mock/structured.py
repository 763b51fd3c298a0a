"""Puts a reply in the shape of a JSON Schema: its text in the strings, and the plainest values elsewhere."""

import math
from decimal import Decimal
from typing import Any

from playground.core.errors import InputError
from playground.text.patterns import example_of

MAX_COPIES = 4
"""How many strings hold the reply. More would soon pass the reply limit."""
MAX_DEPTH, MAX_SIZE = 50, 100_000
_FORMATS = {
    "date": "1970-01-01",
    "time": "00:00:00Z",
    "date-time": "1970-01-01T00:00:00Z",
    "duration": "P0D",
    "email": "mock@example.com",
    "hostname": "example.com",
    "uri": "https://example.com/",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uuid": "00000000-0000-4000-8000-000000000000",
}
Schema = dict[str, Any]


def in_shape(schema: Any, text: str) -> Any:
    """`in_shape({"properties": {"a": {"type": "string"}, "n": {"type": "integer"}}}, "Hi")` is
    `{"a": "Hi", "n": 0}`. Raises InputError for a schema that is malformed, endless or huge.
    """
    try:
        return _Filler(schema, text).value(schema, ())
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise InputError("The mock cannot read this schema. Check that it is a valid JSON Schema.") from None


class _Filler:
    def __init__(self, root: Schema, text: str) -> None:
        self._root, self._text = root, text
        self._copies = self._size = 0

    def value(self, given: Any, path: tuple[int, ...], nth: int = 0) -> Any:
        """`path` identifies the schemas around this one, and `nth` varies the items of a list."""
        schema = self._flattened(given, len(path))
        # Where a schema holds itself, only what is required is given, so that it ends.
        least, path = id(given) in path, (*path, id(given))
        if options := schema.pop("anyOf", None) or schema.pop("oneOf", None):
            nulls_last = sorted(options, key=lambda option: (option.get("type") == "null") != least)
            chosen = min(
                nulls_last, key=lambda option: least and ("$ref" in option or "properties" in option)
            )
            return self.value({"allOf": [schema, chosen]}, path, nth)
        if "const" in schema:
            return schema["const"]
        if options := schema.get("enum"):
            return options[nth % len(options)]
        match _type_of(schema, least):
            case "object":
                known, required = schema.get("properties", {}), schema.get("required", [])
                names = dict.fromkeys(required if least else [*known, *required])
                other = schema.get("additionalProperties")
                return {name: self.value(known.get(name, other), path, nth) for name in names}
            case "array":
                first = schema.get("prefixItems", [])
                length = max(int(schema.get("minItems", 0)), len(first) or int(not least))
                length = min(length, int(schema.get("maxItems", length)))
                return [
                    self.value(first[at] if at < len(first) else schema.get("items"), path, at)
                    for at in range(length)
                ]
            case "string":
                return self._string(schema, nth)
            case "integer" | "number" as kind:
                return _number(schema, kind == "integer", nth)
            case kind:
                return bool(nth % 2) if kind == "boolean" else None

    def _flattened(self, given: Any, depth: int) -> Schema:
        """A copy with its `$ref` and `allOf` merged in."""
        self._grow(10, depth)
        schema = dict(given) if isinstance(given, dict) else {}
        parts = list(schema.pop("allOf", ()))
        if pointer := schema.pop("$ref", ""):
            parts.append(self._root)
            for name in pointer.removeprefix("#").split("/")[pointer.startswith("#") :]:
                parts[-1] = parts[-1][name.replace("~1", "/").replace("~0", "~")]
        for part in (self._flattened(each, depth + 1) for each in parts):
            properties = schema.get("properties", {}) | part.get("properties", {})
            required = [*schema.get("required", ()), *part.get("required", ())]
            schema = part | schema | {"properties": properties, "required": required}
        return schema

    def _string(self, schema: Schema, nth: int) -> str:
        shortest, longest = int(schema.get("minLength", 0)), int(schema.get("maxLength", MAX_SIZE))
        self._grow(shortest)
        if schema.get("format") in _FORMATS:
            return _FORMATS[schema["format"]]
        if "pattern" in schema:
            self._grow(1000)
            return example_of(schema["pattern"], shortest, longest)
        self._copies += 1
        reply = self._text if self._copies <= MAX_COPIES else ""
        text = str(nth + 1) if nth else reply
        return text[:longest].ljust(shortest, ".")

    def _grow(self, size: int, depth: int = 0) -> None:
        self._size += max(0, size)
        if self._size > MAX_SIZE or depth > MAX_DEPTH:
            raise InputError("This schema asks for more than the mock can write. Make it smaller or flatter.")


def _type_of(schema: Schema, least: bool) -> str:
    usual = "object" if schema.get("properties") else "array" if "items" in schema else "string"
    given = schema.get("type", usual)
    kinds = [kind.lower() for kind in ([given] if isinstance(given, str) else given)]
    if schema.get("nullable"):
        kinds.append("null")
    return str(min(kinds, key=lambda kind: (kind == "null") != least))


def _number(schema: Schema, whole: bool, nth: int) -> int | float:
    """The allowed number that is nearest to `nth`."""
    low = max(schema.get("minimum", -math.inf), schema.get("exclusiveMinimum", -math.inf))
    high = min(schema.get("maximum", math.inf), schema.get("exclusiveMaximum", math.inf))
    step, near = Decimal(str(schema.get("multipleOf", 1))), Decimal(str(min(max(nth, low), high)))
    for offset in (0, 1, -1):
        number = (near // step + offset) * step
        value = int(number) if number == int(number) else float(number)
        if low <= value <= high and value not in map(schema.get, ("exclusiveMinimum", "exclusiveMaximum")):
            return value
    return math.ceil(low) if whole else float(low + high) / 2
