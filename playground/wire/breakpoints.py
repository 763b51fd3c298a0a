"""Anthropic's `cache_control` markers: those that a body came with, or else our own."""

from collections.abc import Iterator
from dataclasses import replace

from playground.core.parameters import CacheLifetime, Parameters
from playground.wire.changes import Change, Changes
from playground.wire.fields import Json

MARKER = "cache_control"
LIFETIMES: tuple[CacheLifetime, ...] = ("1h", "5m")


def marked(holder: object) -> Iterator[Json]:
    """The tools, blocks and body that carry a marker, in the order in which the cache reads them."""
    if isinstance(holder, dict):
        for name in ("tools", "system", "messages", "content"):
            for each in holder[name] if isinstance(holder.get(name), list) else ():
                yield from marked(each)
        if holder.get(MARKER):
            yield holder


def with_cache_of(body: Json, parameters: Parameters) -> Parameters:
    markers = [holder[MARKER] for holder in marked(body)]
    return replace(parameters, cache_control=bool(markers), cache_lifetime=_longest(markers))


def place(body: Json, parameters: Parameters, changes: Changes) -> None:
    """Marks a body in place. Markers that it was imported with are kept, and none is added to them."""
    own, lifetime = list(marked(body)), parameters.cache_lifetime
    if not parameters.cache_control:
        for holder in own:
            del holder[MARKER]
        return
    if lifetime not in (None, *LIFETIMES):
        changes.note(Change.LIFETIME, lifetime)
        lifetime = None
    marker = {"type": "ephemeral"} | ({"ttl": lifetime} if lifetime else {})
    if not own:
        if isinstance(body.get("system"), str):
            body["system"] = [{"type": "text", "text": body["system"]}]
        # The system text still hits after history is trimmed. At the top level, a marker follows the end.
        own = [*body.get("system", [])[-1:], body]
    elif lifetime == _longest([holder[MARKER] for holder in own]):
        return
    for holder in own:
        holder[MARKER] = marker


def _longest(markers: list[object]) -> CacheLifetime | None:
    asked = [marker.get("ttl") for marker in markers if isinstance(marker, dict)]
    return next((lifetime for lifetime in LIFETIMES if lifetime in asked), None)
