"""A model that needs no key: an httpx transport that answers from the request bytes alone."""

from importlib import import_module
from typing import TYPE_CHECKING

from playground.mock.state import MockState

if TYPE_CHECKING:
    from playground.mock.facts import Fact, standing_facts
    from playground.mock.reading import statements
    from playground.mock.server import MockServer
    from playground.mock.statement import Statement

__all__ = ["Fact", "MockServer", "MockState", "Statement", "standing_facts", "statements"]
_HOMES = {
    "Fact": "facts",
    "MockServer": "server",
    "Statement": "statement",
    "standing_facts": "facts",
    "statements": "reading",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        """Its rules are slow to compile, and an empty page has no use for them."""
        if name not in _HOMES:
            raise AttributeError(name)
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
