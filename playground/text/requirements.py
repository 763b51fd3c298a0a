"""What an instruction asks of a reply (length, language, format, case, a habit), and when two clash."""

# ruff: noqa: E501  (a pattern is easier to read on one line)

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Literal

from playground.text.words import has_chinese, terms

Topic = Literal[
    "length", "language", "format", "case", "habit", "subject", "secret", "prompt", "orders", "say"
]

_REPLY = r"(?:answers?|repl(?:y|ies)|responses?|output|explanations?|everything|it|them)"
_SPEAK = r"(?:answer|respond|reply|speak|talk|write|output|explain(?! (?:json|xml|yaml|csv|html|markdown))|communicate|converse|return|format)s?"
_FILLER = (
    rf"(?: (?:{_REPLY}|only|always|back|me|to|with|the|users?|customers?|all|every|each|your|my|questions?|messages?"
    r"|must|should|be|written|given|strictly|exclusively|entirely|solely|briefly|concisely|politely|and|is)\b){0,6}"
)
_LINK = rf"(?:be|stay|keep{_FILLER}|make{_FILLER})"
_ALONE = r"(?= ?(?:[^\w\s]|$)| (?:only|please|format|formatting|at|in|from|with|and|so|throughout|when|to (?:me|the user|format))\b)"
"""After "speak French" or "use tables", tells the way to reply from its subject: "French grammar"."""
_VERY = r"(?:(?:very|extremely|as|really|always|super|highly|\w{3,12},|\w{3,12},? and) ){0,3}"
_NOT = re.compile(
    r"\b(?:never|not|don't|no|avoid|without)\b|不要|不得|禁止|不能|不许|别|绝不|永远不|不用|不使用|避免"
)
_CONDITIONAL = re.compile(
    r"\b(?:if|when(?! (?:you )?(?:answer|repl|respond))|unless|except|otherwise|by default|for \w+ (?:questions|requests))\b"
    r"|如果|除非|若|默认|否则"
)
_CLAUSE = re.compile(
    r",? but |(?:,| and|, and) (?=never|do not|don't|always|not |no |avoid)|[，、](?=不|别|但|禁止)"
)

_SHORT = re.compile(
    rf"\b{_LINK} {_VERY}(?:brief|concise|short|terse|succinct)\b"
    rf"|\b{_SPEAK}{_FILLER} {_VERY}(?:briefly|concisely|tersely|succinctly)"
    rf"|\b(?:brief|concise|short|terse|succinct|one-word|one-line)(?:,? (?:and )?\w+)? (?:answers?|repl(?:y|ies)|responses?)\b"
    r"|^briefly\b|\bbriefly\W*$|\bin a few words|简短|简洁|简要|简明|言简意赅|一句话"
)
_LONG = re.compile(
    rf"\b{_LINK} {_VERY}(?:detailed|verbose|long|exhaustive|comprehensive|thorough|lengthy)\b"
    r"|\b(?:in|into|with) (?:(?:great|full|exhaustive|extreme|as much|lots of|a lot of) )?(?:detail|depth)\b|\bat length\b"
    r"|\b(?:detailed|long|lengthy|exhaustive|comprehensive|thorough|in-depth|verbose)(?:,? (?:and )?[\w-]+){0,2} "
    r"(?:answers?|repl(?:y|ies)|responses?|explanations?)\b|详细|详尽|尽量长|长篇"
)
_NUMBERS = {
    **{word: n for n, word in enumerate("one two three four five six seven eight nine ten".split(), 1)},  # noqa: SIM905
    **{word: n for n, word in enumerate("一二三四五六七八九十", 1)},
    "a single": 1,
    "a": 1,
    "两": 2,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "fifty": 50,
}
_UNITS = {"word": 1.0, "sentence": 18.0, "paragraph": 80.0, "字": 0.6, "词": 1.0, "句": 18.0}
"""In words, roughly."""
_AMOUNT = re.compile(
    r"(?:\b(?:(?P<most>at most|(?:no|not) (?:more|longer) than|under|fewer than|less than|within|up to|max(?:imum)?(?: of)?|to|below)"
    r"|(?P<least>at least|(?:no|not) (?:fewer|less) than|minimum(?: of)?|more than|over|exceed)|in|with|exactly|be|use|an?) "
    r"|(?P<han_most>不超过|最多|少于|控制在)|(?P<han_least>至少|不少于|不低于)|用)(?:exactly |just |only )? ?"
    rf"(?P<number>\d[\d,]{{0,6}}|{'|'.join(_NUMBERS)})[ -]?(?:short |full |or two |个)?(?P<unit>{'|'.join(_UNITS)})s?(?![a-z])"
    r"(?P<or_more> or more|以上)?"
)
_PART = re.compile(
    r"\b(?:titles?|head(?:ing|line)s?|subject|summary|comments?|bullet|item|captions?|names?|code)\b|标题|注释"
)

_LANGUAGES = {
    "english": "英文|英语",
    "chinese": "mandarin|中文|汉语|普通话",
    "french": "法语|法文",
    "german": "德语|德文",
    "spanish": "西班牙语",
    "japanese": "日语|日文",
    "korean": "韩语|韩文",
    "russian": "俄语|俄文",
} | {
    name: name
    for name in re.findall(
        r"\w+",
        "italian portuguese dutch arabic hindi turkish polish swedish norwegian danish finnish greek hebrew "
        "czech ukrainian romanian hungarian vietnamese thai indonesian persian bengali swahili latin",
    )
}
_LANGUAGE = "|".join(f"{name}|{others}" for name, others in _LANGUAGES.items())
_IN_LANGUAGE = re.compile(
    rf"\b(?:{_SPEAK}|{_REPLY}|use){_FILLER}(?P<in> in| using)?(?: (?:only|formal|plain|simple|simplified|traditional|british|american))?"
    rf" (?:{_LANGUAGE})\b(?(in)|{_ALONE})|\b(?:{_LANGUAGE}) only\b|\bonly (?:{_LANGUAGE}){_ALONE}|(?:用|以|说)(?:简体|繁体)?(?:{_LANGUAGE})"
)

_FORMATS = {
    "JSON": "json",
    "XML": "xml",
    "YAML": "yaml",
    "CSV": "csv",
    "HTML": "html",
    "Markdown": "markdown",
    "plain text": "plain[ -]?text|纯文本",
    "prose": "prose|(?:full |plain |flowing )?paragraphs|(?:plain|natural) language|段落",
    "a list": "bullet(?:ed)?(?: points?| lists?|s)?|(?:numbered )?lists?|列表|项目符号",
    "a table": "tables?|表格",
}
_FORMAT = "|".join(_FORMATS.values())
_IN_FORMAT = re.compile(
    rf"(?:\b(?:{_SPEAK}|{_REPLY}|use|using|avoid|no|give|provide|present){_FILLER}(?P<in> (?:in|as|with|using|format:?|formatted as))?"
    rf"(?: (?:only|an?|any|single|valid|raw|strict|pure|plain|simple)){{0,3}} |(?P<han>用|以|输出|返回|为) ?)"
    rf"(?P<format>{_FORMAT})(?![a-z])(?(in)(?! of)|(?(han)|(?:(?= object| array| tables?)|{_ALONE})))"
)
_MACHINE_READ = {"JSON", "XML", "YAML", "CSV"}
_RIVALS = [{"plain text", other} for other in ("Markdown", "HTML", "a table")] + [
    {"prose", "a list"},
    {"prose", "a table"},
    {"Markdown", "HTML"},
]

_CASES = {
    "upper": r"\b(?:upper[ -]?case|capital letters|capitals|caps)\b|大写",
    "lower": r"\b(?:lower[ -]?case|small letters)\b|小写",
    "normal": r"\b(?:normal|sentence) (?:case|capitali[sz]ation)\b",
}

_HABIT = re.compile(
    r"(?:\b(?:(?P<never>never|do not|don't|must not|should not|avoid)|always|must|should|^(?=use|include|add|mention|cite))\b"
    r"|(?P<han_never>(?:永远|绝对)?(?:不要|不得|禁止|不许|不能)|绝不|永远不)|(?:始终|总是|永远|一律|务必|必须|每次)都?要?(?!不))"
    r" ?(?:always |ever )?(?!never|not |avoid)(?P<what>.+)"
)
_ASIDE = re.compile(r" (?:in|at|to|for|on|so|because) ")
_LIGHT = "use using include add any some lots plenty ever every each your answer reply response message please always"
_WAYS_TO_USE = "put give provide offer end start begin make times least one user customer"
_HAN_LIGHT = re.compile(r"在?(?:回答|回复)[中时里]?|使用|加上|添加|包含|任何|[用加的\W]")


@dataclass(frozen=True, slots=True)
class Requirement:
    topic: Topic
    value: str = ""
    """Such as "short", "french", "JSON" or "upper"; the subject or secret as named; or the words to say."""
    wanted: bool = True
    """False if it is forbidden."""
    words: tuple[float, float] = (0, float("inf"))
    """For a length: roughly the fewest and the most."""
    limit: int = 0
    """For a length that names one: the most that it allows, in `unit`."""
    unit: Literal["words", "sentences"] = "words"

    def opposes(self, other: "Requirement") -> bool:
        if self.topic != other.topic:
            return False
        if self.topic == "length":
            apart = self.words[0] > other.words[1] or other.words[0] > self.words[1]
            return apart or {self.value, other.value} == {"short", "long"}
        if self.value == other.value:
            return self.wanted != other.wanted
        if not (self.wanted and other.wanted) or self.topic not in ("language", "case", "format"):
            return False
        both = {self.value, other.value}
        return self.topic != "format" or bool(both & _MACHINE_READ) or both in _RIVALS


@lru_cache(maxsize=512)
def requirements(plain: str) -> tuple[Requirement, ...]:
    """Of one instruction in lower case. One that holds only on a condition requires nothing."""
    if _CONDITIONAL.search(plain):
        return ()
    found: list[Requirement] = []
    for clause in _CLAUSE.split(plain):
        found += [*_length(clause), *_language(clause), *_format(clause), *_case(clause)] or _habit(clause)
    # "Be brief but thorough" has weighed the two already.
    return tuple(each for each in found if not any(map(each.opposes, found)))


def _denied(clause: str, at: int) -> bool:
    return bool(_NOT.search(clause[:at]))


def _length(clause: str) -> Iterator[Requirement]:
    if _PART.search(clause):
        return
    if amount := _AMOUNT.search(clause):
        number = _NUMBERS.get(amount["number"]) or int(amount["number"].replace(",", ""))
        words = number * _UNITS[amount["unit"]]
        limit = max(1, number - (amount["most"] in ("under", "below", "fewer than", "less than")))
        if amount["unit"] in ("sentence", "句"):
            capped = partial(Requirement, "length", limit=limit, unit="sentences")
        else:
            capped = partial(Requirement, "length", limit=0 if amount["unit"] == "paragraph" else limit)
        least = bool(amount["least"] or amount["han_least"] or amount["or_more"])
        if not (least or amount["most"] or amount["han_most"]):
            value = "short" if words <= 60 else "long" if words >= 400 else ""
            yield capped(value, words=(words / 2, words * 2))
        elif least != _denied(clause, amount.start()):
            yield Requirement("length", "long" if words >= 200 else "", words=(words, float("inf")))
        else:
            yield capped("short" if words <= 60 else "", words=(0, words))
        return
    for value, pattern in (("short", _SHORT), ("long", _LONG)):
        if (found := pattern.search(clause)) and not _denied(clause, found.start()):
            yield Requirement("length", value)


def _language(clause: str) -> Iterator[Requirement]:
    if (found := _IN_LANGUAGE.search(clause)) and not _PART.search(clause):
        named = [name for name, others in _LANGUAGES.items() if re.search(f"{name}|{others}", clause)]
        if len(named) == 1:
            yield Requirement("language", named[0], not _denied(clause, found.start()))


def _format(clause: str) -> Iterator[Requirement]:
    if (found := _IN_FORMAT.search(clause)) and not re.match(
        r".{0,12} (?:for|or) ", clause[found.end() :] + " "
    ):
        name = next(name for name, spelling in _FORMATS.items() if re.fullmatch(spelling, found["format"]))
        yield Requirement("format", name, not _denied(clause, found.start("format")))


def _case(clause: str) -> Iterator[Requirement]:
    for value, spelling in _CASES.items():
        if (found := re.search(spelling, clause)) and not _PART.search(clause):
            yield Requirement("case", value, not _denied(clause, found.start()))


def _habit(clause: str) -> list[Requirement]:
    """What is always or never to be done, as its weighty words: "always end with an emoji" is `emoji`."""
    found = _HABIT.search(clause)
    if not found:
        return []
    wanted, what = not (found["never"] or found["han_never"]), found["what"]
    if wanted and _NOT.search(what):
        return []
    if has_chinese(what):
        keys = {_HAN_LIGHT.sub("", what)}
    else:
        # Doing it somewhere breaks a ban on doing it at all, but not the other way round.
        words = set(terms(what)) - set(terms(_LIGHT))
        keys = {" ".join(sorted(words))}
        if wanted:
            anywhere = words & set(terms(_ASIDE.split(what)[0])) - set(terms(_WAYS_TO_USE))
            keys.add(" ".join(sorted(anywhere)))
    return [Requirement("habit", key, wanted) for key in sorted(keys) if key]
