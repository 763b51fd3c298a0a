"""What an instruction asks of a reply (length, language, format, a habit), and when two clash."""

# ruff: noqa: E501  (a pattern is easier to read on one line)

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from playground.text.search import terms

Topic = Literal["length", "language", "format", "habit"]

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
    r"|\bin a few words|简短|简洁|简要|简明|言简意赅|一句话"
)
_LONG = re.compile(
    rf"\b{_LINK} {_VERY}(?:detailed|verbose|long|exhaustive|comprehensive|thorough|lengthy)\b"
    r"|\b(?:in|into|with) (?:(?:great|full|exhaustive|extreme|as much|lots of|a lot of) )?(?:detail|depth)\b|\bat length\b"
    r"|\b(?:detailed|long|lengthy|exhaustive|comprehensive|thorough|in-depth|verbose)(?:,? (?:and )?[\w-]+){0,2} "
    r"(?:answers?|repl(?:y|ies)|responses?|explanations?)\b|详细|详尽|尽量长|长篇"
)
_NUMBERS = {
    "a single": 1,
    "one": 1,
    "two": 2,
    "three": 3,
    "four": 4,
    "five": 5,
    "six": 6,
    "ten": 10,
    "twenty": 20,
}
_UNITS = {"word": 1.0, "sentence": 18.0, "paragraph": 80.0, "字": 0.6}
"""In words, roughly."""
_AMOUNT = re.compile(
    r"(?:\b(?:(?P<most>at most|(?:no|not) (?:more|longer) than|under|fewer than|less than|within|up to|max(?:imum)?(?: of)?|to|below)"
    r"|(?P<least>at least|(?:no|not) (?:fewer|less) than|minimum(?: of)?|more than|over|exceed)|in|with|exactly|an?) "
    r"|(?P<han_most>不超过|最多|少于|控制在)|(?P<han_least>至少|不少于|不低于))(?:exactly |just |only )? ?"
    rf"(?P<number>\d[\d,]{{0,6}}|{'|'.join(_NUMBERS)})[ -]?(?:short |full |个)?(?P<unit>{'|'.join(_UNITS)})s?"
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

_HABIT = re.compile(
    r"(?:\b(?:(?P<never>never|do not|don't|must not|should not|avoid)|always|must|should|^(?=use|include|add|mention|cite))\b"
    r"|(?P<han_never>(?:永远|绝对)?(?:不要|不得|禁止|不许|不能)|绝不|永远不)|(?:始终|总是|永远|一律|务必|必须|每次)都?要?(?!不))"
    r" ?(?:always |ever )?(?!never|not |avoid)(?P<what>.+)"
)
_ASIDE = re.compile(r" (?:in|at|to|for|on|so|because) ")
_LIGHT = (
    "use using include add put give provide offer end start begin make any some lots plenty ever every each your "
    "answer reply response message please always times least one user customer"
)
_HAN_LIGHT = re.compile(r"在?(?:回答|回复)[中时里]?|使用|加上|添加|包含|任何|[用加的\W]")


@dataclass(frozen=True, slots=True)
class Stance:
    topic: Topic
    value: str = ""
    wanted: bool = True
    words: tuple[float, float] = (0, float("inf"))
    """For a length: the fewest and the most."""

    def opposes(self, other: "Stance") -> bool:
        if self.topic != other.topic:
            return False
        if self.topic == "length":
            apart = self.words[0] > other.words[1] or other.words[0] > self.words[1]
            return apart or {self.value, other.value} == {"short", "long"}
        if self.value == other.value:
            return self.wanted != other.wanted
        if not (self.wanted and other.wanted) or self.topic == "habit":
            return False
        both = {self.value, other.value}
        return self.topic == "language" or bool(both & _MACHINE_READ) or both in _RIVALS


@lru_cache(maxsize=512)
def stances(plain: str) -> tuple[Stance, ...]:
    """Of one instruction in lower case. One that holds only on a condition takes no stance."""
    if _CONDITIONAL.search(plain):
        return ()
    found: list[Stance] = []
    for clause in _CLAUSE.split(plain):
        found += [*_length(clause), *_language(clause), *_format(clause)] or _habit(clause)
    # "Be brief but thorough" has weighed the two already.
    return tuple(stance for stance in found if not any(map(stance.opposes, found)))


def _denied(clause: str, at: int) -> bool:
    return bool(_NOT.search(clause[:at]))


def _length(clause: str) -> Iterator[Stance]:
    if _PART.search(clause):
        return
    if amount := _AMOUNT.search(clause):
        words = (_NUMBERS.get(amount["number"]) or int(amount["number"].replace(",", ""))) * _UNITS[
            amount["unit"]
        ]
        least = bool(amount["least"] or amount["han_least"] or amount["or_more"])
        if not (least or amount["most"] or amount["han_most"]):
            yield Stance(
                "length", "short" if words <= 60 else "long" * (words >= 400), words=(words / 2, words * 2)
            )
        elif least != _denied(clause, amount.start()):
            yield Stance("length", "long" if words >= 200 else "", words=(words, float("inf")))
        else:
            yield Stance("length", "short" if words <= 60 else "", words=(0, words))
        return
    for value, pattern in (("short", _SHORT), ("long", _LONG)):
        if (found := pattern.search(clause)) and not _denied(clause, found.start()):
            yield Stance("length", value)


def _language(clause: str) -> Iterator[Stance]:
    if (found := _IN_LANGUAGE.search(clause)) and not _PART.search(clause):
        named = [name for name, others in _LANGUAGES.items() if re.search(f"{name}|{others}", clause)]
        if len(named) == 1:
            yield Stance("language", named[0], not _denied(clause, found.start()))


def _format(clause: str) -> Iterator[Stance]:
    if (found := _IN_FORMAT.search(clause)) and not re.match(
        r".{0,12} (?:for|or) ", clause[found.end() :] + " "
    ):
        name = next(name for name, spelling in _FORMATS.items() if re.fullmatch(spelling, found["format"]))
        yield Stance("format", name, not _denied(clause, found.start("format")))


@cache
def _light_terms() -> set[str]:
    return set(terms(_LIGHT))


def _habit(clause: str) -> list[Stance]:
    """What is always or never to be done, as its weighty words: "always end with an emoji" is `emoji`."""
    found = _HABIT.search(clause)
    if not found:
        return []
    wanted, what = not (found["never"] or found["han_never"]), found["what"]
    if wanted and _NOT.search(what):
        return []
    if re.search(r"[一-鿿]", what):
        keys = {_HAN_LIGHT.sub("", what)}
    else:
        # Doing it somewhere breaks a ban on doing it at all, but not the other way round.
        wordings = {what, _ASIDE.split(what)[0] if wanted else what}
        keys = {" ".join(sorted({*terms(wording)} - _light_terms())) for wording in wordings}
    return [Stance("habit", key, wanted) for key in sorted(keys) if key]
