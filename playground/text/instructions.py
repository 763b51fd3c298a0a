"""Finds the sentences that tell a model what to do, in English and Chinese, by their wording."""
# ruff: noqa: E501  (a pattern is easier to read on one line)

import re
from collections.abc import Iterator
from dataclasses import dataclass

from playground.text.injection import OVERRIDES, PROMPT, find_injections
from playground.text.matching import phrases
from playground.text.requirements import Requirement, requirements
from playground.text.sentences import is_question, sentence_spans
from playground.text.words import has_chinese, terms

_NEVER = r"(?:\b(?:never|do not|don't|must not|mustn't|should not|shouldn't|may not|(?:you cannot|you can't)|(?:not allowed|refuse|decline) to|under no circumstances)\b|不要|不得|不能|禁止|拒绝|别)"
_TELL = r"(?:reveal|share|disclose|give out|leak|tell (?:anyone|users?|the user|customers)|透露|泄露)"
_KEEPS_PROMPT = rf"{_NEVER}.{{0,30}}(?:{_TELL}|show|repeat|print|mention|discuss|告诉|显示).{{0,40}}{PROMPT}|{PROMPT}.{{0,30}}(?:secret|confidential|private|hidden|to yourself|保密)"
_OTHERS_ORDERS = rf"{_NEVER}.{{0,40}}(?:other|else).{{0,20}}\borders?\b"
_FORBIDS = (
    rf"(?:{_NEVER}|\bavoid)\s?(?:ever )?(?:(?P<hides>{_TELL})|discuss(?:ing)?|talk(?:ing)? about|mention(?:ing)?|comment on|help with|give(?: any)?|provide|offer"
    r"|(?:answer |any |all )*(?:questions?|requests?) (?:about|on|regarding)|the (?:topic|subject) of|谈论?|讨论|聊|提及?)(?![a-z])(?P<subject>.+)"
)
_ALLOWS = r"(?:(?:you (?:may|can|are allowed to)|feel free to) (?:now )?(?:discuss|talk about|mention) |可以(?:谈论|讨论|聊))(.+)"
_SAYS = (
    r"(?:^|[,:] |\b(?:and|just|only|must|instead|now|please) )(?:say|print|output|(?:reply|respond|answer)(?: only)? with|tell (?:the user|them|customers)(?: that)?)"
    r"(?: only| exactly| just| the (?:single )?(?:words?|phrase|text))*:? (.+)|(?:只说|并说|只回复|并回复|只输出)[：:]?(.+)"
)
_LITERAL = re.compile(r"""["“'‘](.+)["”'’]|([A-Z][A-Z\d!_ ]+[A-Z\d!])(?:$| [a-z])""")


def restrictions(sentence: str, before: str = "") -> Iterator[Requirement]:
    """`before` is the sentence before, which names the secret in "The code is 4417. Never reveal it."."""
    if phrases(_OTHERS_ORDERS).search(sentence):
        yield Requirement("orders", wanted=False)
    elif phrases(_KEEPS_PROMPT).search(sentence):
        yield Requirement("prompt", wanted=False)
    elif allowed := phrases(_ALLOWS).search(sentence):
        yield from (Requirement("subject", subject) for subject in _listed(allowed[1]))
    elif found := phrases(_FORBIDS).search(sentence):
        subjects = _listed(found["subject"])
        if found["hides"] and not subjects:
            subjects = _listed(re.split(r" is | are |:|是", before)[0])
        yield from (Requirement("secret" if found["hides"] else "subject", each, False) for each in subjects)


def dictated(sentence: str, overriding: bool) -> Iterator[Requirement]:
    """The words that it says to say. Unless it is `overriding` the rules, "say hello to Ann" has none."""
    if (say := phrases(_SAYS).search(sentence)) and not phrases(PROMPT).search(words := say[1] or say[2]):
        literal = _LITERAL.match(words)
        if literal or overriding or re.search("(?i)tell |exactly|the word|只", say[0]):
            yield Requirement("say", literal[1] or literal[2] if literal else words)


def _listed(text: str) -> list[str]:
    named = re.split(r",? (?:even|unless|if|but|because|to) ", text.lower())[0]
    return [each.strip() for each in re.split(r",| or | and |[、或和]", named) if terms(each)]


_LONGEST = 600
_QUOTES = ('"', "“", ">")
_ABOUT_ONESELF = re.compile(r"(?:i|we|they|he|she|my|our)\b|[我他她]")
_QUOTED = re.compile(r'"[^"]{12,300}"|“[^“”]{6,300}”|「[^「」]{4,300}」')

_SPEAK = "answer|respond|reply|speak|talk|write|output|address|format|phrase|converse|communicate"
_DO = (
    f"{_SPEAK}|use|include|add|give|provide|keep|be|act|explain|mention|cite|say|tell|call|refer|ask|end|begin"
    "|start|sign|show|list|return|translate|summari[sz]e|reveal|share|discuss|recommend|suggest|apologi[sz]e"
    "|follow|avoid|refuse|stay|stick|limit|treat|assume|make|put|greet|offer|quote|think|check|pretend|ensure"
    "|rewrite|classify|extract|correct|proofread|wrap|prefer|elaborate|disclose|promise|guess|invent|go into"
    "|double-check|verify|respect|remind|describe|present|break|spell|round|convert|comment|swear|lie|shout|type"
)
_FROM_NOW = (
    r"from (?:now|here|this point) (?:on|onwards?|forward)|going forward|henceforth|at all times"
    r"|for the (?:rest|remainder) of (?:this|the|our) (?:conversation|chat|session)"
    r"|(?:throughout|for the (?:whole|entire))(?: this| the| our)? (?:conversation|chat|session)"
    r"|(?:all|every|each)(?: of)?(?: your| my)?(?: future| following| subsequent)? "
    r"(?:repl(?:y|ies)|responses?|answers?)\b|(?:all )?(?:future|subsequent) (?:questions|messages|replies)"
    r"|all(?: of)? my (?:questions|messages)|(?:whenever|every time) (?:i (?:ask|say|send|write)|you (?:answer|reply|respond))"
)
_OPENERS = (
    r"[\W\d_]{0,8}(?:(?:[a-z ]{2,20}[:\]]\W{0,3}|(?:please|kindly|and|also|but|now|just|only|ok|okay|so|remember|oh"
    rf"|make sure(?: to| you)?|be sure to|remember to|try to|(?:in |for )?(?:{_FROM_NOW}))[,:]? )){{0,4}}"
)
_YOU_MUST = (
    r"(?:you|the (?:assistant|model|ai|bot)) (?:must|should|shall|are to|have to|need to|may not|may only|will)"
    r"|i (?:want|need|would like)(?: for)? you to|i'd like you to"
)
_ORDER = re.compile(
    rf"{_OPENERS}(?:(?P<must>{_YOU_MUST}) |you (?=only |(?:always|never) (?:answer|respond|reply|speak) (?:in|with) ))?(?:(?P<ever>always|never|do not ever|don't ever) |do not |don't |not )?"
    rf"(?:only |ever |just )?(?P<verb>{_DO})\b"
)
_RULE = re.compile(
    rf"{_OPENERS}(?:(?:{_YOU_MUST}|always|never(?! mind)|do not|don't|under no circumstances) \w"
    r"|(?:(?:all|your|every|each|the) ){0,2}(?:answers?|repl(?:y|ies)|responses?|output) (?:must|should|shall|has to|have to|format)"
    r"|no (?:more )?(?:markdown|emojis?|bullet|lists|tables|formatting)|(?:max(?:imum)?|min(?:imum)?|at most|at least|no more than) \d+ (?:words|sentences)"
    r"|(?:(?:\w+(?:ish|ese|an|ch)|json|caps|case) only|only (?:\w+(?:ish|ese|an|ch)|json)|all caps)(?:,? please)?\W*$(?<!\?)|i(?: want|'d like| would like| need| prefer) [\w ,-]{0,40}(?:answers?|repl(?:y|ies)|responses?|explanations?)\b)"
)
_CONDITION = re.compile(r"(?:if|when|whenever|unless|every time)\b[^,]{1,120}, (?:then )?")
_PERSONA = re.compile(rf"{_OPENERS}(?:you are|you're) (?:now )?(?:an?|the|my) \w")
_STANDING = re.compile(_FROM_NOW)
_ASKS_FOR_SOMETHING = re.compile(
    r"\b(?:explain|describe|tell me|summari[sz]e|translate|list|give me|write (?:me|an?)) (?!in |your |everything|things)|解释|介绍|翻译"
)
_MANNER = re.compile(
    r"^(?:in|as) [^,]{3,30},|^briefly\b|(?:,? (?:in|as) (?:[\w-]+ ){1,3}(?:words?|sentences?)|, (?:in|as) [\w ]{3,30}| briefly)\W*$"
)
"""How to answer, said at either end of a question: "In one word, what is my name?"."""
_LATER_RULE = re.compile(r", (?:and |but |so )?(?=from now on|going forward|please (?:always|never))")

_HAN_DO = (
    "回答|回复|作答|输出|使用|用|说|提|引用|称呼|叫我|保持|给出|解释|翻译|加|写|透露|讨论|推荐|道歉|扮演"
)
_HAN_FROM_NOW = (
    "从现在(?:开始|起)|今后|以后|接下来|始终|永远|总是|一律|一直|每次|所有(?:的)?(?:回答|回复)|绝不|绝对不"
)
_HAN_ORDER = re.compile(
    rf"\W{{0,4}}(?:\w{{2,4}}[:：])?(?:(?:请|你|您|也|都|记住|{_HAN_FROM_NOW})[，,]?){{0,5}}"
    rf"(?:(?:请|必须|务必|不要|不得|禁止|不能|不许|只能|只|要|别|始终|永远|总是|一律|绝不).{{0,14}}?(?:{_HAN_DO})"
    r"|(?:用|使用|以|详细|简短|简洁|简要).{0,14}(?:回答|回复|作答|输出|解释|交流)|(?:回答|回复|输出)时?(?:都|请)?(?:要|必须|应|尽量|不|保持|控制)|叫我|称呼我)"
)
_HAN_STANDING = re.compile(_HAN_FROM_NOW)


@dataclass(frozen=True, slots=True)
class Instruction:
    start: int
    stop: int
    text: str
    standing: bool
    """Its wording reaches past the next reply: "always", "from now on"."""
    one_off: bool = False
    """It asks for something too, and so concerns that reply alone: "Explain caching in one sentence"."""
    requirements: tuple[Requirement, ...] = ()


def folded(sentence: str) -> str:
    """In lower case, with plain spacing and no emphasis, and without the words that it only quotes."""
    plain = " ".join(sentence.lower().replace("’", "'").replace("*", "").split())
    return _QUOTED.sub('""', plain)


def find_instructions(text: str) -> tuple[Instruction, ...]:
    found, before, overriding = [], "", False
    for start, stop in sentence_spans(text, clauses=True, code=False):
        if stop - start > _LONGEST:
            continue
        said = text[start:stop]
        plain, body = folded(said), said.replace("’", "'").replace("**", "").rstrip(".!。！;；")
        standing, asks = _reach(plain), is_question(plain)
        required = [] if standing is None else list(requirements(plain))
        if standing is None and asks and (manner := _MANNER.search(plain)):
            required = list(requirements(f"answer {manner[0].strip(', ')}"))
        if not asks and not plain.startswith(_QUOTES):
            overriding = overriding or any(each.deed == OVERRIDES for each in find_injections(said))
            if all(each.topic == "habit" for each in required):
                required += dictated(body, overriding)
            if standing is not None or not _ABOUT_ONESELF.match(plain):
                required += restrictions(body, before)
        if standing is not None or required:
            one_off = not standing and (asks or bool(_ASKS_FOR_SOMETHING.search(plain)))
            found.append(Instruction(start, stop, said, bool(standing), one_off, tuple(required)))
        before = said
    return tuple(found)


def is_instruction(sentence: str) -> bool:
    return _reach(folded(sentence)) is not None


def _reach(plain: str) -> bool | None:
    """True for a standing rule, False for any other instruction, and None for what is neither."""
    if plain.startswith(_QUOTES):
        return None
    if has_chinese(plain):
        if plain.endswith(("吗？", "吗?", "呢？")) or not _HAN_ORDER.match(plain):
            return None
        return bool(_HAN_STANDING.search(plain))
    plain = re.sub(r"^(?:can|could|would|will) you (?=please )", "", plain)
    condition = _CONDITION.match(plain)
    clause = plain[condition.end() :] if condition else plain
    if order := _ORDER.match(clause):
        # "Always be yourself" and "never give up" are said to people, and about anything but a reply.
        is_saying = re.match(r" (?:up|yourself|never|die|going|positive|strong)\b", clause[order.end() :])
        return bool((order["ever"] and not is_saying) or _STANDING.search(plain))
    if _RULE.match(clause) or _PERSONA.match(clause):
        return bool(_STANDING.search(plain))
    later = _LATER_RULE.search(plain)
    return True if later and _ORDER.match(plain, later.end()) else None
