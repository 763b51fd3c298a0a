"""A text as the tokens that a model reads, and where each instruction, document and fact stands in them.

This is position and nothing more. No attention is measured.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import Literal

from playground.analysis.checks import reading_of
from playground.analysis.templates import Prompt
from playground.analysis.templates.template import Tokenizer, shipped
from playground.core.message import Message
from playground.text.facts import stated_facts
from playground.text.framing import unframe
from playground.text.sentences import sentences

_CONTINUATIONS = bytes(range(0x80, 0xC0))
"""The bytes of UTF-8 that do not start a character."""
_MOST_MATCHES = 2000


@dataclass(frozen=True, slots=True)
class Cluster:
    """One token, or the few that it takes to spell whole characters."""

    index: int
    start: int
    text: str
    ids: tuple[int | None, ...]
    """None for a marker whose id is unknown, because the tokenizer is a stand-in."""
    pieces: tuple[bytes, ...]


class Tokens:
    def __init__(
        self,
        text: str,
        ids: list[int | None],
        pieces: list[bytes],
        tokenizer: Tokenizer,
        stand_in: bool = False,
    ) -> None:
        self.text, self.ids, self.pieces = text, ids, pieces
        self.tokenizer, self.stand_in = tokenizer, stand_in
        if b"".join(pieces) == text.encode():
            letters = {piece: len(piece.translate(None, _CONTINUATIONS)) for piece in set(pieces)}
            self._starts = list(accumulate(map(letters.__getitem__, pieces), initial=0))
        else:
            self._starts = [*self._aligned(), len(text)]

    def __len__(self) -> int:
        return len(self.ids)

    def index_at(self, offset: int) -> int:
        """The token in which the character at `offset` starts."""
        return max(0, bisect_right(self._starts, offset) - 1)

    def count(self, start: int, stop: int) -> int:
        return self.index_at(stop) - self.index_at(start)

    def clusters(self, first: int = 0, stop: int | None = None) -> Iterator[Cluster]:
        """Those that hold tokens `first` to `stop`. None is ever cut in two."""
        while 0 < first < len(self) and self._continues(first):
            first -= 1
        while first < min(len(self), len(self) if stop is None else stop):
            end = first + 1
            while end < len(self) and self._continues(end):
                end += 1
            pieces = tuple(self.pieces[first:end])
            start = self._starts[first]
            yield Cluster(
                first, start, b"".join(pieces).decode(errors="replace"), tuple(self.ids[first:end]), pieces
            )
            first = end

    def covering(self, start: int, stop: int) -> tuple[Cluster, ...]:
        return tuple(self.clusters(self.index_at(start), self.index_at(max(start, stop - 1)) + 1))

    def splits_of(self, wanted: str) -> list[tuple[tuple[Cluster, ...], int]]:
        """Each different way in which `wanted` is split in this text, and how often: commonest first."""
        times: Counter[tuple[tuple[bytes, ...], ...]] = Counter()
        examples = {}
        for start in islice(self._places_of(wanted), _MOST_MATCHES):
            clusters = self.covering(start, start + len(wanted))
            key = tuple(cluster.pieces for cluster in clusters)
            times[key] += 1
            examples[key] = clusters
        return [(examples[key], count) for key, count in times.most_common()]

    def _places_of(self, wanted: str) -> Iterator[int]:
        at = self.text.find(wanted) if wanted else -1
        while at >= 0:
            yield at
            at = self.text.find(wanted, at + len(wanted))

    def _continues(self, index: int) -> bool:
        return bool(self.pieces[index]) and self.pieces[index][0] in _CONTINUATIONS

    def _aligned(self) -> Iterator[int]:
        """For a tokenizer that adds a space or a start token, or normalises: each is sought just ahead."""
        cursor, missed, waiting = 0, 0, 0
        for index in range(len(self)):
            waiting += 1
            if index + 1 < len(self) and self._continues(index + 1):
                continue
            spelled = b"".join(self.pieces[index + 1 - waiting : index + 1]).decode(errors="replace")
            spelled = spelled if self.text.startswith(spelled, cursor) else spelled.strip()
            found = self.text.find(spelled, cursor, cursor + len(spelled) + missed + 8)
            yield max(cursor, found)
            cursor, missed = (
                (cursor, min(missed + 2 * len(spelled), 400)) if found < 0 else (found + len(spelled), 0)
            )
            yield from [cursor] * (waiting - 1)
            waiting = 0


def tokens_of_text(text: str, tokenizer: Tokenizer | None = None) -> Tokens:
    tokenizer = tokenizer or shipped()
    ids, pieces = tokenizer.split(text)
    return Tokens(text, [*ids], pieces, tokenizer)


def tokens_of_prompt(prompt: Prompt) -> Tokens:
    """By the model's own tokenizer if we have it. Otherwise by o200k_base, with each marker as one token."""
    if prompt.template.tokenizer:
        return tokens_of_text(prompt.text, prompt.template.tokenizer)
    stand_in, at = shipped(), 0
    ids: list[int | None] = []
    pieces: list[bytes] = []
    markers = [(each.start, each.stop) for each in prompt.stretches if each.kind == "marker"]
    for start, stop in (*markers, (len(prompt.text), len(prompt.text))):
        more_ids, more_pieces = stand_in.split(prompt.text[at:start])
        ids += more_ids
        pieces += more_pieces
        if start < stop:
            ids.append(None)
            pieces.append(prompt.text[start:stop].encode())
        at = stop
    return Tokens(prompt.text, ids, pieces, stand_in, stand_in=True)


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
