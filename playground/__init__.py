"""Context Playground: what a chat model was sent, what it cost, and what to send instead.

The names here are the whole public API (see docs/api.md). They load on first use.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playground.api import Applied, Fate, InputError, PlaygroundError, apply_policy, apply_policy_async

__all__ = ["Applied", "Fate", "InputError", "PlaygroundError", "apply_policy", "apply_policy_async"]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:  # so that type checkers still report a misspelt name

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'playground' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("playground.api"), name)
