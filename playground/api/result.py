"""What `apply_policy` returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Fate:
    """What became of one message."""

    fate: str
    """`whole`, `retrieved`, `masked`, `summarised` or `dropped`."""
    why: str
    """A short phrase for people. Its wording may change."""
    score: float | None = None
    """For a retrieved turn, from 0 to 1, where the best match is 1."""


@dataclass(frozen=True, slots=True)
class Applied:
    messages: list[Any]
    """What to send, in the shape that you passed. A message that is sent as it is, is your own object."""
    tokens: int
    """The whole prompt, tool definitions included."""
    exact: bool
    """False if `tokens` is an estimate."""
    by_source: dict[str, int]
    fates: list[Fate] = field(repr=False)
    """One for each message that you passed, in order."""
    notes: list[Json] = field(repr=False)
    """Summaries and facts, as JSON values. Pass them to the next call, so that they are not made again."""
    over_budget: str = ""
    """Says by how much, if what must always be sent is more than the budget."""
    _write_request: Callable[[], Json] = field(default=dict, repr=False, compare=False)

    @property
    def request(self) -> Json:
        """The whole body in the model's own protocol, with the tools and the cache's markers."""
        return self._write_request()
