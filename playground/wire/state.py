"""Opaque provider state: stamped when it arrives, and replayed only where the stamp still fits."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from playground.core.message import Message, ProviderState
from playground.core.request import Request
from playground.wire.changes import Change, Changes
from playground.wire.fields import Json, json_object

SIGNS_THE_PREFIX = ("anthropic", "openrouter")
"""Claude's signatures cover everything before them, and OpenRouter passes them on."""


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


def without_stale_state(request: Request, messages: list[Message], changes: Changes) -> list[Message]:
    if not any(isinstance(part, ProviderState) for message in messages for part in message.parts):
        return messages
    stamp = _Stamp(request, messages)
    checked = []
    for message in messages:
        states = [part for part in message.parts if isinstance(part, ProviderState)]
        if any(state.provider != request.model.provider for state in states):
            changes.note(Change.STATE_FOREIGN)
            checked.append(_stateless(message))
        elif states and not _still_fits(message, states, str(stamp)):
            changes.note(Change.STATE_STALE)
            checked.append(_stateless(message))
        else:
            checked.append(message)
        stamp.add(message)
    return checked


def opened(state: ProviderState) -> Json:
    return json_object(state.data) or {}


def _still_fits(message: Message, states: list[ProviderState], stamp: str) -> bool:
    leads_somewhere = bool(message.text.strip() or message.tool_calls)
    return (
        message.role == "assistant"
        and leads_somewhere
        and all(state.prefix == stamp and opened(state) for state in states)
    )


def _stateless(message: Message) -> Message:
    return replace(message, parts=tuple(p for p in message.parts if not isinstance(p, ProviderState)))
