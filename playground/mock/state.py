"""What a provider keeps between calls: stored transcripts, and a prompt cache that follows breakpoints."""

import re
import threading
from collections.abc import Hashable
from itertools import accumulate

from cachetools import LRUCache

from playground.core.billing import CacheRules, Usage
from playground.core.counter import Counter
from playground.core.extra import Extra
from playground.core.message import Message
from playground.core.model import Model
from playground.core.request import Request
from playground.pricing import PromptCache, Stretch
from playground.tokens import shares_as_read

MAX_MODELS = 32
MAX_TRANSCRIPTS = 512
MAX_STORED_CHARACTERS = 50_000_000


class MockState:
    """Shared by any number of servers and threads. What was used least recently is forgotten first."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._caches = LRUCache[Model, PromptCache](MAX_MODELS)
        self._transcripts = LRUCache[str, tuple[Message, ...]](MAX_STORED_CHARACTERS, _size)

    def prompt_cache(self, model: Model) -> PromptCache:
        with self._lock:
            return self._caches.setdefault(model, PromptCache())

    def transcript(self, response_id: str) -> tuple[Message, ...] | None:
        with self._lock:
            return self._transcripts.get(response_id)

    def keep(self, response_id: str, messages: tuple[Message, ...]) -> None:
        with self._lock:
            self._transcripts[response_id] = messages


def _size(messages: tuple[Message, ...]) -> int:
    """Never so small that more than MAX_TRANSCRIPTS fit, nor so large that one does not."""
    characters = sum(len(message.text) for message in messages)
    return min(max(characters, MAX_STORED_CHARACTERS // MAX_TRANSCRIPTS), MAX_STORED_CHARACTERS)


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
