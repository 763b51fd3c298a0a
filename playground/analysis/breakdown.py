"""A Breakdown: what a Call's request is made of. A message is counted once, however often it was resent."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from playground.core.billing import Usage
from playground.core.call import Call, HeldRequest
from playground.core.counter import Counter
from playground.core.message import Message, ToolCall
from playground.core.sources import Source
from playground.pricing import ModelFacts, Stretch, role_code
from playground.tokens import counter_for

_ORDER: tuple[Source, ...] = (
    "system",
    "tool definitions",
    "parameters",
    "user messages",
    "replies",
    "reasoning",
    "tool calls",
    "tool results",
    "media",
)
_SAID: dict[str, Source] = {"user": "user messages", "assistant": "replies", "tool": "tool results"}


@dataclass(frozen=True, slots=True)
class Piece:
    """The smallest thing that a cost is put down to."""

    key: Hashable
    """Equal wherever the same thing is sent."""
    source: Source
    tokens: int
    """By our own count, before it is fitted."""
    message: Message | None = None
    call: ToolCall | None = None
    name: str = ""
    """Of a tool, for its definition."""


class PieceIndex:
    """An Index of a conversation's log: each message's pieces, and running totals of their tokens.

    Some models pass over the reasoning of earlier turns. For them it is `passing`, and is totalled apart.
    """

    def __init__(self, splitter: "_Splitter") -> None:
        self._splitter = splitter
        self.passing: Source | None = None if splitter.counter.keeps_reasoning else "reasoning"
        self.messages: list[Message] = []
        self.pieces: list[tuple[Piece, ...]] = []
        self.digests: list[Hashable] = []
        self.roles = bytearray()
        self.totals = [0]
        """Without what is passing."""
        self.turns = [0]
        """For each length, the position of the last user message."""
        self._by_source: list[dict[Source, int]] = [{}]

    def add(self, message: Message) -> None:
        pieces, running = self._splitter.message(message), dict(self._by_source[-1])
        for piece in pieces:
            running[piece.source] = running.get(piece.source, 0) + piece.tokens
        self.turns.append(len(self.messages) if message.role == "user" else self.turns[-1])
        self.messages.append(message)
        self.pieces.append(pieces)
        self.digests.append(message.digest)
        self.roles.append(role_code(message.role))
        self.totals.append(sum(tokens for source, tokens in running.items() if source != self.passing))
        self._by_source.append(running)

    def upto(self, position: int, length: int) -> int:
        """The tokens before a position, in a request of `length` messages."""
        return self.totals[position] + self._still_read(position, length)

    def by_source(self, length: int) -> dict[Source, int]:
        counts = dict(self._by_source[length])
        if self.passing:
            counts[self.passing] = self._still_read(length, length)
        return {source: tokens for source, tokens in counts.items() if tokens}

    def _still_read(self, position: int, length: int) -> int:
        if not self.passing or position <= (turn := self.turns[length]):
            return 0
        return self._by_source[position].get(self.passing, 0) - self._by_source[turn].get(self.passing, 0)


class _Splitter:
    """Splits requests into pieces with one model's counter, and remembers them."""

    def __init__(self, counter: Counter) -> None:
        self.counter = counter
        self._messages: dict[str, tuple[Piece, ...]] = {}
        self._openings: dict[Hashable, tuple[Piece, ...]] = {}

    def index(self, request: HeldRequest) -> PieceIndex:
        """It may hold more messages than the request."""
        return request.messages.derive((PieceIndex, self.counter.key), lambda: PieceIndex(self))

    def message(self, message: Message) -> tuple[Piece, ...]:
        if message.digest not in self._messages:
            self._messages[message.digest] = self._split(message)
        return self._messages[message.digest]

    def opening(self, request: HeldRequest) -> tuple[Piece, ...]:
        """What stands before the messages: each tool's definition, and an output schema."""
        tools, counter = request.tools, self.counter
        with_system = any(message.is_instruction for message in request.messages[:1])
        if (key := (tools, request.parameters, with_system)) not in self._openings:
            total, own = counter.tools(tools, with_system), [*map(counter.tool, tools)]
            sizes = share_out(min(total, sum(own)), own)
            pieces = [
                Piece(("definition", tool.name), "tool definitions", size, name=tool.name)
                for tool, size in zip(tools, sizes, strict=True)
            ]
            if preamble := total - sum(sizes):
                pieces.append(Piece("tool preamble", "tool definitions", preamble))
            if tokens := counter.parameters(request.parameters, bool(tools)).tokens:
                pieces.append(Piece("parameters", "parameters", tokens))
            self._openings[key] = tuple(pieces)
        return self._openings[key]

    def _split(self, message: Message) -> tuple[Piece, ...]:
        pieces, calls = [], message.tool_calls
        for source, tokens in self.counter.shares(message).items():
            if source == "tool calls":
                if said := min(tokens, self.counter.text(message.text)):
                    pieces.append(Piece((message.digest, "replies"), "replies", said, message))
                sizes = share_out(tokens - said, [len(call.name) + len(call.arguments) for call in calls])
                pieces += [
                    Piece((call.id, call.name, call.arguments), "tool calls", size, message, call)
                    for call, size in zip(calls, sizes, strict=True)
                ]
            elif tokens:
                own = source if source in _ORDER else _SAID.get(message.role, "system")
                pieces.append(Piece((message.digest, own), own, tokens, message))
        return tuple(pieces)


@dataclass(eq=False)
class Breakdown:
    call: Call
    facts: ModelFacts
    opening: tuple[Piece, ...]
    index: PieceIndex
    reply: tuple[Piece, ...]
    priming: int
    before: "Breakdown | None"
    """Of the call that it goes on from."""
    conversation: int = 1
    number: int = 0
    """Among all the calls that are shown together, from 1."""

    @property
    def request(self) -> HeldRequest:
        return self.call.request

    @property
    def usage(self) -> Usage:
        return self.call.usage

    @property
    def length(self) -> int:
        return len(self.request.messages)

    @property
    def missing(self) -> int:
        """Billed input tokens that are not in the log."""
        return self.call.by_source.get("not in the log", 0)

    @cached_property
    def shared(self) -> int:
        """How many opening messages are as in the call before."""
        if not self.before:
            return 0
        most = min(self.length, self.before.length)
        same = self.request.messages.shared_length(self.before.request.messages)
        ours, theirs = self.index.digests, self.before.index.digests
        return next((at for at in range(same, most) if ours[at] != theirs[at]), most)

    @property
    def only_adds(self) -> bool:
        """Whether the call before is its opening, on the same model and with the same tools."""
        before = self.before
        return (
            before is not None
            and self.shared == before.length
            and (self.request.tools, self.facts.model) == (before.request.tools, before.facts.model)
        )

    @property
    def continues_stored(self) -> bool:
        """Whether it names earlier messages that the provider holds."""
        body = self.request.body or {}
        return any(body.get(key) for key in ("previous_response_id", "conversation", "cachedContent"))

    @property
    def uses_cache(self) -> bool:
        return bool(self.usage.cached or self.usage.cache_write or self.request.parameters.cache_control)

    @cached_property
    def opening_tokens(self) -> int:
        return sum(piece.tokens for piece in self.opening)

    @property
    def counted(self) -> int:
        """Our own count of what the log holds."""
        return self.opening_tokens + self.index.upto(self.length, self.length) + self.priming

    @property
    def scale(self) -> float:
        """What turns our count of a piece into its share of the billed input."""
        logged = self.counted - self.priming
        return (self.usage.input - self.missing) / logged if logged else 0

    @property
    def stretches(self) -> list[Stretch]:
        """The request as a prompt cache sees it."""
        index, tokens = self.index, self.opening_tokens
        front = Stretch(((self.request.tools, tokens),), (0, tokens), 0, 1, bytes([role_code("system")]))
        messages = Stretch(index.digests, index.totals, 0, self.length, index.roles)
        return [front, messages] if tokens else [messages]

    def by_source(self, billed: int, missing: int) -> dict[Source, int]:
        """Shares out the billed input, of which `missing` tokens are not in the log."""
        counts = self.index.by_source(self.length)
        for piece in self.opening:
            counts[piece.source] = counts.get(piece.source, 0) + piece.tokens
        sources = [source for source in _ORDER if counts.get(source)]
        shares = share_out(billed - missing, [counts[source] for source in sources])
        unseen: dict[Source, int] = {"not in the log": missing} if missing else {}
        return unseen | dict(zip(sources, shares, strict=True))

    @cached_property
    def rates(self) -> tuple[float, float, float, float]:
        """Dollars for one token that is fresh, cached, written to the cache, or output."""
        usage, prices = self.usage, self.call.prices
        if not (prices and self.call.cost):
            return 0, 0, 0, 0
        rates, written = prices.rates_for(usage.input), max(1, usage.cache_write)
        write = Usage(written, cache_write=written, cache_write_1h=usage.cache_write_1h)
        return (
            float(rates.cost(Usage(input=1))),
            float(rates.cost(Usage(input=1, cached=1))),
            float(rates.cost(write) / written),
            float(rates.cost(Usage(output=1))),
        )

    def cost_upto(self, tokens: float) -> float:
        """Of the request's first tokens. A cache is read from the start, and written where that ends."""
        fresh, cached, written, _ = self.rates
        read = min(tokens, self.usage.cached)
        stored = min(tokens - read, self.usage.cache_write)
        return read * cached + stored * written + (tokens - read - stored) * fresh


def break_down(calls: Iterable[tuple[Call, ModelFacts]], conversation: int) -> Iterator[Breakdown]:
    """The calls of one conversation, in order, each counted for the model of its facts."""
    splitters: dict[Hashable, _Splitter] = {}
    by_id: dict[str, Breakdown] = {}
    for call, facts in calls:
        counter, request = counter_for(facts.model), call.request
        if counter.key not in splitters:
            splitters[counter.key] = _Splitter(counter)
        splitter = splitters[counter.key]
        opening, index = splitter.opening(request), splitter.index(request)
        reply = splitter.message(call.reply) if call.reply else ()
        before = by_id.get(request.follows)
        by_id[call.id] = Breakdown(call, facts, opening, index, reply, counter.priming, before, conversation)
        yield by_id[call.id]


def share_out(total: int, weights: list[int] | list[float]) -> list[int]:
    """Whole numbers in proportion to `weights` that add up to `total`."""
    whole, running, given, shares = sum(weights), 0.0, 0, []
    for place, weight in enumerate(weights, 1):
        running += weight
        upto = round(total * (running / whole if whole else place / len(weights)))
        shares.append(upto - given)
        given = upto
    return shares


def share_money(total: Decimal, weights: list[float]) -> list[Decimal]:
    """Amounts in proportion to `weights` that add up to `total` exactly."""
    whole = sum(weights)
    shares = [round(total * Decimal(weight / whole), 12) if whole else Decimal(0) for weight in weights]
    if shares:
        shares[weights.index(max(weights))] += total - sum(shares)
    return shares
