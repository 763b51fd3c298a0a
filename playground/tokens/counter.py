"""Counts a request the way its model's provider does: the text, and what is wrapped around it."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

from playground.core.counter import Counter
from playground.core.message import Message, Text, ToolCall
from playground.core.model import Model
from playground.core.request import Request, Tool
from playground.families import Counting, family_of
from playground.tokens.definitions import as_json, as_namespace, compact
from playground.tokens.vocabulary import count


class FamilyCounter:
    def __init__(self, family: Counting, correction: float) -> None:
        self.family = family
        self.correction = correction
        self.key: Hashable = (family, correction)
        self.priming = family.priming if family.exact else self._corrected(family.priming)

    def text(self, text: str) -> int:
        tokens = self._count(text)
        return tokens if self.family.exact else self._corrected(tokens)

    def message(self, message: Message) -> int:
        family = self.family
        tokens = family.per_message + self._count(message.text)
        if message.name:
            tokens += family.per_name + self._count(message.name)
        if calls := message.tool_calls:
            tokens += sum(map(self._call, calls))
            if len(calls) > 1:
                tokens += family.parallel + family.per_parallel_call * len(calls)
        elif message.role == "assistant":
            tokens += family.per_reply
        return tokens if self.correction == 1 or self.is_exact(message) else self._corrected(tokens)

    def tools(self, tools: Sequence[Tool], with_system: bool) -> int:
        if not tools:
            return 0
        wrapping = self.family.tools_with_system if with_system else self.family.tools_alone
        return self._corrected(wrapping + _definitions(tuple(tools), self.family))

    def is_exact(self, message: Message) -> bool:
        return (
            self.family.exact
            and message.role in ("system", "user", "assistant")
            and not message.name
            and len(message.parts) == 1
            and isinstance(message.parts[0], Text)
            and bool(message.text)
        )

    def _call(self, call: ToolCall) -> int:
        # The name heads the result too. It is counted here because a result need not carry it.
        name = self._count(f"functions.{call.name}")
        return self.family.per_call + 2 * name + self._count(compact(call.arguments))

    def _count(self, text: str) -> int:
        return round(count(text, self.family.vocabulary) * self.family.scale)

    def _corrected(self, tokens: int) -> int:
        return round(tokens * self.correction)


@lru_cache(maxsize=64)
def _definitions(tools: tuple[Tool, ...], family: Counting) -> int:
    shown = as_namespace(tools) if family.definitions == "namespace" else as_json(tools)
    return round(count(shown, family.vocabulary) * family.scale)


@lru_cache(maxsize=256)
def counter_for(model: Model, correction: float = 1) -> Counter:
    """The model's counter. `correction` scales its estimates, and leaves its exact counts alone."""
    return FamilyCounter(family_of(model).counting, correction)


def count_request(request: Request, counter: Counter) -> int:
    with_system = any(message.is_instruction for message in request.messages)
    return (
        sum(map(counter.message, request.messages))
        + counter.tools(request.tools, with_system)
        + counter.priming
    )
