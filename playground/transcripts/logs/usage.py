"""Token counts under any framework's names, as one Usage."""

from functools import cache

from playground import wire
from playground.core.billing import Usage
from playground.text.loose_json import as_object, number, plain_key

_INPUT = "prompt_tokens input_tokens promptTokenCount prompt_eval_count tokens_sent input prompt"
_OUTPUT = "completion_tokens output_tokens candidatesTokenCount eval_count tokens_received output completion"
_TOTAL = "total_tokens totalTokenCount total"
_CACHED_WITHIN = """prompt_tokens_details.cached_tokens input_tokens_details.cached_tokens
    input_token_details.cache_read prompt_details.cache_read inputTokenDetails.cacheReadTokens
    prompt_cache_hit_tokens cachedContentTokenCount"""
_CACHED = """cache_read_input_tokens cached_input_tokens cached_tokens cache_read_tokens cache_read
    input_cache_read input_cached_tokens input_tokens.cached details.cache_read_tokens
    details.cache_read_input_tokens"""
_WRITTEN_WITHIN = """prompt_tokens_details.cache_write_tokens prompt_tokens_details.cache_creation_tokens
    input_tokens_details.cache_write_tokens input_token_details.cache_creation prompt_details.cache_write
    inputTokenDetails.cacheWriteTokens"""
_WRITTEN = """cache_creation_input_tokens cache_write_input_tokens cache_write_tokens cache_write
    input_cache_creation extra.cache_creation_input_tokens details.cache_write_tokens
    details.cache_creation_input_tokens"""
_FOR_AN_HOUR = """cache_creation.ephemeral_1h_input_tokens input_token_details.ephemeral_1h_input_tokens
    prompt_tokens_details.cache_creation_token_details.ephemeral_1h_input_tokens"""
_REASONING = """completion_tokens_details.reasoning_tokens output_tokens_details.reasoning_tokens
    output_tokens_details.thinking_tokens output_token_details.reasoning completion_details.reasoning
    reasoning_output_tokens reasoning_tokens output_reasoning output_reasoning_tokens thoughtsTokenCount
    details.reasoning_tokens extra.reasoning_tokens reasoning"""
_PROVIDERS_OWN = {"iterations", "server_tool_use", "speed", "service_tier", "inference_geo"}


def read_usage(
    raw: object, *, cache_apart: bool | None = None, reasoning_apart: bool = False
) -> Usage | None:
    """None if it counts nothing.

    Some logs count cached tokens within the input and some beside it. A total settles which. Without one,
    `cache_apart` says what the format does, and by default only Anthropic's own names mean "beside".
    `reasoning_apart` does the same for reasoning and the output.
    """
    counts = _counts(raw)

    def count(names: str) -> int:
        return next(filter(None, map(counts.get, _keys(names))), 0)

    given, output, reasoning, total = count(_INPUT), count(_OUTPUT), count(_REASONING), count(_TOTAL)
    cached, written = count(f"{_CACHED_WITHIN} {_CACHED}"), count(f"{_WRITTEN_WITHIN} {_WRITTEN}")
    cache, rest = cached + written, max(0, total - given - output)
    if cache > given:
        cache_apart = True
    elif count(f"{_CACHED_WITHIN} {_WRITTEN_WITHIN}"):
        cache_apart = False
    elif total:
        cache_apart = rest in (cache, cache + reasoning)
    elif cache_apart is None:
        cache_apart = bool(
            count("input_tokens") and count("cache_read_input_tokens cache_creation_input_tokens")
        )
    if cache_apart:
        given, rest = given + cache, max(0, rest - cache)
    output += min(rest, reasoning) if total else (reasoning if reasoning_apart or reasoning > output else 0)
    # A framework mixes numbers of its own among the counts, so only a provider's object is searched.
    charges = wire.charges_in(raw) if not _PROVIDERS_OWN.isdisjoint(as_object(raw)) else None
    usage = Usage(given, cached, output, written, reasoning, count(_FOR_AN_HOUR), charges)
    return usage if given or output else None


@cache
def _keys(names: str) -> tuple[str, ...]:
    return tuple(map(plain_key, names.split()))


def _counts(raw: object, prefix: str = "", depth: int = 3) -> dict[str, int]:
    counts: dict[str, int] = {}
    for key, value in as_object(raw).items():
        if isinstance(value, dict) and depth:
            counts |= _counts(value, prefix + plain_key(key), depth - 1)
        elif amount := number(value):
            counts[prefix + plain_key(key)] = int(amount)
    return counts
