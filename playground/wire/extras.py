"""Keeps the keys that we have no field for, and puts them back.

An Extra never holds a part's own text, so editing or redacting the text leaves no copy behind.
"""

from functools import lru_cache

from playground.core.extra import Extra
from playground.core.model import ProtocolName
from playground.text.loose_json import Fields, Json, plain_key

LOG_KEYS = "id timestamp created_at time weight enabled pinned metadata usage model"
"""Keys that an application's log adds to a message, and that no provider takes."""


def leftover(protocol: ProtocolName, holder: Fields, known: str, *spelling: str) -> Extra | None:
    """`known` lists the keys that were read, with a dot for one inside another: "id function.name"."""
    rest = _without(holder.raw, _paths(known))
    if known.endswith(LOG_KEYS):  # Not even an empty one is sent.
        rest = {key: value for key, value in rest.items() if key not in LOG_KEYS.split()}
    marks = tuple(filter(None, spelling))
    return Extra(protocol, as_json(rest, holder.place), marks) if rest or marks else None


def as_json(value: Json, place: str) -> str:
    return Fields({"other keys": value}, place).json("other keys")


@lru_cache(maxsize=256)
def _paths(known: str) -> dict[str, str | None]:
    """For each key, the known keys inside it, or None if all of it is known."""
    inside: dict[str, list[str]] = {}
    for path in known.split():
        name, _, below = path.partition(".")
        inside.setdefault(plain_key(name), []).append(below)
    return {name: " ".join(below) if all(below) else None for name, below in inside.items()}


def _without(raw: Json, known: dict[str, str | None]) -> Json:
    rest = {}
    for key, value in raw.items():
        name = plain_key(key)
        if name not in known or (value in (None, "") and key == key.lower()):  # We write no empty one.
            rest[key] = value
        elif isinstance(value, dict) and (below := known[name]) and (inner := _without(value, _paths(below))):
            rest[key] = inner
    return rest


def merged(ours: Json, theirs: Json) -> Json:
    """Both objects' keys, at any depth. Where they disagree, ours stands."""
    both, names = dict(ours), {plain_key(key): key for key in ours}
    for key, value in theirs.items():
        name = names.get(plain_key(key))
        if name is None:
            both[key] = value
        elif isinstance(value, dict) and isinstance(ours[name], dict):
            both[name] = merged(ours[name], value)
    return both


def with_extra(written: Json, extra: Extra | None) -> Json:
    """For a message that has been arranged, which leaves only the Extras of the protocol being written."""
    return merged(written, extra.values) if extra else written


def spelled(extra: Extra | None, mark: str) -> bool:
    return extra is not None and mark in extra.spelling
