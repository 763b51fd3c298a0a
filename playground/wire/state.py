"""Opaque provider state: stamped when it arrives, and replayed only where the stamp still fits."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from playground.core.message import Message, ProviderBlock, ProviderState
from playground.core.request import Request
from playground.text.loose_json import Json, json_object
from playground.wire.changes import Adjustment, Adjustments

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
