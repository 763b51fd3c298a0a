"""A model that needs no key: an httpx transport that answers from the request bytes alone."""

from playground.mock.facts import Fact, standing_facts
from playground.mock.reading import statements
from playground.mock.server import MockServer
from playground.mock.state import MockState
from playground.mock.statement import Statement

__all__ = ["Fact", "MockServer", "MockState", "Statement", "standing_facts", "statements"]
