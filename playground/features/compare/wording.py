"""Whether a text holds a fact's words. It compares stems, so a paraphrase does not count."""

import re
from functools import cache
from typing import NamedTuple

from playground.text.identifiers import copied_values
from playground.text.search import terms
from playground.text.sentences import sentences

MOST_OF_A_SENTENCE = 0.8
_SMALL_BUT_TELLING = re.compile(r"\b(?:no|not|up|down|off|before|after|above|below|over|under)\b")
"""A search ignores these, but "half up" is not "half"."""
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,20}(?: [A-Z][a-z]{1,20}){0,2}\b")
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


def particulars_in(sentence: str) -> list[str]:
    """Its identifiers, figures and names."""
    return [*copied_values(sentence), *_NAME.findall(sentence)]


def key_sentence(message: str, question: str) -> str:
    """The message's sentence that bears most on the question and adds something to it."""
    asked = words(question)
    found = {sentence: each for sentence in sentences(message) if (each := words(sentence)) - asked}
    return max(found, key=lambda sentence: (len(found[sentence] & asked), len(found[sentence])), default="")


class Phrasing(NamedTuple):
    """One way to recognise a fact in a sentence."""

    words: frozenset[str]
    about: frozenset[str] = frozenset()
    """If there are any, one of them must be there too, to say what the words are about."""
    share: float = 1
    """How many of the words are enough. Figures are always needed."""

    def is_in(self, held: frozenset[str]) -> bool:
        if self.words.isdisjoint(held):
            return False
        absent = self.words - held
        return (
            len(absent) <= round((1 - self.share) * len(self.words), 6)
            and not any(letter.isdigit() for word in absent for letter in word)
            and (self.about <= self.words or not held.isdisjoint(self.about - self.words))
        )


class WordReader:
    """Remembers the words of each text, since every probe looks through the same ones."""

    def __init__(self) -> None:
        self._words, self._sentences = cache(words), cache(words_by_sentence)

    def finds(self, phrasing: Phrasing, text: str) -> bool:
        return phrasing.is_in(self._words(text)) and any(map(phrasing.is_in, self._sentences(text)))
