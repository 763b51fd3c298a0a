"""Finding the texts that bear on a query: by shared words, or by meaning."""

from playground.search.embedding import Embedder, EndpointEmbedder, local_embedder
from playground.search.index import TextIndex, rarity
from playground.search.words import terms

__all__ = ["Embedder", "EndpointEmbedder", "TextIndex", "local_embedder", "rarity", "terms"]
