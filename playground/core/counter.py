"""What the layers above need of a token counter. Counts add up, so each message is counted once."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, Protocol

from playground.core.errors import Notice
from playground.core.message import Message
from playground.core.request import Parameters, Tool
from playground.core.sources import Source


class ParameterCount(NamedTuple):
    """What a request's parameters add to its input, such as an output schema."""

    tokens: int = 0
    exact: bool = True
    caveats: tuple[Notice, ...] = ()


class Counter(Protocol):
    """A request costs the sum of its messages, plus `tools`, `parameters` and `priming`."""

    @property
    def key(self) -> Hashable:
        """Equal for counters that count alike."""

    @property
    def priming(self) -> int:
        """Tokens that open the reply, paid once per request."""

    @property
    def keeps_reasoning(self) -> bool:
        """If not, the reasoning of the messages before the last user message comes off the sum."""

    def text(self, text: str) -> int: ...

    def message(self, message: Message) -> int:
        """Its content and its overhead."""

    def shares(self, message: Message) -> Mapping[Source, int]:
        """The same tokens by source: its own, and any media and reasoning."""

    def tool(self, tool: Tool) -> int:
        """One definition, without the wrapping that all of them share."""

    def tools(self, tools: Sequence[Tool], with_system: bool) -> int:
        """The definitions; 0 for none. Some models fold them into the system message if there is one."""

    def parameters(self, parameters: Parameters, with_tools: bool) -> ParameterCount: ...

    def is_exact(self, message: Message) -> bool:
        """Whether recordings show such a message counted exactly. A request with tools never is."""

    def caveats(self, message: Message) -> tuple[Notice, ...]: ...
