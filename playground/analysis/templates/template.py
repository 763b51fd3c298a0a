"""A Template: what flattens a message list for one family of models. And the eight that are ours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from typing import Any

from playground.analysis.templates.sandbox import Output, run_ours
from playground.analysis.templates.tokenizers import Tokenizer, harmony
from playground.core.errors import InputError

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
