"""What a message's wording suggests: a question, a follow-up, a correction, or an agent's command."""

import re

from playground.text.sentences import is_question
from playground.text.words import terms

COMMANDS_IN_A_ROW = 3
"""Fewer than this may be a chat about code."""
_CLOSING_FENCE = re.compile(r"\n```\s*$")


def ends_with_command(reply: str) -> bool:
    return bool(_CLOSING_FENCE.search(reply[-50:]))


_LONGEST = 160
"""Characters. In a longer text such words seldom correct anything."""
_CORRECTS = re.compile(
    r"^\W*(?:actually|sorry|oops|correction|no,|no wait|wait,|update:)|\b(?:i meant|scratch that"
    r"|make (?:that|it(?= [$€£]?\d))|(?:double|halve|triple) (?:that|it)"
    r"|(?:now|actually)(?=[.!]?$)|renamed|(?:my|our) new \w+(?: \w+)? is"
    r"|instead|no longer|any ?more|(?:is|are) now|(?:switched|moved?|changed?|migrated|upgraded"
    r"|push(?:ed)?|postponed|rescheduled)(?: \w+){0,3} to)\b"
    r"|不对|[说记写]错|更正|其实|不再|[改换][成为到用签]|改一下|搬[到去]|推迟到|提前到|延期|跳槽|辞职",
    re.IGNORECASE,
)


def is_correction(text: str) -> bool:
    """Such as "Actually, make that Thursday." It says nothing of what is corrected."""
    return len(text) <= _LONGEST and bool(_CORRECTS.search(text))


_FILLER = frozenset(
    terms(
        "tell say go continue keep going elaborate expand explain detail details example else next ok okay "
        "yes yeah sure thanks thank really mean give bit little one "
        "继续 详细 说说 再说 一点 一些 多说 说一 然后 还有"
    )
)
_POINTS_BACK = re.compile(
    r"\b(?:it|its|that|this|they|them|those|these|there|what about|how about|instead)\b|^\W*and\b|[它那这呢]"
    r"|\b(?:ones?|more|else|go on|continue|elaborate|why(?: not)?|how (?:much|many|long))\W*$"
    r"|多少钱\W*$|继续",
    re.IGNORECASE,
)
_FEW_TERMS = 3


def subject_terms(text: str) -> set[str]:
    """Its terms, without those that only keep a conversation going. "Tell me more" has none."""
    return set(terms(text)) - _FILLER


def points_back(text: str) -> bool:
    return bool(_POINTS_BACK.search(text))


def is_follow_up(text: str) -> bool:
    """Such as "How much is it?": it points back, and says little itself."""
    return len(subject_terms(text)) <= _FEW_TERMS and points_back(text)


_REQUESTS = re.compile(
    r"^(?:(?:and|so|ok|okay|now|please|hi|hey|got) )*(?:(?:wh?at|who|where|when|why|how|which)(?:'?s)?(?! i )"
    r"|(?:do|does|am|is|can) (?:i|u|the)|any(?:thing)?|tell|remind|(?:say|guess|you remember) my|give|show"
    r"|list|suggest|recommend|explain|describe|write|summari[sz]e|recap|print|repeat|find|look|check|continue"
    r"|go on|make it \w+er)\b|什么|[哪啥谁嘛]|几(?!乎)|多[少大久高说]|怎么|说说|(.)不\1"
    r"|^(?:帮我|给我|解释|介绍|总结|告诉)",
    re.IGNORECASE | re.ASCII,
)
_NEXT_CLAUSE = re.compile(r", (?!which|who |where i |when i )|，| (?=whats )", re.IGNORECASE)
_ASKING_WORDS = re.compile(
    r"\b(?:wh?(?:at|o|ere|en)s?|hows|im|u|remember|remind|recall|know|tell|told|say|said|mention\w*|earlier"
    r"|much|many|get|got|ok|okay|hi|hey|hello|thanks|really|still|now|(?:anything )?else|go on|continue"
    r"|elaborate|explain)\b(?!')|什么时候|为什么|哪[里儿个]?|多少|记得|告诉|知道|现在|详细|一下"
    r"|[在有和也都还就很最这那个请谁啥几说过要会能再该]",
    re.IGNORECASE | re.ASCII,
)


def question_in(sentence: str) -> str:
    """From the clause that asks or requests something to the end; empty if none does.

    `question_in("I'm Ada, whats my name")` is `"whats my name"`.
    """
    starts = [0, *(found.end() for found in _NEXT_CLAUSE.finditer(sentence))]
    for start, stop in zip(starts, [*starts[1:], len(sentence)], strict=True):
        if _REQUESTS.search(clause := sentence[start:stop]) or is_question(clause):
            return sentence[start:]
    return ""


def without_asking_words(question: str) -> str:
    """Leaves out the words that put a question, such as "remind me", and are not what it is about."""
    return _ASKING_WORDS.sub(" ", question)
