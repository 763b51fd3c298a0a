"""Puts pydantic's validation errors into plain words, for every file that we read."""

from collections.abc import Mapping, Sequence

from pydantic import ValidationError

_UNKNOWN = ("extra_forbidden", "unexpected_keyword_argument")
_FIELDS = "it should be fields, each written as `name: value`"
_PLAINER = {
    "missing": "it is missing. Add it",
    "string_type": "it should be text. Put it in quotes if it has a colon or starts with a bracket",
    "string_too_short": "it is empty",
    "too_short": "it needs more entries",
    "tuple_type": "it should be a list",
    "dataclass_type": _FIELDS,
    "model_type": _FIELDS,
    "dict_type": _FIELDS,
}


def faults_in(
    error: ValidationError, first: int = 1, known: Mapping[str, Sequence[str]] | None = None
) -> list[tuple[str, str]]:
    """Each fault's place, with list entries counted from `first`, and a sentence about it.

    `known` lists the fields to offer for an unknown one, by the top field that it is under, or "".
    """
    faults = error.errors(include_url=False, include_input=False)
    parents = {fault["loc"][:length] for fault in faults for length in range(len(fault["loc"]))}
    found = []
    # A misspelt field is also a missing one, and the misspelling is the more useful to hear of.
    for fault in sorted(faults, key=lambda each: each["type"] == "missing"):
        kind, path = fault["type"], fault["loc"]
        if kind == "too_short" and path in parents:  # A list whose only entry is faulty.
            continue
        if kind in _UNKNOWN:
            names = (known or {}).get(str(path[0]) if path[1:] else "")
            advice = f"Choose from {', '.join(names)}" if names else "Check its spelling and indentation"
            text = f"there is no such field. {advice}"
        else:
            message = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            text = _PLAINER.get(kind, message)
            # A value that fits no member of a union is reported under the first one's class name.
            path = tuple(step for step in path if isinstance(step, int) or not step[:1].isupper())
        found.append((place_of(path, first), f"{text.rstrip('.')}."))
    return found


def place_of(path: Sequence[str | int], first: int = 0) -> str:
    steps = (f"[{step + first}]" if isinstance(step, int) else f".{step[:60]}" for step in path)
    return "".join(steps).lstrip(".")
