"""Counts a whole Request, where there is no conversation with running totals behind it."""

from collections.abc import Mapping, Sequence

from playground.core.counter import Counter
from playground.core.message import Message
from playground.core.notice import Notice
from playground.core.request import Request
from playground.core.sources import SOURCES, Source


def shares_as_read(messages: Sequence[Message], counter: Counter) -> list[Mapping[Source, int]]:
    """Each message's tokens where it stands: some models pass over the reasoning of earlier turns."""
    shares = list(map(counter.shares, messages))
    if not counter.keeps_reasoning:
        turn = next((at for at in reversed(range(len(messages))) if messages[at].role == "user"), 0)
        shares[:turn] = ({s: n for s, n in each.items() if s != "reasoning"} for each in shares[:turn])
    return shares


def count_by_source(request: Request, counter: Counter) -> dict[Source, int]:
    """A request does not say which text is new, a summary or a document, so all of that is history."""
    by_source = dict.fromkeys(SOURCES, 0)
    for shares in shares_as_read(request.messages, counter):
        for source, tokens in shares.items():
            by_source[source] += tokens
    with_system = any(message.is_instruction for message in request.messages)
    by_source["tool definitions"] += counter.tools(request.tools, with_system)
    by_source["parameters"] += counter.parameters(request.parameters, bool(request.tools)).tokens
    by_source["history"] += counter.priming
    return by_source


def count_request(request: Request, counter: Counter) -> int:
    return sum(count_by_source(request, counter).values())


def is_exact(request: Request, counter: Counter) -> bool:
    return (
        not request.tools
        and counter.parameters(request.parameters, False).exact
        and all(map(counter.is_exact, request.messages))
    )


def caveats_in(request: Request, counter: Counter) -> tuple[Notice, ...]:
    found = [caveat for message in request.messages for caveat in counter.caveats(message)]
    return tuple(dict.fromkeys((*found, *counter.parameters(request.parameters, False).caveats)))
