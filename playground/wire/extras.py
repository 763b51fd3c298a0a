"""What one protocol says that we have no field for: extra keys, and opaque state with its stamp.

An Extra never holds a part's own text, so editing or redacting the text leaves no copy behind.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from playground.core.extra import Extra
from playground.core.message import Message, ProviderBlock, ProviderState
from playground.core.model import ProtocolName
from playground.core.request import Request
from playground.text.loose_json import Fields, Json, json_object, plain_key
from playground.wire.changes import Adjustment, Adjustments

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


SIGNS_THE_PREFIX = ("anthropic", "openrouter")
"""Claude's signatures cover everything before them, and OpenRouter passes them on."""
IMPORTED = "imported"
"""The stamp of state from a file, which any model of its protocol is given."""


class _Stamp:
    """A running digest of what a provider ties its state to: the model, and perhaps all that it was sent."""

    def __init__(self, request: Request, messages: Sequence[Message]) -> None:
        self._follows = request.model.provider in SIGNS_THE_PREFIX
        seed: list[object] = [request.model.name]
        if self._follows:  # Instructions and tools may be moved to the top, wherever they stand.
            seed += [request.tools, [message.digest for message in messages if message.is_instruction]]
        self._hash = hashlib.blake2b(ascii(seed).encode(), digest_size=10)

    def add(self, message: Message) -> None:
        if self._follows:
            self._hash.update(message.digest.encode())

    def __str__(self) -> str:
        return self._hash.hexdigest()


def stamp_after(request: Request, messages: Sequence[Message]) -> str:
    """The stamp for state in a reply to `messages`."""
    stamp = _Stamp(request, messages)
    for message in messages:
        stamp.add(message)
    return str(stamp)


def without_stale_state(request: Request, messages: list[Message], changes: Adjustments) -> list[Message]:
    if not any(map(has_state, messages)):
        return messages
    stamp = _Stamp(request, messages)
    checked = []
    for message in messages:
        states = [part for part in message.parts if isinstance(part, ProviderState)]
        reasoned = any(opened(state).keys() - {"id", "phase"} for state in states)
        if not all(state.is_for(request.model) for state in states):
            changes.note(Adjustment.STATE_FOREIGN, times=reasoned)
            checked.append(without_state(message))
        elif states and not _still_fits(message, states, str(stamp)):
            changes.note(Adjustment.STATE_STALE, times=reasoned)
            checked.append(without_state(message))
        else:
            checked.append(message)
        stamp.add(message)
    return checked


def stamped(request: Request, arranged: Sequence[Message]) -> Request:
    """Ties the signatures in a body that was read to what came before them there."""
    stamp, stamps = _Stamp(request, arranged), {}
    for message in arranged:
        stamps[message.id] = str(stamp)
        stamp.add(with_stamp(message, stamps[message.id]))
    messages = (with_stamp(message, stamps.get(message.id, "")) for message in request.messages)
    return replace(request, messages=tuple(messages))


def with_stamp(message: Message, stamp: str) -> Message:
    if not has_state(message):
        return message
    parts = (replace(p, prefix=stamp) if isinstance(p, ProviderState) else p for p in message.parts)
    return replace(message, parts=tuple(parts))


def has_state(message: Message) -> bool:
    return any(isinstance(part, ProviderState) for part in message.parts)


def opened(state: ProviderState | ProviderBlock) -> Json:
    return json_object(state.data) or {}


def _still_fits(message: Message, states: list[ProviderState], stamp: str) -> bool:
    leads_somewhere = message.has_content
    return (
        message.role == "assistant"
        and leads_somewhere
        and all(state.prefix in (stamp, IMPORTED) and opened(state) for state in states)
    )


def without_state(message: Message) -> Message:
    return replace(message, parts=tuple(p for p in message.parts if not isinstance(p, ProviderState)))
