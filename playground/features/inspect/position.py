"""Where each instruction, document and fact stands in the token sequence.

This is position and nothing more. No attention is measured.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from playground.analysis.checks import reading_of
from playground.analysis.templates import Prompt
from playground.core.message import Message
from playground.features.inspect.sequence import Tokens
from playground.text.facts import stated_facts
from playground.text.framing import unframe
from playground.text.sentences import sentences

Kind = Literal["instruction", "document", "fact"]
LONG_CONTEXT = 2000
MIDDLE = (0.2, 0.8)


@dataclass(frozen=True, slots=True)
class Landmark:
    kind: Kind
    message: int
    text: str
    first: int | None
    """Its first token, from 0. None if the template dropped it."""
    length: int = 0
    buried: bool = False


def landmarks(prompt: Prompt, tokens: Tokens) -> list[Landmark]:
    return [place(prompt, tokens, kind, at, text) for kind, at, text in _worth_placing(prompt.messages)]


def place(prompt: Prompt, tokens: Tokens, kind: Kind, message: int, text: str) -> Landmark:
    """It is buried if all of it lies in the middle of a long prompt."""
    if message not in prompt.extents:
        return Landmark(kind, message, text, None)
    start = prompt.find(message, text)
    start, stop = prompt.extents[message] if start is None else (start, start + len(text))
    first, last, total = tokens.index_at(start), tokens.index_at(stop - 1), len(tokens)
    buried = total >= LONG_CONTEXT and first >= MIDDLE[0] * total and last <= MIDDLE[1] * total
    return Landmark(kind, message, text, first, last + 1 - first, buried)


def _worth_placing(messages: Sequence[Message]) -> Iterator[tuple[Kind, int, str]]:
    for at, message in enumerate(messages):
        if message.role == "assistant":
            continue
        blocks, outside = unframe(message.text)
        for block in blocks:
            if block.tag in ("facts", "summary"):
                yield from (("fact", at, sentence) for sentence in sentences(block.text))
            elif block.tag != "documents":
                yield "document", at, block.text
        if message.role == "tool":
            if outside:
                yield "document", at, outside
            continue
        orders = [instruction.text for instruction in reading_of(message).instructions]
        if message.is_instruction and outside and not orders:
            orders = [outside]
        yield from (("instruction", at, order) for order in orders)
        for fact in stated_facts(outside):
            if not any(fact.clause in order for order in orders):
                yield "fact", at, fact.clause
