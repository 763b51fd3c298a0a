"""AssemblyInputs: all that a request is assembled from, apart from the conversation and the policy."""

from collections.abc import Sequence
from dataclasses import dataclass

from playground.core.counter import Counter, ParameterCount
from playground.core.message import Message, Role
from playground.core.note import Note
from playground.core.request import Tool
from playground.text.search import Embedder


@dataclass(frozen=True, slots=True)
class AssemblyInputs:
    counter: Counter
    tools: tuple[Tool, ...] = ()
    notes: Sequence[Note] = ()
    """Oldest first, stale ones and all. The last one that still holds is used."""
    roles_off: tuple[Role, ...] = ()
    window: int | None = None
    reply_reserve: int = 0
    rules: str = ""
    """Standing text, joined to the first system message or sent as one."""
    documents: str = ""
    """Framed passages, joined to the front of the new message."""
    summary_prompt: str = ""
    """Empty for the built-in one."""
    summary_window: int | None = None
    """The window of the model that writes Notes. What does not fit it is read in passes."""
    embedder: Embedder | None = None
    """For the `embed` option. Without one, plain `embed` uses the local model."""
    parameters: ParameterCount = ParameterCount()  # noqa: RUF009 (frozen)
    cache_prices: tuple[float, float] = (0.1, 1.25)
    """Of a token that the model's cache serves and of one that it does not, as shares of the input price."""

    def is_on(self, message: Message) -> bool:
        return message.enabled and message.role not in self.roles_off
