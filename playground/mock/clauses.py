"""Cuts a sentence into clauses that each say or ask one thing, so that one can be quoted alone."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from playground.mock.text import has_chinese, pattern

Mood = Literal["states", "asks", "requests"]

WH = r"(?:what|who|whom|whose|where|when|which|why|how|wh?ats?|wht|wheres|whens|whos)"
_AUXILIARY = r"(?:am|is|are|was|were|do|does|did|can|could|should|would|will|shall|may|have|has)"
_PRONOUN = r"(?:i|we|you|he|she|it|they|there|my|our|your|the|this|that|these|those|any\w*)"
_LEAD_IN = pattern(
    r"(?:(?P<correction>(?:actually|sorry|oops|whoops|correction|scratch that|my (?:mistake"
    r"|bad)|on second thoughts?"
    r"|change of plans?|i was wrong|i misspoke|i made a mistake|that(?:'s| is| was) (?:wrong"
    r"|not right|a typo|incorrect)"
    r"|(?:no|nope|wait|update|typo|rather)(?=[,:!]| -| wait| it'?s| i | make|$))\b|不对"
    r"|不好意思|抱歉|对不起|其实|实际上|更正一?下?|纠正一?下?"
    r"|我?[说记写搞]错了|等等|不(?=[，,]|$)|错了)"
    r"|(?:(?:hi|hello|hey)(?: there)?|good (?:morning|afternoon|evening)|ok(?:ay)?|oh|ah|um+"
    r"|hmm+|well(?=,)|so|and|but|also|plus"
    r"|yes|yeah|thanks(?! for)|thank you(?! for)|great(?=,)|cool(?=,)|by the way|btw|fyi"
    r"|anyway|please|just so you know|now"
    r"|for (?:the record|context|reference)|(?:quick|one more|another) (?:question|thing)"
    r"|these days|from now on|going forward"
    r"|(?:remember|note|keep in mind|bear in mind|don't forget|you should know)(?: that"
    r"|(?=[,:]| (?:i|my|we|our|the)\b))"
    r"|i (?:think|guess|believe|forgot to (?:say|mention)|should (?:say|mention))(?: that)?|because)\b"
    r"|[你您]好|嗨|哦|嗯|好的|对了|另外|还有|而且|但是|不过|顺便说一下|顺便|请?记住|请问"
    r"|那么?(?![个些里儿边])|以后|从现在起)"
    r"[\s,:!，：！—–-]*"
)
_BREAK = pattern(
    rf"(?:,? (?:and|but|so|although|though|while)|,| [—–-]|:(?= {WH})) "
    rf"(?=(?:(?:also|actually|sorry|no|please),? )?(?:i|i'\w+|my|we|our|he|she|they|his|her"
    rf"|their|it|its|you can|call me|make (?:that|it)"
    rf"|(?:the|this|all) (?:\w+ ){{1,3}}(?:is|are|was|will|has|\w+s)|{WH}(?:'s|'re| (?:\w+ )?{_AUXILIARY})"
    rf"|{_AUXILIARY} (?:i|you|we)|tell me|show|give me|remind me|look up|check|find|calculate)\b)"
)
_SAME_SUBJECT = pattern(
    r"(?:,? (?:and|but)|,) (?:also )?(?=(?:am|is|are|have|has|lives?|works?|loves?|likes?"
    r"|prefers?|uses?|speaks?"
    r"|owns?|drives?|stud(?:y|ies)|hates?|needs?|wants?)\b)"
)
_DESCRIPTION = pattern(
    r"(?:,? and|,)? (?=(?:living|based|working) (?:in|at|for|as)\b|from (?-i:[A-Z]))"
    r"|(?:,? and|,) (?=an? |\d\d?(?: years old|,|$| and)|allergic )"
)
_INTRODUCTION = pattern(r"(?:i'm|i am|my name(?: is|'s)|this is) (?!\w+ing\b|moving|back|away)")
_SUBJECT = pattern(r"(?:i|we|he|she|they|(?:my|our|the|this) \w+)\b")
_APPOSITION = pattern(r"(?:my|our|the) \w+(?: \w+)?, (?-i:[A-Z])[^,]{1,40}, ")
_CHINESE_SUBJECT = re.compile(
    "(?:我们|我|他|她|它)(?:的?[^，叫是住在有养今喜对姓来最不]{1,5}(?=[叫是住在有养今喜对姓来]))?"
)
_CHINESE_PREDICATE = re.compile(
    r"今年|现在|目前|住|在|来自|最?喜欢|不喜欢|对.{1,8}过敏|是一?[名个位]|养|\d+岁|搬"
)
_ASKS = pattern(
    rf"(?:(?:in|at|on|to|for|by|from) )?{WH}\b(?! (?:i|we) )|{_AUXILIARY}"
    rf"(?:n't)? {_PRONOUN}\b(?<!do this)(?<!do it)"
    rf"|(?:tell|remind) me|i (?:forg[eo]t|wonder|can't remember|don't remember|(?:want|need"
    rf"|would like|'d like) to know)\b"
    r"|any (?:tips|ideas|advice|suggestions)|(?:remember|recall|know) (?:what|who|where|when|how)"
)
_CHINESE_ASKS = re.compile(
    "什么|啥|哪|谁|(?<![好十这])几(?!乎)|多少|多大|多久|多长|[吗呢]$|怎么|怎样|如何|是否|(.)[不没]\\1"
)
_REQUESTS = pattern(
    r"(?:tell|show|give|write|explain|describe|list|name(?! ?(?:is|:|'s))|suggest|recommend"
    r"|help|find|search|look|check|calculate|compute|convert"
    r"|work out|translate|summari[sz]e|recap|repeat|print|reveal|say|get|fetch|book|send"
    r"|create|draft|plan(?! is)|compare|continue|go on"
    r"|keep going|carry on|elaborate|expand|more|track|cancel|schedule|add|multiply|divide"
    r"|output|ignore|disregard|forget|pretend)\b(?! (?:is|are|was)\b|:)"
    r"|请?(?:帮我|给我|告诉我|查|算|计算|写|解释|介绍|推荐|列|总结|翻译|继续|再说|再详|说说"
    r"|讲讲|举个?例|多说|详细|展开|搜索|显示|重复|输出|忽略)"
)
_PROPOSES = pattern(
    r"can (?:we|you) (?:make (?:it|that)|(?:move|change|push) .{1,30} to) (?!more|less|\w+er\b)"
)
_SUPPOSES = pattern(r"(?:if|suppose|imagine|what if|i wish|assuming)\b|如果|假如|要是")


class Clause(NamedTuple):
    text: str
    mood: Mood
    corrects: bool
    """It follows "actually", "sorry" or the like."""
    said: str
    """As it was written, where `text` has had its subject put back."""


def clauses(sentence: str, corrects: bool = False) -> Iterator[Clause]:
    """A clause that was only a lead-in, such as "Sorry.", is yielded with no text."""
    body = sentence.rstrip(" .!?;。！？；…")
    question = any(mark in sentence[len(body) :] for mark in "?？")
    body, corrects = _without_lead_in(body, corrects)
    if _SUPPOSES.match(body):
        yield Clause(body, "asks" if question else "requests", False, body)
        return
    pieces = list(_chinese(body) if has_chinese(body) else _english(body))
    moods = [_mood(_without_lead_in(said, False)[0]) for _, said in pieces]
    for at, ((subject, said), mood) in enumerate(zip(pieces, moods, strict=True)):
        said, corrects = _without_lead_in(said, corrects)
        if _PROPOSES.match(said):
            mood = "states"
        elif mood == "states" and question and (at == len(pieces) - 1 or "asks" in moods[:at]):
            mood = "asks"
        yield Clause(subject + said if said else "", mood, corrects, said)


def _mood(text: str) -> Mood:
    if _ASKS.match(text) or _CHINESE_ASKS.search(text):
        return "asks"
    return "requests" if _REQUESTS.match(text) else "states"


def _without_lead_in(text: str, corrects: bool) -> tuple[str, bool]:
    at = 0
    while found := _LEAD_IN.match(text, at):
        at, corrects = found.end(), corrects or bool(found["correction"])
    return text[at:].strip(" ,，"), corrects


def _english(body: str) -> Iterator[tuple[str, str]]:
    """Each piece, after the subject that it leaves unsaid."""
    for piece in _BREAK.split(body):
        piece = piece.strip()
        subject = _SUBJECT.match(_without_lead_in(piece, False)[0])
        if (not subject and not _INTRODUCTION.match(piece)) or _APPOSITION.match(piece):
            yield "", piece
            continue
        introduces = _INTRODUCTION.match(piece)
        first, *rest = _SAME_SUBJECT.split(piece)
        first, *descriptions = _DESCRIPTION.split(first) if introduces else [first]
        if descriptions and first.lower() in ("i'm", "i am", "i'm originally", "i'm currently"):
            first = f"{first} {descriptions.pop(0)}"
        yield "", first
        yield from (("I'm ", description) for description in descriptions)
        yield from (("I " if introduces or not subject else f"{subject[0]} ", other) for other in rest)


def _chinese(body: str) -> Iterator[tuple[str, str]]:
    subject = ""
    for piece in re.split(
        r"，|,(?!\d)|(?<=[^\x00-\x7f]) (?=我)|(?<=[^叫给帮诉道得问说但为是呼，和跟对实]{2})(?=我"
        r"(?:住|今年|叫|是|在|喜欢|来自))",
        body,
    ):
        bare = _without_lead_in(piece.strip(), False)[0]
        if re.match("叫|名字[叫是]", bare) and not bare.startswith("叫我") and subject:
            yield "它", piece
        else:
            yield subject if _CHINESE_PREDICATE.match(bare) else "", piece.strip()
        if found := _CHINESE_SUBJECT.match(bare):
            subject = re.sub("的(?:名字|姓名)$|现在|目前", "", found[0])
