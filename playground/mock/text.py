"""Cutting text into pieces, and what each is about: its stems, Chinese characters and groups of synonyms."""

import re
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeVar

from playground.text.cues import without_asking_words
from playground.text.sentences import sentences
from playground.text.words import HAN, terms

T = TypeVar("T")

MAX_SENTENCE = 400
"""Longer sentences are read in pieces, so that no pattern ever runs over a long text."""
MAX_REMEMBERED_CHARACTERS = 4_000_000

_PIECE = re.compile(rf".{{1,{MAX_SENTENCE}}}(?=\s|$)|.{{1,{MAX_SENTENCE}}}")


def pattern(source: str) -> re.Pattern[str]:
    """Ignores case. Word boundaries are ASCII's, so that they also fall between Chinese and English."""
    return re.compile(source, re.IGNORECASE | re.ASCII)


def pieces(text: str) -> Iterator[str]:
    """Its sentences as they were written, none longer than MAX_SENTENCE or than one line."""
    for sentence in (each for line in text.splitlines() for each in sentences(line)):
        yield from (
            piece for piece in map(str.strip, _PIECE.findall(sentence)) if any(map(str.isalnum, piece))
        )


def longest_prefix(text: str, fits: Callable[[str], bool]) -> str:
    return text[: bisect_left(range(1, len(text) + 1), True, key=lambda end: not fits(text[:end]))]


def remembered(work: Callable[[str, str], T]) -> Callable[[str, str], T]:
    """Memoises a function of a role and a text, bounded by the size of the texts and not their number."""
    results: dict[tuple[str, str], T] = {}
    lock = threading.Lock()
    size = 0

    def recall(role: str, text: str) -> T:
        nonlocal size
        if (result := results.get((role, text))) is None:
            result = work(role, text)
            with lock:
                if size > MAX_REMEMBERED_CHARACTERS:
                    results.clear()
                    size = 0
                results[role, text] = result
                size += len(text) + 100
        return result

    return recall


# Each group has the words that mean it anywhere, and those that count only in an answer.
_SYNONYMS = {
    "name": (
        r"names?|who (?:am i|i am)|(?:am i|i'?m) called|call me|名字|我叫|我是谁|称呼|叫我",
        r"go by|我是|(?:i'?m|i am|this is) (?-i:[A-Z]\w+)|(?:hi|hey|hello),? i'?m \w+|^i'?m \w+\W?$",
    ),
    "home": (r"liv(?:e|es|ed|ing)|home|address|city|住|地址", r"moved?|based|relocated|搬"),
    "job": (
        r"job|work(?:s|ed|ing)?|occupation|profession|for a living|employer|company|工作|职业|上班|做什么",
        r"(?:i'?m|i am|been) an? \w+|teach|joined|quit|我是|我做",
    ),
    "allergy": (r"allerg\w+|intoleran\w+|过敏|忌口|不能吃", r"(?:can'?t|cannot) eat|不吃"),
    "cost": (r"costs?|prices?|fees?|pay|paid|多少钱|价格", r"free|\$\d+"),
    "deadline": (r"deadline|due|截止", ""),
    "trip": (r"trip|travel\w*|holiday|vacation|going|visit\w*|旅[行游]|出差|去", r"fly\w*"),
    "delivery": (r"ship(?:s|ped|ping)?|deliver\w*", ""),
    "refund": (r"refund\w*|money back|退[款钱]", ""),
    "order": (r"orders?|package|parcel|订单|快递|包裹", ""),
    "weather": (
        r"weather|forecast|temperature|(?:rain|snow)(?:ing|y)?|天气|气温|下[雨雪]",
        r"hot|cold|warm|[冷热]",
    ),
}
_WHOLE = r"(?<![a-z])(?:{})(?![a-z])|(?=[^\x00-\x7f])(?:{})"
_ASKED = {f"@{name}": pattern(_WHOLE.format(both, both)) for name, (both, _) in _SYNONYMS.items()}
_TOLD = {
    f"@{name}": pattern(_WHOLE.format(*["|".join(filter(None, words))] * 2))
    for name, words in _SYNONYMS.items()
}


@lru_cache(maxsize=1024)
def asked_about(question: str) -> frozenset[str]:
    """`asked_about("Remind me where my dad lives")` is `{"@father", "@home"}`."""
    groups = {name for name, words in _ASKED.items() if words.search(question)}
    for name in sorted(groups):
        question = _ASKED[name].sub(" ", question)
    return frozenset(groups | stems(without_asking_words(question)))


def told_of(sentence: str) -> frozenset[str]:
    return frozenset(stems(sentence) | {name for name, words in _TOLD.items() if words.search(sentence)})


def stems(text: str) -> set[str]:
    return {piece for term in terms(text) for piece in (term if re.match(f"[{HAN}]", term) else [term])}
