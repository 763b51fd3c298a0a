"""Turns words into concepts, so that "call me", "my name" and 我叫 all meet at `@name`.

A word in none of the lists is its own concept: an English stem, or one Chinese character.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from playground.mock.spelling import spelled_out
from playground.mock.text import HAN, has_chinese, pattern
from playground.mock.vocabulary import ATTRIBUTES, MEMBERS, OTHERS, PEOPLE_AND_PETS
from playground.text.search import terms

PERSONAL = frozenset(ATTRIBUTES)
"""What anyone can have one of, so that it matters whose is meant."""
_PETS = terms("hamster rabbit bunny parrot bird goldfish turtle tortoise horse snake lizard gecko ferret")
_RELATIVES = terms(
    "uncle aunt cousin niece nephew baby parent sibling grandson granddaughter landlord fiance"
)
BEINGS = frozenset((*PEOPLE_AND_PETS, *_PETS, *_RELATIVES, *"姐妹哥弟叔舅姨姑"))
PETS = frozenset(("@dog", "@cat", "@pet", *_PETS))
CATEGORIES = frozenset(MEMBERS)

_ALL = {**ATTRIBUTES, **PEOPLE_AND_PETS, **OTHERS}
_ENGLISH = pattern(
    r"(?:\b|(?='))(?:" + "|".join(f"(?P<{c[1:]}>{en})" for c, (en, _) in _ALL.items()) + r")\b(?:'s\b)?"
)
_CHINESE = re.compile("|".join(f"(?P<{concept[1:]}>{zh})" for concept, (_, zh) in _ALL.items()))
_PIECE = re.compile(rf"\0(\w+)\0|([{HAN}])|([^\W{HAN}]+(?:'[a-z]+)?)", re.IGNORECASE)
_CHINESE_FILLER = re.compile(
    "什么时候|为什么|什么|怎么样|怎么|如何|多少钱?|多久|多长时间|哪一?[里儿个些家种座天部本首支所款]?|请问"
    "|告诉|记得|记住|知道|现在|目前|今年|"
    "已经|其实|刚才|之前|一下|一[只个名位条家]|应该|可以|需要|大概|大约|一共|总共|来着|非常|特别|时候|提到|"
    "[我你您他她它咱们更的地得了吗呢吧啊呀哦嘛是在有和与也都还就很最这那个对把被给请谁啥几说过要会能养做为到不没]"
)
_FILLER = frozenset(
    terms(
        "actually really currently still now again already exactly roughly approximately around quite "
        "please remind remember recall know tell told say said mention mentioned earlier ago ok okay "
        "hi hello hey thanks thank sorry well oh yes yeah get got new final updated latest current "
        "kind sort type thing things much many may cannot let lets right correct anyway even ever usually "
        "always never mostly mainly severely recently us give gave honestly basically "
        "supposed happen anything something"
    )
)
_IRREGULAR = [
    forms.split()
    for forms in (  # noqa: SIM905
        "buy bought,meet met,leave left,go went gone,take took taken,make made,pay paid,send sent,sell sold,"
        "see saw seen,lose lost,find found,write wrote written,eat ate eaten,drive drove driven,win won,"
        "speak spoke spoken,teach taught,build built,keep kept,break broke broken,come came,run ran,sit sat,"
        "bring brought,hide hid hidden,begin began begun,steal stole stolen,throw threw thrown,catch caught,"
        "wear wore worn,draw drew drawn,fall fell fallen,hold held,lend lent,lead led,hang hung,feed fed,"
        "sing sang sung,swim swam,ride rode ridden,sleep slept,stand stood,hear heard,feel felt,"
        "tear tore torn,"
        "freeze froze frozen,wake woke woken,become became,fight fought,shoot shot,burn burnt,learn learnt"
    ).split(",")
]
PAST_TENSES = "|".join(forms[1] for forms in _IRREGULAR)
_PRESENT = {form: forms[0] for forms in _IRREGULAR for form in forms[1:]}
_SYNONYMS = (
    "ship deliver delivery,arrive arrival,exam test,combination combo,school college "
    "university,parcel package,exchange swap,medication medicine meds pill,apartment flat,laptop computer,"
    "password passcode,fix repair,buy purchase,shop store,bike bicycle,doctor gp,company firm,"
    "client customer,photo picture,sofa couch,football soccer,goal aim,show series,teach tutor,"
    "book novel,afraid scared fear terrified"
)
_SAME = {stem: stems[0] for stems in map(terms, _SYNONYMS.split(",")) for stem in stems}
_IMPLIED = {
    "@employer": "@job",
    "@flight": "@trip",
    **dict.fromkeys(PETS, "@pet"),
    **dict.fromkeys(("@sister", "@brother"), "sibl"),
    **dict.fromkeys(("@mother", "@father"), "parent"),
    **dict.fromkeys(("@wife", "@husband"), "@partner"),
    **dict.fromkeys(("@son", "@daughter"), "@child"),
    **dict.fromkeys("姐妹", "@sister"),
    **dict.fromkeys("哥弟", "@brother"),
    **{(terms(word) or [word])[0]: category for category, words in MEMBERS.items() for word in words.split()},
}


@lru_cache(maxsize=4096)
def concepts(text: str) -> tuple[str, ...]:
    """In the order they appear, without the words that carry no meaning of their own."""
    text = _ENGLISH.sub(_mark, spelled_out(text).replace("\0", " ").replace("_", " "))
    if not text.isascii():
        text = _CHINESE_FILLER.sub(" ", _CHINESE.sub(_mark, text))
    found = (f"@{marked}" if marked else han or _stem(word) for marked, han, word in _PIECE.findall(text))
    return tuple(filter(None, found))


def with_implied(found: frozenset[str]) -> frozenset[str]:
    """A dog is also a pet, and Postgres a database."""
    return found | {_IMPLIED[concept] for concept in found if concept in _IMPLIED}


def weight(found: Iterable[str]) -> float:
    """About how many words they are: a Chinese word is two characters."""
    return sum(0.5 if has_chinese(concept) else 1 for concept in found)


def _mark(found: re.Match[str]) -> str:
    return f" \0{found.lastgroup}\0 "


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    stem = next((stem for stem in terms(_PRESENT.get(word.lower(), word)) if stem not in _FILLER), "")
    return _SAME.get(stem, stem)
