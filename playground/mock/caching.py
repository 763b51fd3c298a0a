"""What the mock's prompt cache makes of a request, going by the breakpoints that the request has."""

import re
from collections.abc import Hashable
from itertools import accumulate

from playground.core.billing import CacheRules, Usage
from playground.core.counter import Counter
from playground.core.extra import Extra
from playground.core.request import Request
from playground.pricing import PromptCache, Stretch
from playground.tokens import shares_as_read

_MARKER = re.compile(r'"(cache_control|prompt_cache_breakpoint)":\s*\{')


def cache_use(request: Request, counter: Counter, cache: PromptCache, rules: CacheRules, at: float) -> Usage:
    messages, parameters = request.messages, request.parameters
    sizes = [sum(shares.values()) for shares in shares_as_read(messages, counter)]
    keys: list[Hashable] = [(message.digest, size) for message, size in zip(messages, sizes, strict=True)]
    marked = [
        _is_marked(message.extra) or any(_is_marked(getattr(part, "extra", None)) for part in message.parts)
        for message in messages
    ]
    opening = counter.tools(request.tools, any(message.is_instruction for message in messages))
    if opening := opening + counter.parameters(parameters, bool(request.tools)).tokens:
        keys.insert(0, (request.tools, parameters.output_schema))
        sizes.insert(0, opening)
        marked.insert(0, any(_is_marked(tool.extra) for tool in request.tools))
    breakpoints = [number for number, is_marked in enumerate(marked, 1) if is_marked]
    options = parameters.extra.values.get("prompt_cache_options") if parameters.extra else None
    only_explicit = isinstance(options, dict) and options.get("mode") == "explicit"
    if _is_marked(parameters.extra) or not (rules.opt_in or only_explicit):
        breakpoints.append(len(keys))
    run = Stretch(keys, list(accumulate(sizes, initial=0)), 0, len(keys))
    rules = rules.lasting(parameters.cache_lifetime)
    return cache.use(rules, [run], at, parameters.cache_control, breakpoints).usage(rules)


def _is_marked(extra: Extra | None) -> bool:
    return extra is not None and _MARKER.search(extra.data) is not None
