"""What a provider keeps between calls: prompt caches and stored transcripts."""

import threading

from cachetools import LRUCache

from playground.core.message import Message
from playground.core.model import Model
from playground.pricing import PromptCache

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
