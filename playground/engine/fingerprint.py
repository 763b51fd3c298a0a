"""Holds a request against the call before: what is resent, where the prefix breaks, what is stored."""

import collections
import hashlib
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from playground.core.call import RequestFingerprint
from playground.core.counter import Counter
from playground.core.message import Message
from playground.core.request import Request

_COMPARED = 16


def trail_of(
    request: Request, live: bool, reply: Message | None = None, response_id: str = ""
) -> RequestFingerprint:
    digests = tuple(message.digest for message in request.messages)
    return RequestFingerprint(
        model=str(request.model),
        live=live,
        tools=hashlib.blake2b(repr(request.tools).encode(), digest_size=10).hexdigest(),
        messages=(*digests, reply.digest if reply else ""),
        response_id=response_id if request.parameters.stored_transcript else "",
    )


def repeats(now: Sequence[str], before: Sequence[str]) -> list[bool]:
    """For each entry, whether the request before had sent it.

    What follows that request's last entry was said since, even if it reads like something that was dropped.
    """
    if list(now[: len(before)]) == list(before):
        return [True] * len(before) + [False] * (len(now) - len(before))

    def alike_upto(at: int) -> int:
        most = min(at + 1, len(before), _COMPARED)
        return next((back for back in range(most) if now[at - back] != before[-1 - back]), most)

    left = collections.Counter(before)
    endings = [at for at, entry in enumerate(now) if entry == before[-1]]
    # Where several fit equally, it is the one that has had as many of its like before it.
    likeliest = endings[: left[before[-1]]][::-1] + endings
    ending = max(likeliest, key=alike_upto, default=None)
    flags = [False] * len(now)
    for at in range(len(now)) if ending is None else range(ending, -1, -1):
        flags[at] = left[now[at]] > 0
        left[now[at]] -= 1
    return flags


def resent_tokens(request: Request, before: RequestFingerprint | None, counter: Counter) -> int:
    if before is None:
        return 0
    again = repeats([message.digest for message in request.messages], before.messages[:-1])
    total = sum(map(counter.message, compress(request.messages, again)))
    if trail_of(replace(request, messages=()), before.live).tools == before.tools:
        total += counter.tools(request.tools, any(message.is_instruction for message in request.messages))
    return total


def prefix_break(request: Request, before: RequestFingerprint | None) -> str:
    """Names the first thing that a prompt cache would find changed."""
    if before is None:
        return ""
    now = trail_of(request, before.live)
    if now.model != before.model:
        return "the model changed, and each model has a cache of its own"
    if now.tools != before.tools:
        return "the tool definitions changed"
    for number, (message, digest) in enumerate(zip(request.messages, before.messages[:-1], strict=False), 1):
        if message.digest != digest:
            opening = textwrap.shorten(message.text[:200], 50, placeholder="…")
            return (
                f"message {number} of the request ({message.role}: “{opening}”) differs from the call before"
            )
    return ""


def continuing(request: Request, before: RequestFingerprint | None, live: bool) -> Request:
    """Leaves out what the provider has stored, if the request opens with exactly that."""
    if not (request.parameters.stored_transcript and before and before.response_id):
        return request
    stored, now = len(before.messages), trail_of(request, live)
    same_server = (now.model, live) == (before.model, before.live)
    if same_server and stored < len(request.messages) and now.messages[:stored] == before.messages:
        return replace(request, messages=request.messages[stored:], previous_response_id=before.response_id)
    return request
