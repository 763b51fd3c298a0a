"""`long-system-prompt`: standing text that is billed again on every call."""

import re
from collections.abc import Iterator

from playground.analysis.checks.subject import Subject, positions
from playground.analysis.finding import Finding
from playground.core.billing import dollars
from playground.pricing import facts_for
from playground.text.wording import counted
from playground.text.words import HAN
from playground.tokens import counter_for

LONG_WORDS = 500
_HAN = re.compile(f"[{HAN}]")


def _words(text: str) -> int:
    """Chinese has no spaces, and about three characters to two words."""
    spaced, characters = _HAN.subn(" ", text)
    return sum(any(map(str.isalnum, word)) for word in spaced.split()) + characters * 2 // 3


def long_system_prompt(subject: Subject) -> Iterator[Finding]:
    words = sum(entry.reading.seen(_words) for entry in subject.system)
    if words < LONG_WORDS:
        return
    replies = [at for at, message in enumerate(subject.conversation) if message.role == "assistant"]
    calls = (
        replies
        if replies and replies[-1] == len(subject.conversation) - 1
        else [*replies, len(subject.conversation)]
    )
    counter = counter_for(subject.model)
    sizes = [(entry.position or 0, counter.message(entry.message)) for entry in subject.system]
    billed = sum(tokens * sum(call >= at for call in calls) for at, tokens in sizes)
    size = sum(tokens for _, tokens in sizes)
    prices = facts_for(subject.model, subject.settings).prices
    cost = (
        f"{dollars(billed * prices.rates_for(size).input / 1_000_000)} before caching"
        if prices
        else "at an unknown price"
    )
    yield Finding(
        "long-system-prompt",
        f"The system prompt is {words:,} words, about {size:,} tokens, and is billed "
        f"{counted(len(calls), 'time')} in this conversation: about {billed:,} tokens, {cost}.",
        "It is sent again with every call. Cut what the model does not need, or move reference text into "
        "documents that are searched.",
        (max(subject.system, key=lambda entry: len(entry.reading.text)).quote(),),
        positions(subject.system),
    )
