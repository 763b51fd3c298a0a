"""What a provider's usage object says besides the token counts that every protocol has."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from playground.core.billing import Charges, Usage
from playground.text.loose_json import Json, objects_in

_USUAL = (None, "", "standard", "default", "auto", "global", "not_available", "on_demand", "unspecified")
_TIERS = ("speed", "service_tier", "serviceTier")
_COUNTED = re.compile(
    r"^(total|prompt|input|completion|output|candidates|thoughts)_?tokens?(count)?$|cache|cost|reasoning|thinking"
    r"|text_tokens|image_tokens|prediction_tokens|time|latency|duration|seconds|per_sec|_ms$|web_fetch_requests",
    re.IGNORECASE,
)
"""Fields that are priced, are part of one that is, or cost nothing."""
_SEARCHES = "server_tool_use.web_search_requests"


def charges_in(
    usage: object, tier: object = None, searches: int = 0, unpriced: Iterable[str] = ()
) -> Charges | None:
    """None if there is nothing to add. The other arguments are for what a reply says outside its usage."""
    if not isinstance(usage, dict):
        return None
    counts, unknown = dict(_counts(usage)), list(unpriced)
    searches = int(counts.pop(_SEARCHES, searches))
    unknown += [name[:60] for name in counts if not _is_counted(name)]
    if (place := usage.get("inference_geo")) not in _USUAL:
        unknown.append(f"inference_geo {str(place)[:20]}")
    named = (str(each).lower()[:20] for each in (*map(usage.get, _TIERS), tier) if each)
    chosen = next((each for each in named if each not in _USUAL), "")
    others = tuple(_others(usage.get("iterations")))
    return (
        Charges(chosen, searches, others, tuple(unknown)) if chosen or searches or others or unknown else None
    )


def claude_usage(usage: object) -> Usage:
    """`input_tokens` leaves out what the cache read or wrote."""
    cached = tokens(usage, "cache_read_input_tokens")
    written = tokens(usage, "cache_creation_input_tokens")
    return Usage(
        input=tokens(usage, "input_tokens") + cached + written,
        cached=cached,
        output=tokens(usage, "output_tokens"),
        cache_write=written,
        reasoning=tokens(usage, "output_tokens_details", "thinking_tokens"),
        cache_write_1h=tokens(usage, "cache_creation", "ephemeral_1h_input_tokens"),
    )


def tokens(holder: Any, *path: str) -> int:
    """A count from a usage object, or 0 where there is none."""
    for name in path:
        holder = holder.get(name) if isinstance(holder, dict) else None
    return int(holder) if type(holder) in (int, float) and 0 <= holder < 1e12 else 0


def _others(iterations: object) -> Iterator[tuple[str, str, Usage]]:
    """The top-level counts cover only the messages of the model that gave the reply."""
    entries = objects_in(iterations) if iterations else []
    served_by = next((each.get("model") for each in entries if each.get("type") == "fallback_message"), None)
    for each in entries:
        kind, model = str(each.get("type"))[:40], str(each.get("model") or "")[:100]
        was_declined = served_by and model not in ("", served_by)
        if was_declined or kind not in ("message", "fallback_message"):
            yield kind, model, claude_usage(each)


def _counts(holder: Json, prefix: str = "") -> Iterator[tuple[str, float]]:
    """Each number above 0, by its path."""
    for name, value in holder.items():
        if type(value) is dict and prefix.count(".") < 3:
            yield from _counts(value, f"{prefix}{name}.")
        elif type(value) in (int, float) and 0 < value < 1e12:
            yield prefix + name, value
        elif type(value) is list and name.endswith("TokensDetails"):  # Gemini's, by kind of media.
            sounds = (each for each in objects_in(value) if each.get("modality") == "AUDIO")
            yield from (("audio", tokens(each, "tokenCount")) for each in sounds)


@lru_cache(maxsize=512)
def _is_counted(path: str) -> bool:
    return "audio" not in path and bool(_COUNTED.search(path))
