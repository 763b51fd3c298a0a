"""Chooses the embedder for retrieval. An endpoint's work is billed as Calls, and never done for a preview."""

import threading
import time
from array import array
from collections.abc import Hashable, Sequence
from functools import partial

from cachetools import LRUCache

from playground.core.billing import Usage
from playground.core.errors import InputError, PlaygroundError
from playground.core.model import Model
from playground.engine.access import Access, Target
from playground.engine.calls import begin, completed, failed, new_call
from playground.store import Chat
from playground.text.search import Embedder, EndpointEmbedder, local_embedder
from playground.tokens import counter_for
from playground.wire import EMBEDDINGS_PATH, embed, embedding_body

_vectors = LRUCache[Hashable, Sequence[float]](8192)
"""An edit starts a conversation's indexes afresh. This keeps it from paying for the same text again."""
_lock = threading.Lock()


class NotEmbedded(Exception):
    """A preview needs a vector that would cost a call."""


def embedder_for(chat: Chat, access: Access, may_spend: bool, turn_id: str) -> Embedder:
    settings = chat.workspace.settings()
    if access.live and settings.embedding_model:
        target = access.target(Model.parse(settings.embedding_model), settings, Model.parse(chat.setup.model))
        key = (chat.workspace.id, target.base_url, target.model)
        return EndpointEmbedder(key, partial(_vectors_for, chat, access, target, key, may_spend, turn_id))
    if not access.may_embed:
        raise InputError("This shared server has no local embedding model. Switch the embed option off.")
    return local_embedder()


def _vectors_for(
    chat: Chat,
    access: Access,
    target: Target,
    key: Hashable,
    may_spend: bool,
    turn_id: str,
    texts: Sequence[str],
) -> list[Sequence[float]]:
    with _lock:
        known = {text: _vectors[key, text] for text in texts if (key, text) in _vectors}
    if missing := [text for text in dict.fromkeys(texts) if text not in known]:
        if not may_spend:
            raise NotEmbedded
        fetched = _send(chat, access, target, missing, turn_id)
        if len(fetched) != len(missing):
            raise InputError(f"{target.model} did not return one vector per text. Choose an embedding model.")
        known |= {text: array("f", vector) for text, vector in zip(missing, fetched, strict=True)}
        with _lock:
            _vectors.update({(key, text): known[text] for text in missing})
    return [known[text] for text in texts]


def _send(chat: Chat, access: Access, target: Target, texts: list[str], turn_id: str) -> list[list[float]]:
    endpoint = access.endpoint(target)
    tokens = sum(map(counter_for(target.model).text, texts))
    url = f"{target.base_url}{EMBEDDINGS_PATH}"
    call = new_call(chat, access, target, "embedding", url, {"history": tokens}, turn_id)
    begin(chat, access, call, embedding_body(target.model.name, texts))
    started = time.perf_counter()
    try:
        vectors, reported = embed(endpoint, target.model.name, texts)
    except PlaygroundError as error:
        chat.workspace.save(failed(call, error))
        raise
    chat.workspace.save(completed(call, reported, Usage(tokens), time.perf_counter() - started))
    return vectors
