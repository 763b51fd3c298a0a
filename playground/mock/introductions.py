"""Tells names from other words, and what "I'm ..." gives: a name, a job, an age or a home."""

import re

from playground.mock.concepts import PERSONAL, concepts, with_implied
from playground.mock.hints import CHINESE_JOB
from playground.mock.spelling import leaning_to_a_capital
from playground.mock.subjects import A_VERB
from playground.mock.text import pattern
from playground.mock.values import SPELLED, values

NOT_A_NAME = pattern(
    r"(?:ok|okay|fine|good|great|well|sure|sorry|here|back|new|done|ready|late|early|sick|ill"
    r"|sad|glad|cold|hot|lost|free|busy|happy"
    r"|hungry|thirsty|angry|sleepy|afraid|home|out|in|off|up|not|stuck|broke|unsure|right"
    r"|wrong|all|it|true|false|enough|nice|cool|single"
    r"|alone|awake|old|young|tall|short|vegan|vegetarian|pregnant|diabetic|allergic|deaf|blind"
    r"|american|british|english|irish|scottish|welsh|french"
    r"|german|dutch|swiss|spanish|italian|polish|swedish|danish|greek|turkish|russian|indian"
    r"|canadian|mexican|brazilian|australian"
    r"|big|small|tiny|huge|fat|cute|lazy|crazy|smart|funny|shy|fluffy|friendly|noisy|loud|quiet|dead|away"
    r"|gone"
    r"|mad|upset|scared|drunk|rich|poor|fit|healthy|blonde?|gay|male"
    r"|female|awesome|terrible|bad|sweet|kind|mean|strict|older|younger|originally|currently|so|very|really"
    r"|just|still"
    r"|an?|the|at|on|to|from|with|for|into|about|also|now|too|kinda|pretty|super|quite|almost|always|never|no"
    r"|korean|moody|muslim|jewish|catholic|\w+ese|\w{3,}(?:ed|ing|ful|ous|less|able))\b"
)
NOT_A_JOB = pattern(
    r"an? (?:bit|little|lot|(?:big |huge )?fan|beginner|vegan|vegetarian|\w+ person|customer"
    r"|member|mother|father|mum|mom|dad)\b"
)
_SURELY_A_JOB = pattern(
    r"\w(?:[eo]r|ist|ian|[ae]nt|ive|ic|ect|yst|man|ary)\b| (?:at|for) "
    r"|\b(?:nurse|chef|cook|pilot|vet|dev|coach|judge|clerk|barista|waitress|midwife|surgeon|intern|ceo"
    r"|cto)\b"
)
_CHINESE_NAME = re.compile(
    "[小阿王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈"
    "姚卢姜崔钟谭陆汪范金石廖贾夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严武戴莫孔汤欧老]"
    "[^的一个来在]{1,2}|[A-Za-z ]+"
)
_NAMED = re.compile(r"\b(?:[Mm]y|[Oo]ur) (?:(?:best|little|big|older|younger) )?\w+(?: is|,)? (\w+)(.*)")
_NOT_ITS_NAME = pattern(r"(?:food|walker|sitter|bed|litter|toy|cage|tank|group|request|shower)s?$")
_AN_ORDINARY_WORD = -3


def is_a_guess(concept: str, what: str) -> bool:
    """Whether "I'm ..." gives a name or a job only for want of anything better."""
    if not what.isascii():
        return False
    if concept == "@name":
        return what.islower() and leaning_to_a_capital(what.split()[0]) <= 0
    return (concept == "@home" and what.islower()) or (concept == "@job" and not _SURELY_A_JOB.search(what))


def what_is_introduced(text: str, found: re.Match[str]) -> str:
    """Whether "I'm ..." gives a name, a job, an age, a home or none of them."""
    if what := found["zh"]:
        if re.search(f"{CHINESE_JOB}$", what):
            return "@job"
        return "@origin" if what.endswith("人") else "@name" if _CHINESE_NAME.fullmatch(what) else ""
    what = found["what"]
    if re.fullmatch(rf"(?:\d\d?|\w+teen|{SPELLED}(?:[ -](?:one|{SPELLED}))?)(?:,.*| now| today)?", what):
        return "@age"
    if re.match(r"(?:originally )?from ", what):
        return "@origin"
    if re.match(r"an? ", what):
        return (
            ""
            if NOT_A_JOB.match(what) or set(concepts(what)) & (PERSONAL - {"@job", "@employer"})
            else "@job"
        )
    if what.startswith("in ") and is_a_name(what[3:], "") and not values(what[3:].lower()):
        return "@home"
    return "@name" if introduces_by_name(what.partition(",")[0], text) else ""


def introduces_by_name(words: str, text: str = "") -> bool:
    """Stricter than `is_a_name`, since a pet may be called Biscuit but "I'm starving" names no one."""
    if not is_a_name(words, text or words):
        return False
    return not words.islower() or leaning_to_a_capital(words.split()[0]) >= _AN_ORDINARY_WORD


def is_a_name(words: str, text: str) -> bool:
    """In a text with no capitals, one or two words that are not known to be anything else are a name."""
    if words.lower() in ("alfred", "mohammed", "ahmed", "jared"):
        return True
    if not text.islower():
        named = re.fullmatch(r"[^\W\d][\w.'-]*(?: [A-Z][\w.'-]*){0,3}", words) and not NOT_A_NAME.match(words)
        return bool(named) and (words[0].isupper() or leaning_to_a_capital(words) > 0)
    return bool(re.fullmatch(r"[^\W\d]+(?:[ '-][^\W\d]+)?", words)) and not any(
        NOT_A_NAME.match(word) or values(word) or "@" in "".join(with_implied(frozenset(concepts(word))))
        for word in words.split()
    )


def is_proper(words: str) -> bool:
    if not words.islower():
        return values(words) == (("proper", words),)
    return is_a_name(words, words) and leaning_to_a_capital(words.split()[0]) > 0


def names_a_being(text: str) -> bool:
    """ "My dog is Rex" and "my sister grace lives here" both give a name."""
    if not (found := _NAMED.search(text)) or not is_a_name(found[1], text) or _NOT_ITS_NAME.match(found[1]):
        return False
    if " is " in text[found.start() : found.start(1)]:
        return not (text.islower() and found[2])
    return not text.islower() or bool(A_VERB.match(found[2]))
