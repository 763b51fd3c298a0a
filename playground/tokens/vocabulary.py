"""OpenAI's two vocabularies, read from the package and checked, so that counting needs no network."""

import binascii
import gzip
import hashlib
import threading
import zlib
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from playground.core.errors import PlaygroundError
from playground.families import Vocabulary

if TYPE_CHECKING:
    import tiktoken

PIECE = 500_000
"""Characters given to tiktoken at once. It panics on a run of about a million spaces."""
REMEMBERED_COUNTS = 200_000


class _Definition(NamedTuple):
    sha256: str
    pattern: str
    special_tokens: dict[str, int]


_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"

DEFINITIONS: dict[Vocabulary, _Definition] = {
    "o200k_base": _Definition(
        "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
        rf"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}|{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}"
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
        {"<|endoftext|>": 199999, "<|endofprompt|>": 200018},
    ),
    "cl100k_base": _Definition(
        "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
        r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
        {
            "<|endoftext|>": 100257,
            "<|fim_prefix|>": 100258,
            "<|fim_middle|>": 100259,
            "<|fim_suffix|>": 100260,
            "<|endofprompt|>": 100276,
        },
    ),
}

_loading = threading.Lock()
_loaded: dict[Vocabulary, "tiktoken.Encoding"] = {}
_counts: dict[tuple[Vocabulary, int, int], int] = {}


def encoding(name: Vocabulary = "o200k_base") -> "tiktoken.Encoding":
    """The tokenizer, loaded on first use."""
    if name not in _loaded:
        with _loading:
            if name not in _loaded:
                packed = files("playground") / "data" / "vocabularies" / f"{name}.tiktoken.gz"
                _loaded[name] = unpack(name, packed.read_bytes() if packed.is_file() else b"")
    return _loaded[name]


def unpack(name: Vocabulary, packed: bytes) -> "tiktoken.Encoding":
    """Builds the tokenizer from its gzipped file, or refuses a file that is not the published one."""
    import tiktoken

    definition = DEFINITIONS[name]
    try:
        data = gzip.decompress(packed)
    except (OSError, EOFError, zlib.error):
        data = b""
    if hashlib.sha256(data).hexdigest() != definition.sha256:
        raise PlaygroundError(f"The {name} vocabulary is missing or damaged. Reinstall Context Playground.")
    # Each line is a token in base64 and its rank, and the hash vouches that the ranks count up from 0.
    tokens = data.split()[::2]
    ranks = dict(zip(map(binascii.a2b_base64, tokens), range(len(tokens)), strict=True))
    return tiktoken.Encoding(
        name, pat_str=definition.pattern, mergeable_ranks=ranks, special_tokens=definition.special_tokens
    )


def encode(text: str, name: Vocabulary = "o200k_base") -> list[int]:
    """Token ids for any text. `<|endoftext|>` and its like are ordinary text, as they are to the API."""
    tokens: list[int] = []
    for start in range(0, len(text), PIECE):
        tokens += encoding(name).encode_ordinary(text[start : start + PIECE])
    return tokens


def count(text: str, name: Vocabulary = "o200k_base") -> int:
    """`len(encode(text))`, remembered under the text's hash so that no text is kept alive."""
    key = (name, len(text), hash(text))
    tokens = _counts.get(key)
    if tokens is None:
        if len(_counts) >= REMEMBERED_COUNTS:  # A plain dict, as an LRU cache is slower, and needs a lock.
            _counts.clear()
        tokens = _counts[key] = len(encode(text, name))
    return tokens
