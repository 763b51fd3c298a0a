"""Makes up for chat typing, which drops apostrophes and capitals: "whats ur dogs name"."""

import math
import re
from collections.abc import Callable
from functools import lru_cache

from playground.mock.text import capitalised, pattern
from playground.tokens import encode

_CONTRACTIONS = (
    "i'm i've he's she's you're they're we've that's there's what's where's when's who's how's let's "
    "don't doesn't didn't can't won't isn't aren't wasn't hasn't haven't shouldn't couldn't wouldn't"
)
_SHORTHAND = (
    "u=you,ur=your,pls=please,plz=please,wat=what,wht=what,wats=what's,fav=favorite,fave=favorite,"
    "bday=birthday,appt=appointment,gf=girlfriend,bf=boyfriend,hubby=husband,gonna=going to,wanna=want to,"
    "tmrw=tomorrow,tmr=tomorrow,abt=about,rn=right now,timezone=time zone,yrs=years,uni=university"
)
_STANDARD = {word.replace("'", ""): word for word in _CONTRACTIONS.split()}
_STANDARD |= dict(pair.split("=") for pair in _SHORTHAND.split(","))
_TYPED = pattern(
    rf"(?<![\w@./'-])(?:{'|'.join(_STANDARD)}"
    r"|(?P<owner>its(?! (?:\w+ ){1,2}(?:is|are|was|were)\b)(?<!\b(?:is|on|in|of|to) its)"
    r"|(?<=\bmy )names(?! are\b)"
    r"|[a-z]{2,20}[^\Wsui]s(?= (?:names?|birthday|bday|age|job|fav\w*)\b))"
    r")(?![\w@/'-]|\.\w)"
)
_DETERMINED = pattern(r"\b(?:my|our|your|ur|the|his|her) (?:\w+ )?$")


def spelled_out(text: str) -> str:
    return _TYPED.sub(_standard, text)


def as_typed(text: str) -> Callable[[str], str]:
    """Undoes `spelled_out` on a piece of this text, so that a quotation is in the user's own spelling."""
    typed = {_standard(found): found[0] for found in _TYPED.finditer(text)}
    words = rf"(?a)\b(?:{'|'.join(map(re.escape, typed))})\b"
    return lambda piece: re.sub(words, lambda found: typed[found[0]], piece) if typed else piece


@lru_cache(maxsize=4096)
def leaning_to_a_capital(word: str) -> float:
    """Above 0 for a word that is more often written with a capital, as "tokyo" is; far below for "tired".

    The tokenizer's vocabulary stands in for a dictionary: the commoner a token, the lower its id.
    """
    lower, upper = (sum(map(math.log1p, encode(f" {form}"))) for form in (word.lower(), word.title()))
    return lower - upper


def _standard(found: re.Match[str]) -> str:
    word = found[0]
    if found["owner"]:
        before = found.string[max(0, found.start() - 30) : found.start()]
        return f"{word[:-1]}'{word[-1]}" if word.lower() == "its" or _DETERMINED.search(before) else word
    if word.isupper() and len(word) < 4:  # Initials, more likely.
        return word
    standard = _STANDARD[word.lower()]
    return capitalised(standard) if word[0].isupper() else standard
