"""What an instruction rules out (a subject, a secret, the prompt, others' orders), or says to say."""

# ruff: noqa: E501  (a pattern is easier to read on one line)

import re
from collections.abc import Iterator

from playground.text.injection import PROMPT
from playground.text.matching import phrases
from playground.text.requirements import Requirement
from playground.text.words import terms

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
