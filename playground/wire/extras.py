"""Keeps the keys that we have no field for, and puts them back.

An Extra never holds a part's own text, so editing or redacting the text leaves no copy behind.
"""

from playground.core.extra import Extra
from playground.core.model import ProtocolName
from playground.text.loose_json import Fields, Json, plain_key

LOG_KEYS = "id timestamp created_at time weight enabled pinned metadata usage model"
"""Keys that an application's log adds to a message, and that no provider takes."""


def leftover(protocol: ProtocolName, holder: Fields, known: str, *spelling: str) -> Extra | None:
    """`known` lists the keys that were read, with a dot for one inside another: "id function.name"."""
    rest = _without(holder.raw, [tuple(map(plain_key, path.split("."))) for path in known.split()])
    if known.endswith(LOG_KEYS):  # Not even an empty one is sent.
        rest = {key: value for key, value in rest.items() if key not in LOG_KEYS.split()}
    marks = tuple(filter(None, spelling))
    return Extra(protocol, as_json(rest, holder.place), marks) if rest or marks else None


def as_json(value: Json, place: str) -> str:
    return Fields({"other keys": value}, place).json("other keys")


def _without(raw: Json, known: list[tuple[str, ...]]) -> Json:
    rest = {}
    for key, value in raw.items():
        below = [path[1:] for path in known if path[0] == plain_key(key)]
        if not below or (value in (None, "") and key == key.lower()):  # We would not write an empty one.
            rest[key] = value
        elif isinstance(value, dict) and () not in below and (inner := _without(value, below)):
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
