"""Finding the texts that bear on a query: by shared words, or by meaning."""

from playground.text.search.embedding import Embedder, EndpointEmbedder, local_embedder
from playground.text.search.index import TextIndex, rarity
from playground.text.words import terms

__all__ = ["Embedder", "EndpointEmbedder", "TextIndex", "local_embedder", "rarity", "terms"]
