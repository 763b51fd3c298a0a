"""Says a clause back to the one who said it: "my name is Ada" becomes "your name is Ada"."""

import re

from playground.mock.text import pattern

_TURNED = {
    "i am": "you are",
    "i was": "you were",
    "we are": "you are",
    "you are": "I am",
    "you were": "I was",
    "i'm": "you're",
    "you're": "I'm",
    "i": "you",
    "we": "you",
    "me": "you",
    "us": "you",
    "you": "I",
    "my": "your",
    "our": "your",
    "your": "my",
    "mine": "yours",
    "ours": "yours",
    "myself": "yourself",
    "我": "你",
    "咱": "你",
    "你": "我",
    "您": "我",
}
_PRONOUN = pattern(
    "|".join(rf"(?<![/.@-])\b{word}\b(?![/@-])" if word.isascii() else word for word in _TURNED)
)
_OPENS_A_SENTENCE = re.compile(
    r"(?:The|This|That|These|All|A|An|It|Its|His|Her|He|She|They|Their|There|Your|You|Our|We|My)\b"
)


def turned_round(text: str) -> str:
    def turn(found: re.Match[str]) -> str:
        if found[0] == "US":
            return found[0]
        turned = _TURNED[found[0].lower()]
        return "me" if turned == "I" and found.start() else turned

    return _PRONOUN.sub(turn, text)


def mid_sentence(text: str) -> str:
    """Without the capital that it had only for opening a sentence."""
    return text[0].lower() + text[1:] if _OPENS_A_SENTENCE.match(text) else text
