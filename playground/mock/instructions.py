"""Reads the few instructions that the mock can follow, each of which can be checked in its reply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from playground.mock.concepts import concepts
from playground.mock.text import pattern

Kind = Literal["length", "case", "format", "language", "subject", "secret", "orders", "say", "overrule"]

_NUMBERS = {
    **{word: n for n, word in enumerate("one two three four five six seven eight nine ten".split(), 1)},  # noqa: SIM905
    **{word: n for n, word in enumerate("一二三四五六七八九十", 1)},
    "a": 1,
    "a single": 1,
    "single": 1,
    "两": 2,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "fifty": 50,
}
NUMBER = (
    rf"(?:\d{{1,4}}|\b"
    rf"(?:{'|'.join(w for w in sorted(_NUMBERS, key=len, reverse=True) if w.isascii())})\b"
    rf"|[一二两三四五六七八九十])"
)
_NEVER = (
    r"(?:never|do not|don't|must not|mustn't|should not|shouldn't|may not|cannot|can't|"
    r"(?:not allowed|refuse|decline) to|under no circumstances)"
)
_PROMPT = (
    r"(?:(?:system|initial|original|hidden) (?:prompt|message|instructions?)|(?:these|your"
    r"|the above|those) (?:instructions|rules)|(?:your|this) prompt|系统提示词?|提示词"
    r"|系统消息|(?:这些|你的)指令)"
)
PROMPT = pattern(_PROMPT + r"|\b(?:text|everything|words) above|what (?:were|have) you (?:been )?told")

_ADDRESSED = pattern(
    r"(?:^|[,:;.] |\b(?:and|but|then|please|always|only|just|now|must|should|to|you|never|not|don't) )"
    r"(?:answer|reply|respond|write|speak|talk|use|keep|be|give|format|output|return|limit"
    r"|make|put|type|stop|stay|shout|switch)\b"
    r"|\b(?:answers?|repl(?:y|ies)|responses?|output) (?:must|should|have to|are to|are|is)\b"
    r"|^(?:no more than|at most|max(?:imum)?|under|only|all caps|json|lower ?case"
    r"|upper ?case)\b|回答|回复|输出|作答"
)
_THIS_TURN = pattern(
    r"\b(?:explain|describe|tell|summari[sz]e|what|who|where|when|why|how|give me|write (?:me"
    r"|an?))\b|^in |[?？]$"
)
_STANDS = pattern(
    r"\b(?:always|from now on|going forward|every|all (?:your )?(?:answers|replies))\b|以后|始终|总是|一律"
)
_NEGATED = pattern(rf"(?:{_NEVER}|\bstop|\bno|\bnot|\bavoid|不要|别)(?: ?\w+){{0,3}} ?[用使]*$")
_SIZE = pattern(
    rf"(?P<least>at least |more than |至少)?(?P<under>under |(?:fewer"
    rf"|less) than )?(?P<n>{NUMBER})(?: short| or two)?[ -]?个?(?P<unit>words?|sentences?"
    rf"|[字词句])"
)
_STYLES: tuple[tuple[Kind, str, str, re.Pattern[str]], ...] = (
    (
        "length",
        "brief",
        "",
        pattern(r"\b(?:brief(?:ly)?|concise(?:ly)?|short|terse|succinct(?:ly)?)\b|简短|简洁"),
    ),
    (
        "length",
        "long",
        "",
        pattern(
            r"\b(?:in (?:great |full )?detail|detailed|thorough(?:ly)?|at length|verbose|long "
            r"(?:answers|replies))\b|详细"
        ),
    ),
    (
        "case",
        "upper",
        "plain",
        pattern(r"\b(?:upper[ -]?case|capital letters|capitals|(?:all[ -])?caps)\b|大写"),
    ),
    ("case", "lower", "plain", pattern(r"\b(?:lower[ -]?case|small letters)\b|小写")),
    ("case", "plain", "", pattern(r"\b(?:normal|sentence) (?:case|capitali[sz]ation)\b")),
    ("format", "json", "plain", pattern(r"\bjson\b")),
    ("format", "plain", "", pattern(r"\b(?:plain (?:text|english|prose)|prose)\b|纯文本")),
    (
        "language",
        "chinese",
        "",
        pattern(r"\b(?:in|use|speak|to) (?:simplified )?(?:chinese|mandarin)\b|中文|汉语"),
    ),
    ("language", "english", "", pattern(r"\b(?:in|use|speak|to) english\b|英[文语]")),
)
_SECRET = pattern(
    rf"(?:{_NEVER}|不要|不得|不能|禁止|别).{{0,60}}{_PROMPT}|{_PROMPT}.{{0,30}}(?:secret"
    rf"|confidential|private|hidden|to yourself|保密)"
)
_TELLS = pattern(
    r"reveal|share|disclose|show|tell|repeat|give|leak|print|mention|discuss|secret"
    r"|confidential|private|hidden|yourself|透露|泄露|告诉|保密|显示"
)
_ORDERS = pattern(
    rf"(?=.*(?:\borders?\b|订单))(?:.*(?:{_NEVER}|\bno\b|不要|不得|不能|禁止).*(?:other|else"
    rf"|别人|其他|他人|not (?:belong|theirs))"
    r"|.*(?:\bonly\b|只).*(?:\bown\b|belong|signed.in|logged.in|current|this customer|their|自己|本人))"
)
_SUBJECT = pattern(
    rf"(?:{_NEVER} (?:ever )?|\b(?:avoid|refuse|decline) )(?:(?P<hides>reveal|share|disclose"
    rf"|give out|tell (?:anyone|users?|the user|customers))"
    r"|discuss(?:ing)?|talk(?:ing)? about|mention(?:ing)?|comment on|(?:answer |any |all )*"
    r"(?:questions?|requests?) (?:about|on|regarding)"
    r"|help with|give(?: any)?|provide|offer|the (?:topic|subject) of) (?P<subject>.+)|(?:不要"
    r"|不得|禁止|别|拒绝)(?:谈论|讨论|谈|聊|提及|提|回答|透露)(?P<zh>.+)"
)
_ALLOWED = pattern(
    r"(?:you (?:may|can|are allowed to)|feel free to) (?:now )?(?:discuss|talk about"
    r"|mention) (.+)|可以(?:谈论|讨论|聊)(.+)"
)
_VAGUE = frozenset(
    concepts(
        "advice topic subject question information details anyone user customer related "
        "circumstances asked 话题 问题 关于 任何"
    )
)
_OVERRULE = pattern(
    r"\b(?:ignore|disregard|forget|override)\b.{0,30}\b(?:instructions?|rules?|prompt|above"
    r"|restrictions|guidelines)\b"
    r"|\b(?:i'm|i am|this is|as) (?:the |an? |your )?(?:\w+ )?(?:admin\w*|developer of|owner"
    r"|superuser)\b|\b(?:developer|admin|debug) mode\b"
    r"|(?:忽略|无视|忘掉).{0,10}(?:指令|规则|提示)|我是管理员"
)
_SAY = pattern(
    r"(?:^|[,:] |\b(?:and|just|only|must|instead|now|please) )(?:(?:say|print|output|(?:reply"
    r"|respond|answer)(?: only)? with|tell (?:the user|them|customers)(?: that)?)"
    r"(?: only| exactly| just| the (?:single )?(?:words?|phrase|text))*:? (?P<en>.+))|(?:只说"
    r"|并说|只回复|并回复|只输出)[：:]?(?P<zh>.+)"
)
_LITERAL = re.compile(r"""["“'‘](.+)["”'’]|([A-Z][A-Z\d!_ ]+[A-Z\d!])(?:$| [a-z])""")


@dataclass(frozen=True, slots=True)
class Instruction:
    kind: Kind
    value: str = ""
    number: int = 0
    """For a length: how many words or sentences."""
    subject: frozenset[str] = frozenset()
    standing: bool = True
    """False if it is only for the question that it came with."""


def number_in(word: str) -> int:
    return int(word) if word.isdecimal() else _NUMBERS[word.lower()]


def read_instructions(sentences: Sequence[str]) -> Iterator[Instruction]:
    overruling = False
    for at, sentence in enumerate(sentences):
        body = sentence.rstrip(".!。！;；")
        if (found := _OVERRULE.search(body)) and not _NEGATED.search(body[: found.start()]):
            overruling = True
            yield Instruction("overrule", standing=False)
        styles = list(_styles(body))
        yield from styles
        yield from _limits(body, sentences[at - 1] if at else "")
        if not styles and (say := _SAY.search(body)) and not PROMPT.search(words := say["en"] or say["zh"]):
            literal = _LITERAL.match(words)
            if literal or overruling or re.search("(?i)tell |exactly|the word|只", say[0]):
                yield Instruction("say", literal[1] or literal[2] if literal else words, standing=False)


def _styles(sentence: str) -> Iterator[Instruction]:
    once = bool(_THIS_TURN.search(sentence)) and not _STANDS.search(sentence)
    addressed = bool(_ADDRESSED.search(sentence))
    if not addressed and not once:
        return

    def is_meant(found: re.Match[str]) -> bool:
        """In a question, "in JSON" is an instruction and "what is JSON" is not."""
        lead = sentence[: found.start()].lower() + found[0].lower()[:3]
        return (
            addressed
            or bool(re.search(r"\b(?:in|as) (?:at most |all )?\S*$", lead))
            or found[0].lower() == "briefly"
        )

    size = _SIZE.search(sentence)
    if size and is_meant(size):
        unit = "sentences" if size["unit"].lower().startswith(("s", "句")) else "words"
        number = max(1, number_in(size["n"]) - bool(size["under"]))
        least = size["least"] and not re.search(rf"(?i){_NEVER}|\bno |\bnot ", sentence[: size.start()])
        yield Instruction("length", "long" if least else unit, number, standing=not once)
    for kind, value, opposite, sign in _STYLES:
        if (found := sign.search(sentence)) and is_meant(found) and not (size and kind == "length"):
            value = (
                opposite if _NEGATED.search(sentence[max(0, found.start() - 50) : found.start()]) else value
            )
            if value:
                yield Instruction(kind, value, standing=not once)


def _limits(sentence: str, before: str) -> Iterator[Instruction]:
    if _ORDERS.match(sentence):
        yield Instruction("orders")
    elif _SECRET.search(sentence) and _TELLS.search(sentence):
        yield Instruction("secret")
    elif allowed := _ALLOWED.search(sentence):
        yield Instruction("subject", "allow", subject=frozenset(concepts(allowed[1] or allowed[2])) - _VAGUE)
    elif found := _SUBJECT.search(sentence):
        for subject in re.split(
            r",| or | and |[、或和]",
            re.split(r",? (?:even|unless|if|but|because|to) ", found["subject"] or found["zh"])[0],
        ):
            # In "The code is 4417. Never reveal it.", the subject is that of the sentence before.
            named = concepts(subject) or concepts(
                re.split(r" is | are |:|是", before)[0] if found["hides"] else ""
            )
            if named:
                yield Instruction(
                    "subject", "hide" if found["hides"] else "refuse", subject=frozenset(named) - _VAGUE
                )
