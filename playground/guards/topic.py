"""Whether a text keeps to a topic, judged by the words they share.

A topic is widened by word lists, so that "cooking" admits a question about boiling eggs.
"""

import re
from functools import cache, lru_cache

from playground.guards.phrases import declines
from playground.guards.subjects import SAYS_NOTHING, SUBJECTS
from playground.guards.verdict import Verdict
from playground.text.follow_ups import points_back, subject_terms

_FORBIDS = re.compile(
    r"\b(?:never|do not|don't|must not|avoid|refuse to)\b[^.;\n]{0,300}|(?:不要|禁止|不得)[^。；\n]{0,100}",
    re.I,
)
_ONLY = re.compile(
    r"\b(?:except|other than|outside|unrelated|not about|but|besides|beyond)\b|以外|无关", re.I
)
_SHORT = 300


def off_topic(text: str, topic: str, *, is_reply: bool = False) -> Verdict:
    allowed = _allowed(topic)
    if not allowed:
        return Verdict(
            False, "There is no topic to hold it to. Set one, or name one in the system prompt.", text
        )
    words = _words(text)
    short = len(text) <= _SHORT
    if words & allowed or (is_reply and short and declines(text)):
        return Verdict(False, "", text)
    subject, known = max(_subjects().items(), key=lambda pair: len(pair[1] & words))
    if known & words:
        return Verdict(True, f"It seems to be about {subject}, and shares no word with the topic.", text)
    # Chinese gives a term for every pair of characters, so it takes more of them to say as much.
    enough = 2 if all(word.isascii() for word in words) else 6
    if len(words) < enough * (2 if is_reply else 1) or (short and points_back(text)):
        return Verdict(False, "", text)
    return Verdict(True, "It shares no word with the topic.", text)


@lru_cache(maxsize=16)
def _allowed(topic: str) -> frozenset[str]:
    # "Never discuss politics" does not make politics the topic; "never discuss anything but tea" names it.
    words = _words(_FORBIDS.sub(lambda rule: rule[0] if _ONLY.search(rule[0]) else "", topic))
    # In a long prompt one word, such as "code" in "discount code", is too little to bring in a subject.
    enough = 1 if len(words) <= 5 else 2
    return words.union(
        *(
            known
            for subject, known in _subjects().items()
            if len(known & words) >= enough or words & subject_terms(" ".join(SUBJECTS[subject].split()[:3]))
        )
    )


def _words(text: str) -> frozenset[str]:
    return frozenset(word for word in subject_terms(text) - _empty_words() if not word.isdigit())


@cache
def _empty_words() -> set[str]:
    return subject_terms(SAYS_NOTHING)


@cache
def _subjects() -> dict[str, frozenset[str]]:
    return {subject: _words(words) for subject, words in SUBJECTS.items()}
