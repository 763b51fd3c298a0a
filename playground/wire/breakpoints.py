"""Cache breakpoints: the markers that a body came with, or else our own.

A request hits only where an earlier one was marked. Facts and documents are joined to the newest user
message and are gone from it on the next call, so a marker at the end alone would never be hit. Ours go
after the system text, before each of the last two user messages, and at the end.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from playground.core.model import Model
from playground.core.request import CacheLifetime, Parameters, Request
from playground.families import family_of
from playground.text.loose_json import Json
from playground.wire.changes import Adjustment, Adjustments

CLAUDE, OPENAI = "cache_control", "prompt_cache_breakpoint"
_CLAUDES_LIFETIMES: tuple[CacheLifetime, ...] = ("1h", "5m")
_MARKABLE = ("text", "input_text", "image", "image_url", "input_image", "document", "tool_use", "tool_result")


def marker_for(model: Model) -> str:
    """The key that marks a breakpoint for this model; empty if it takes none."""
    family = family_of(model)
    if model.protocol == "anthropic" or (model.provider, family.maker) == ("openrouter", "anthropic"):
        return CLAUDE
    is_openai = model.provider in ("openai", "openai-responses")
    return OPENAI if is_openai and family.cache and family.cache.bills_writes else ""


def takes_breakpoints(model: Model) -> bool:
    """Whether `Parameters.cache_control` changes this model's requests."""
    return bool(marker_for(model))


def marked(holder: object) -> Iterator[Json]:
    """The tools, blocks and body that carry a marker, in the order in which the cache reads them."""
    if isinstance(holder, dict):
        for name in ("tools", "system", "messages", "input", "content", "output"):
            for each in holder[name] if isinstance(holder.get(name), list) else ():
                yield from marked(each)
        if holder.get(CLAUDE) or holder.get(OPENAI):
            yield holder


def with_cache_of(body: Json, parameters: Parameters) -> Parameters:
    holders = list(marked(body))
    lifetime = _longest(holders) or parameters.cache_lifetime
    return replace(parameters, cache_control=bool(holders), cache_lifetime=lifetime)


def place(body: Json, request: Request, changes: Adjustments) -> None:
    """Marks a body in place. Markers that it was imported with are kept, and none is added to them."""
    parameters, key = request.parameters, marker_for(request.model)
    own = list(marked(body))
    for holder in own:
        for name in (CLAUDE, OPENAI):
            is_refused = request.model.provider == "openai" and name != key
            if name in holder and (is_refused or not parameters.cache_control):
                changes.note(Adjustment.KEY_DROPPED, name, times=parameters.cache_control)
                del holder[name]
    own = list(marked(body))
    if not (key and parameters.cache_control):
        return
    lifetime = parameters.cache_lifetime if parameters.cache_lifetime in _CLAUDES_LIFETIMES else None
    marker = {"type": "ephemeral"} | ({"ttl": lifetime} if lifetime else {})
    if own and (key == OPENAI or lifetime == _longest(own)):
        return
    for holder in own or _our_places(body, request.model):
        holder[key] = marker if key == CLAUDE else {"mode": "explicit"}
    for name in (CLAUDE, OPENAI):  # Another protocol's markers have been translated, not lost.
        changes.withdraw(Adjustment.KEY_DROPPED, name)


def states_lifetime(body: Json, lifetime: CacheLifetime) -> bool:
    return lifetime == _longest(list(marked(body)))


def _our_places(body: Json, model: Model) -> list[Json]:
    messages: list[Json] = body.get("messages") or body.get("input") or []
    leading = len(list(takewhile(lambda each: each.get("role") in ("system", "developer"), messages)))
    asked = [at for at, each in enumerate(messages) if at > leading and _opens_a_turn(each)]
    # OpenAI marks the end itself, and Anthropic takes that marker at the top level.
    ends = [leading, *asked[-2:], *([len(messages)] if model.provider == "openrouter" else ())]
    places = [_last_block(body, "system", model)]
    for end in ends:
        earlier = (_last_block(messages[at], "content", model) for at in reversed(range(end)))
        places.append(next(filter(None, earlier), None))
    return [*filter(None, places), *([body] if model.protocol == "anthropic" else ())]


def _opens_a_turn(message: Json) -> bool:
    content = message.get("content")
    only_results = isinstance(content, list) and all(each.get("type") == "tool_result" for each in content)
    return message.get("role") == "user" and not only_results


def _last_block(holder: Json, name: str, model: Model) -> Json | None:
    """The last block that can carry a marker. Plain text becomes a block for the purpose."""
    is_responses = model.protocol == "openai-responses"
    if is_responses and holder.get("role") == "assistant":  # Only input can be marked there.
        return None
    name = "output" if holder.get("type") == "function_call_output" else name
    if isinstance(text := holder.get(name), str) and text.strip():
        holder[name] = [{"type": "input_text" if is_responses else "text", "text": text}]
    blocks = holder[name] if isinstance(holder.get(name), list) else []
    return next((block for block in reversed(blocks) if block.get("type") in _MARKABLE), None)


def _longest(holders: list[Json]) -> CacheLifetime | None:
    asked = [marker.get("ttl") for holder in holders if isinstance(marker := holder.get(CLAUDE), dict)]
    return next((lifetime for lifetime in _CLAUDES_LIFETIMES if lifetime in asked), None)
