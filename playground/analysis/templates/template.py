"""A Template, which flattens a message list for one family of models, and its Tokenizer. And ours."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from playground import tokens
from playground.analysis.templates.sandbox import Output, run_ours
from playground.core.errors import InputError

Split = tuple[list[int], list[bytes]]
"""Each token's id, and its bytes, which may be only part of a character."""

_HARMONY = {
    "<|return|>": 200002,
    "<|constrain|>": 200003,
    "<|channel|>": 200005,
    "<|start|>": 200006,
    "<|end|>": 200007,
    "<|message|>": 200008,
    "<|call|>": 200012,
}
_ONE_BYTE = re.compile(r"<0x([0-9A-F]{2})>")


@dataclass(frozen=True, eq=False)
class Tokenizer:
    name: str
    split: Callable[[str], Split]
    reads_markers: bool = False
    """It turns a marker's spelling into the marker's own token, whoever wrote it."""


@cache
def shipped(name: tokens.Vocabulary = "o200k_base") -> Tokenizer:
    @cache
    def piece(token: int) -> bytes:
        return tokens.encoding(name).decode_single_token_bytes(token)

    def split(text: str) -> Split:
        ids = tokens.encode(text, name)
        return ids, list(map(piece, ids))

    return Tokenizer(name, split)


@cache
def harmony() -> Tokenizer:
    """gpt-oss's own: o200k_base, and a few markers."""
    marker = re.compile(f"({'|'.join(map(re.escape, _HARMONY))})")

    def split(text: str) -> Split:
        whole: Split = [], []
        for part in marker.split(text):
            ids, pieces = ([_HARMONY[part]], [part.encode()]) if part in _HARMONY else shipped().split(part)
            whole[0].extend(ids)
            whole[1].extend(pieces)
        return whole

    return Tokenizer("o200k_harmony", split, reads_markers=True)


def from_file(name: str, path: Path) -> tuple[Tokenizer | None, frozenset[str]]:
    """A tokenizer.json and its special tokens. There is no Tokenizer without the `templates` extra."""
    try:
        import tokenizers
    except ImportError:
        return None, frozenset()
    try:
        loaded = tokenizers.Tokenizer.from_file(str(path))
        loaded.padding = loaded.truncation = None
        compiled = loaded.compile()
    except Exception as error:
        raise InputError(
            f"{path} is not a tokenizer that can be read ({error}). Download it again."
        ) from None
    added = dict(compiled.added_tokens)
    byte_of = _byte_alphabet() if "ByteLevel" in repr(loaded.decoder) else None

    @cache
    def piece(token: int) -> bytes:
        spelling: str = compiled.id_to_token(token) or ""
        if token in added:
            return spelling.encode()
        if byte_of:
            return b"".join(byte_of.get(letter) or letter.encode() for letter in spelling)
        one = _ONE_BYTE.fullmatch(spelling)
        return bytes.fromhex(one[1]) if one else spelling.replace("▁", " ").encode()

    def split(text: str) -> Split:
        ids = list(compiled.encode(text, add_special_tokens=False).ids)
        return ids, list(map(piece, ids))

    special = frozenset(token.content for token in added.values() if token.special)
    return Tokenizer(name, split, reads_markers=True), special


def _byte_alphabet() -> dict[str, bytes]:
    """Byte-level vocabularies spell a printable byte as itself, and the others as U+0100 and up."""
    printable = {*range(0x21, 0x7F), *range(0xA1, 0x100)} - {0xAD}
    others = (byte for byte in range(256) if byte not in printable)
    letters = {byte: byte for byte in printable} | dict(enumerate(others, 256))
    return {chr(letter): bytes([byte]) for letter, byte in letters.items()}


BUILT_IN = {
    "chatml": "ChatML",
    "llama3": "Llama 3",
    "mistral": "Mistral",
    "gemma": "Gemma",
    "deepseek": "DeepSeek",
    "phi": "Phi",
    "gpt-oss": "gpt-oss",
    "base": "Base model",
}


@dataclass(frozen=True, eq=False)
class Template:
    name: str
    label: str
    run: Callable[[Sequence[dict[str, Any]]], list[Output]]
    """Renders each set of variables: `messages`, `tools` and `add_generation_prompt`."""
    source: str = ""
    tokenizer: Tokenizer | None = None
    """The model's own, if we have it."""
    markers: frozenset[str] = frozenset()
    """Special tokens that its files declare. Others are recognised by their shape."""
    served: bool = False
    """A llama.cpp server renders it, and so has already made its own rewrites."""


@cache
def built_in(name: str) -> Template:
    if name not in BUILT_IN:
        raise InputError(f"{name!r} is not a built-in template. They are {', '.join(BUILT_IN)}.")
    source = (files("playground") / "data" / "templates" / f"{name}.jinja").read_text(encoding="utf-8")
    return Template(
        name,
        BUILT_IN[name],
        partial(run_ours, source),
        source,
        harmony() if name == "gpt-oss" else None,
        frozenset({"<|system|>", "<|user|>", "<|assistant|>"} if name == "phi" else ()),
    )
