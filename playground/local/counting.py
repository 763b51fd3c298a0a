"""Counts with a local model's own tokenizer and template, by asking its process."""

from dataclasses import replace
from functools import lru_cache
from threading import Lock

from cachetools import LRUCache, cached

from playground.core.errors import ProviderError
from playground.core.model import Model
from playground.families import Counting, family_of
from playground.local.process import ModelProcess, loaded
from playground.text.loose_json import to_bytes
from playground.tokens.counter import FamilyCounter


class LocalCounter(FamilyCounter):
    """A template may add text that belongs to no message, so a request's total is the server's to give."""

    def __init__(self, model: Model, process: ModelProcess) -> None:
        counting, self.own_system = _measured(process)
        """The tokens of the system text that the template adds to a request that has none."""
        super().__init__(model, replace(family_of(model), counting=counting))
        self.key = (model, self.rules)

    def _count(self, text: str) -> int:
        return _tokens(self.model, text) if text else 0


def local_counter(model: Model) -> LocalCounter:
    return _counter(model, loaded(model))


_counter = lru_cache(maxsize=8)(LocalCounter)


@cached(LRUCache(50_000), key=lambda model, text: (model, len(text), hash(text)), lock=Lock())
def _tokens(model: Model, text: str) -> int:
    with (process := loaded(model)).watched():
        return len(process.server.tokenize(text, opens=False)[0])


def _measured(process: ModelProcess) -> tuple[Counting, int]:
    """The markers around a message, from the size of a few requests whose every message is one token."""

    def markers(*roles: str) -> int:
        body = to_bytes({"messages": [{"role": role, "content": "a"} for role in roles]})
        return process.server.input_tokens(body) - len(roles)

    alone = markers("user")
    exchange = markers("user", "assistant", "user") - alone
    try:
        each = markers("user", "user") - alone
        priming = markers("system", "user") - 2 * each
    except ProviderError:  # Some templates take no system message, or only turns that alternate.
        each = exchange // 2
        priming = alone - each
    counting = Counting(exact=True, priming=max(0, priming), per_message=each, per_reply=exchange - 2 * each)
    return counting, max(0, alone - each - counting.priming)
