"""What a provider keeps between calls: prompt caches and stored transcripts."""

import threading
from collections import OrderedDict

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
        self._caches: OrderedDict[Model, PromptCache] = OrderedDict()
        self._transcripts: OrderedDict[str, tuple[tuple[Message, ...], int]] = OrderedDict()

    def prompt_cache(self, model: Model) -> PromptCache:
        with self._lock:
            if model not in self._caches:
                self._caches[model] = PromptCache()
            self._caches.move_to_end(model)
            if len(self._caches) > MAX_MODELS:
                self._caches.popitem(last=False)
            return self._caches[model]

    def transcript(self, response_id: str) -> tuple[Message, ...] | None:
        with self._lock:
            if response_id not in self._transcripts:
                return None
            self._transcripts.move_to_end(response_id)
            return self._transcripts[response_id][0]

    def keep(self, response_id: str, messages: tuple[Message, ...]) -> None:
        size = sum(len(message.text) for message in messages)
        with self._lock:
            self._transcripts[response_id] = messages, size
            self._transcripts.move_to_end(response_id)
            total = sum(size for _, size in self._transcripts.values())
            while len(self._transcripts) > MAX_TRANSCRIPTS or total > max(size, MAX_STORED_CHARACTERS):
                total -= self._transcripts.popitem(last=False)[1][1]
