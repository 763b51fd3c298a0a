"""Whether a text holds a fact's words. It compares stems, so a paraphrase does not count."""

import re

from playground.text.search import terms
from playground.text.sentences import sentences

MOST_OF_A_SENTENCE = 0.8
_SMALL_BUT_TELLING = re.compile(r"\b(?:no|not|up|down|off|before|after|above|below|over|under)\b")
"""A search ignores these, but "half up" is not "half"."""
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")


def words(text: str) -> frozenset[str]:
    return frozenset(terms(_THOUSANDS.sub("", text))).union(_SMALL_BUT_TELLING.findall(text.lower()))


def words_by_sentence(text: str) -> tuple[frozenset[str], ...]:
    return tuple(map(words, sentences(text)))


def gives(reply: str, answer: str) -> bool:
    """Whether a reply holds all the words of the answer."""
    if wanted := words(answer):
        return wanted <= words(reply)
    return re.search(rf"(?<!\w){re.escape(answer)}(?!\w)", reply, re.IGNORECASE) is not None


def telling_words(message: str, question: str) -> frozenset[str]:
    """Those of the message's sentence that bears most on the question and adds something to it."""
    asked = words(question)
    telling = (each for each in words_by_sentence(message) if each - asked)
    return max(telling, key=lambda each: (len(each & asked), len(each)), default=frozenset())


def _mostly(held: frozenset[str], wanted: frozenset[str]) -> bool:
    figures = {word for word in wanted if any(map(str.isdigit, word))}
    return figures <= held and len(held & wanted) >= MOST_OF_A_SENTENCE * len(wanted)


def restates(lines: tuple[frozenset[str], ...], sentence: frozenset[str]) -> bool:
    """Whether one line has most of the sentence's words, and all its figures."""
    return bool(sentence) and any(_mostly(line, sentence) for line in lines)


def answers(lines: tuple[frozenset[str], ...], answer: frozenset[str], about: frozenset[str]) -> bool:
    """Whether one line has all the answer's words, beside one that says what they are about."""
    return any(answer <= line and (not about - answer or line & about - answer) for line in lines)
