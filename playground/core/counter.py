"""What the layers above need of a token counter. Counts add up, so each message is counted once."""

from collections.abc import Hashable, Sequence
from typing import Protocol

from playground.core.message import Message
from playground.core.request import Tool


class Counter(Protocol):
    """A request costs the sum of its messages, plus `tools`, plus `priming`."""

    @property
    def key(self) -> Hashable:
        """Equal for counters that count alike."""

    @property
    def priming(self) -> int:
        """Tokens that open the reply, paid once per request."""

    def text(self, text: str) -> int: ...

    def message(self, message: Message) -> int:
        """Its content and its overhead."""

    def tools(self, tools: Sequence[Tool], with_system: bool) -> int:
        """The definitions; 0 for none. Some models fold them into the system message if there is one."""

    def is_exact(self, message: Message) -> bool:
        """Whether recordings show such a message counted exactly. A request with tools never is."""
