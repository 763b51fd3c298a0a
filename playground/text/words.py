"""Words: how many a text has, and the terms that searches compare (stems and CJK bigrams)."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

HAN = "\u3400-\u4dbf\u4e00-\u9fff"
"""Chinese characters, as the inside of a character class."""
_CJK = f"{HAN}\u3040-\u30ff\uac00-\ud7af\uf900-\ufaff"
_PIECE = re.compile(rf"([{_CJK}]+)|([^\W_{_CJK}]+(?:'[^\W_{_CJK}]+)?)")
_HAN = re.compile(f"[{HAN}]")
_COUNTED = re.compile(rf"[{HAN}]|[^\s{HAN}，。：；！？、（）“”]+")
_LONGEST_WORD = 64

STOP_WORDS = frozenset(
    """
    a about above after again all also am an and any are as at be because been before being below
    between both but by can could did do does doing done down during each for from further had has
    have having he her here hers herself him himself his how i if in into is it its itself just me
    might more most must my myself no nor not of off on once only or other our ours ourselves out
    over own please same shall she should so some such than that the their theirs them themselves
    then there these they this those through to too under until up us very was we were what when
    where which while who whom whose why will with would you your yours yourself yourselves
    """.split()  # noqa: SIM905
)
# Chinese has no spaces, so its function words are cut out of a run before the rest is paired up.
_CHINESE_STOP_WORDS = re.compile(
    "为什么|什么时候|什么|哪[里儿个]|多少|怎么样|怎么|我们|你们|他们|这个|那个|请问|[的了吗呢吧啊是我你他她它]"
)

_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


def has_chinese(text: str) -> bool:
    return not text.isascii() and bool(_HAN.search(text))


def is_chinese(text: str) -> bool:
    """Whether it opens in Chinese, rather than in English with a Chinese name in it."""
    start = text[:400]
    return has_chinese(start) and len(_HAN.findall(start)) >= len(re.findall("[A-Za-z]+", start))


def count_words(text: str) -> int:
    """Each Chinese character is one."""
    return len(_COUNTED.findall(text))


def terms(text: str) -> list[str]:
    """`terms("She's running to 北京大学")` is `["run", "北京", "京大", "大学"]`."""
    found: list[str] = []
    for run, word in _PIECE.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'")):
        if run:
            for piece in filter(None, _CHINESE_STOP_WORDS.split(run)):
                found += [piece[at : at + 2] for at in range(max(1, len(piece) - 1))]
        elif stem := _stem(word[:_LONGEST_WORD]):
            found.append(stem)
    return found


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """Empty for a stop word."""
    head, _, ending = word.partition("'")
    if ending in ("s", "m", "d", "re", "ve", "ll"):
        word = head
    if ending == "t" or word in STOP_WORDS:
        return ""
    with _stemming:
        return str(_stemmer.stemWord(word))
