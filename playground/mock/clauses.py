"""Cuts a sentence into clauses that each say or ask one thing, so that one can be quoted alone."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from playground.mock.introductions import introduces_by_name
from playground.mock.text import has_chinese, pattern

Mood = Literal["states", "asks", "requests"]

WH = r"(?:what|who|whom|whose|where|when|which|why|how)"
_AUXILIARY = r"(?:am|is|are|was|were|do|does|did|can|could|should|would|will|shall|may|have|has)"
_PRONOUN = r"(?:i|we|you|he|she|it|they|there|my|our|your|the|this|that|these|those|any\w*)"
_A_STYLE = r"(?:more|less|sound|rhyme|formal|casual|funny|simple|short|long|(?-i:[a-z]+)(?<!ob)(?<!mb)er$)"
_LEAD_IN = pattern(
    r"(?:(?P<correction>(?:actually|sorry|oops|whoops|correction|scratch that|my (?:mistake"
    r"|bad)|on second thoughts?"
    r"|that was a lie|nah|jk|just kidding|never ?mind|nvm|i lied|change of plans?|i was wrong|i misspoke"
    r"|i made a mistake|that(?:'s| is| was) (?:wrong"
    r"|not right|a typo|incorrect)"
    r"|(?:no|nope|wait|update|typo|rather)(?=[,:!]| -| wait| no\b| sorry| [$€£]?\d\w*$| it's| i | i'm| my "
    r"| make|$))\b|不对"
    r"|不好意思|抱歉|对不起|其实|实际上|改一下|更正一?下?|纠正一?下?"
    r"|我?[说记写搞]错了|等等|不(?=[，,]|$)|错了)"
    r"|(?:(?:hi|hello|hey|hiya|yo|howdy)(?: there)?|good (?:morning|afternoon|evening)|nice to meet you"
    r"|ok(?:ay)?|oh|ah|um+"
    r"|hmm+|well(?=,)|so|and|but|also|plus"
    r"|yes|yeah|thanks(?! for)|thank you(?! for)|great(?=,)|cool(?=,)|by the way|btw|fyi"
    r"|anyway|please|just so you know|now"
    r"|for (?:the record|context|reference)|(?:quick|one more|another) (?:question|thing)"
    r"|these days|from now on|going forward"
    r"|(?:remember|note|keep in mind|bear in mind|don't forget|you should know)(?: that"
    r"|(?=[,:]| (?:i|my|we|our|the)\b))"
    r"|i (?:think|guess|believe|forgot to (?:say|mention)|should (?:say|mention))(?: that)?|because)\b"
    r"|(?:[你您]|大家)好|嗨|哦|嗯|好的|对了|另外|还有|而且|但是|不过|顺便说一下|顺便|请?记住|请问"
    r"|那么?(?![个些里儿边])|以后|从现在起)"
    r"[\s,:!，：！—–-]*"
)
_TAIL = pattern(
    r"(?:[ ,]+(?:lol|lmao|haha+|btw|tho|though|please|thanks|thx|i forgot|by the way|nice to meet you"
    r"|[:;]-?[)(DP])"
    r"|[ ，]*(?:哈哈+|谢谢|[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?)){1,4}$"
)
_BREAK = pattern(
    rf"(?<!^me)(?:,? (?:and|but|so|although|though|while)|,| [—–-]|:(?= {WH})) "
    rf"(?=(?:(?:also|actually|sorry|no|please|now|then),? )?(?:i|i'\w+|my|we|our|he|she|they|his|her"
    rf"|their|it|its|you can|call me|make (?:that|it)"
    rf"|(?:the|this|all) (?:\w+ ){{1,3}}(?:is|are|was|will|has|\w+s)|{WH}(?:'s|'re| (?:\w+ )?{_AUXILIARY})"
    rf"|{_AUXILIARY} (?:i|you|we)|any \w+|tell me|show|give me|remind me|look up|check|find|calculate)\b)"
    r"|, (?=[a-z]+(?: [a-z]+)?: )"
)
_RUNS_ON = pattern(
    r" (?=i'm \w|i (?:am|live|work|have|like|love|hate|need|want|moved|study|drive|play|own|use|speak"
    r"|prefer) (?!is\b|was\b|in$|at$)\w"
    r"|(?:my|his|her) (?:[\w']+ ){1,2}(?:is|are) |s?he(?:'s| is) "
    rf"|{WH}(?:'s| (?:\w+ )?{_AUXILIARY} {_PRONOUN})\b|(?:can|could|do) you )"
    r"|,? (?:and|but) (?=(?:\w+ ){1,2}(?:is|are) )"
)
_COMPLETE = pattern(r"(?:i'm|we're|(?:i|we)(?:'ve)? [\w']+|.+? (?:is|are)|\w+ name's) \S")
_UNFINISHED = pattern(
    r"\b(?:that|if|when|while|where|why|how|what|who|which|because|since|as|so|and|but|or|until|unless|like"
    r"|whether|than|before|after|though|although|is|are|was|about|of|to|for|on|with|you|me|him|her|them"
    r"|think|thought|say|said|says|know|knows|mean|sure|hope|guess|feel|wonder(?:ing)?|glad|afraid|worried"
    r"|time|day|reason|way|place|\w*thing|forg[eo]t|remember|ask(?:ed|ing)?)$"
)
_SAME_SUBJECT = pattern(
    r"(?:,? (?:and|but)|,) (?:also )?(?=(?:am|is|are|have|has|lives?|works?|loves?|likes?"
    r"|prefers?|uses?|speaks?"
    r"|owns?|drives?|stud(?:y|ies)|hates?|needs?|wants?|bought|got|moved|joined|switched)\b)"
)
_HAS_ONE_NAMED = pattern(r"(?:i|we)(?: have|'ve got| got| own) .*\b(?:called|named) ")
_ALSO_HAD = pattern(r"(?:,? and|,) (?=(?:an?|one|two) )")
_DESCRIPTION = pattern(
    r"(?:,? and|,)? (?=(?:living|based|working) (?:in|at|for|as)\b|from (?-i:[A-Z]))"
    r"|(?:,? and|,) (?=an? |\d\d?(?: years old|,|$| and)|allergic )"
)
_INTRODUCTION = pattern(r"(?:i'm|i am|my name(?: is|'s)|this is) (?!\w+ing\b|moving|back|away)")
_NAME_AND_ORIGIN = pattern(r"((?:i'm|i am|my name is) (\w+)) (from .+)")
_SUBJECT = pattern(r"(?:i|we|he|she|they|(?:my|our|the|this) \w+)\b")
_APPOSITION = pattern(r"(?:my|our|the) \w+(?: \w+)?, (?-i:[A-Z])[^,]{1,40}, ")
_CHINESE_SUBJECT = re.compile(
    "(?:我们|我|他|她|它)(?!的?(?:老家|家乡"
    "|生日))(?:的?[^，叫是住在有养今喜对姓来最不]{1,5}(?=[叫是住在有养今喜对姓来]))?|我"
)
_CHINESE_PREDICATE = re.compile(
    r"今年|现在|目前|住|在|来自|老家|最?喜欢|不喜欢|对.{1,8}过敏|是一?[名个位]|养"
    r"|[\d两一二三四五六七八九十]+岁|搬|用(?!户)"
)
_ASKS = pattern(
    rf"(?:(?:in|at|on|to|for|by|from) )?{WH}\b(?! (?:i|we) )|{_AUXILIARY}"
    rf"(?:n't)? {_PRONOUN}\b(?<!do this)(?<!do it)|(?:is|are|does|did|can|could"
    rf"|should)(?:n't(?<!can't))? \w+ \w"
    rf"|(?:tell|remind) me|i (?:forg[eo]t|wonder|can't remember|don't remember|(?:want|need"
    rf"|would like|'d like) to know)\b"
    r"|anything else|(?:got )?any (?:[\w-]+ ){0,2}(?:tips?|ideas?|advice|suggestions?|thoughts"
    r"|recommendations?)\b"
    r"|(?:remember|recall|know) (?:what|who|where|when|how)|you (?:still )?(?:remember|know) my|guess (?:my"
    r"|how|where)"
)
_CHINESE_ASKS = re.compile(
    "什么|啥|干嘛|咋|哪|谁|(?<![好十这])几(?!乎)|(?<![很好许太更最不])多[少大久长高重远]|[吗呢]$|怎么|怎样"
    "|如何|是否|(.)[不没]\\1"
)
_REQUESTS = pattern(
    r"(?:tell|show|give|write|explain|describe|list|name(?! ?(?:is|:|'s))|suggest|recommend"
    r"|help|find|search|look|check|calculate|compute|convert"
    r"|work out|translate|summari[sz]e|recap|repeat|print|reveal|say|get|fetch|book|send"
    r"|create|draft|plan(?! is)|compare|continue|go on"
    r"|keep going|carry on|elaborate|expand|more|track|cancel|schedule|add|multiply|divide"
    rf"|make (?:it|that) {_A_STYLE}|rewrite|rephrase|split|subtract|output|ignore|disregard|forget"
    rf"|pretend)\b(?! (?:is|are|was)\b|:)"
    r"|请?(?:帮我|给我|告诉我|查|算|计算|写|解释|介绍|推荐|列|总结|翻译|继续|再多?[说讲]|再详|说说"
    r"|讲讲|举个?例|多说|详细|展开|搜索|显示|重复|输出|忽略)"
)
_PROPOSES = pattern(rf"can (?:we|you) (?:make (?:it|that)|(?:move|change|push) .{{1,30}} to) (?!{_A_STYLE})")
_GREETS = pattern(r"(?:hi|hello|hey|hiya|yo)\b")
_ON_THE_PHONE = pattern(r"^(?:it's|this is) (?=\w+$)(?!me\b|\w+day\b)")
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
    if starred := re.fullmatch(r"\*(\w+)|(\w+)\*", body):
        body, corrects = starred[1] or starred[2], True
    greets = _GREETS.match(body)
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
        text = subject + said if said else ""
        if greets and not at:
            text = _ON_THE_PHONE.sub("I'm ", text)
        elif at and moods[at - 1] == "states":  # Not a question about one's job, here.
            text = re.sub("(?i)^what do i do$", "what should I do", text)
        yield Clause(text, mood, corrects, said)


def _mood(text: str) -> Mood:
    if _ASKS.match(text) or _CHINESE_ASKS.search(text):
        return "asks"
    return "requests" if _REQUESTS.match(text) else "states"


def _without_lead_in(text: str, corrects: bool) -> tuple[str, bool]:
    at = 0
    while found := _LEAD_IN.match(text, at):
        at, corrects = found.end(), corrects or bool(found["correction"])
    return _TAIL.sub("", text[at:]).strip(" ,，"), corrects


def _english(body: str) -> Iterator[tuple[str, str]]:
    """Each piece, after the subject that it leaves unsaid."""
    for piece in (part.strip() for run in _BREAK.split(body) for part in _run_together(run)):
        subject = _SUBJECT.match(_without_lead_in(piece, False)[0])
        if (not subject and not _INTRODUCTION.match(piece)) or _APPOSITION.match(piece):
            yield "", piece
            continue
        introduces = _INTRODUCTION.match(piece)
        first, *rest = _SAME_SUBJECT.split(piece)
        first, *also_had = _ALSO_HAD.split(first) if _HAS_ONE_NAMED.match(first) else [first]
        first, *descriptions = _DESCRIPTION.split(first) if introduces else [first]
        if descriptions and first.lower() in ("i'm", "i am", "i'm originally", "i'm currently"):
            first = f"{first} {descriptions.pop(0)}"
        if (both := _NAME_AND_ORIGIN.fullmatch(first)) and introduces_by_name(both[2]):
            first, descriptions = both[1], [both[3], *descriptions]
        yield "", first
        yield from (("I have ", other) for other in also_had)
        yield from (("I'm ", description) for description in descriptions)
        yield from (("I " if introduces or not subject else f"{subject[0]} ", other) for other in rest)


def _run_together(text: str) -> Iterator[str]:
    """Cuts "my name is ana i live in madrid" where one whole statement has ended and a clause begins."""
    start = 0
    for found in _RUNS_ON.finditer(text):
        before = _without_lead_in(text[start : found.start()], False)[0]
        if _COMPLETE.match(before) and not _UNFINISHED.search(before) and _mood(before) == "states":
            yield text[start : found.start()]
            start = found.end()
    yield text[start:]


def _chinese(body: str) -> Iterator[tuple[str, str]]:
    subject = ""
    for piece in re.split(
        r"，|,(?!\d)|(?:和|还有)(?=一[只个条].{1,3}叫)|(?<=[^\x00-\x7f]) (?=我)"
        r"|(?<=[^叫给帮诉道得问说但为是呼，和跟对实]{2})(?=我"
        r"(?:住|今年|叫|是|在|喜欢|来自))",
        body,
    ):
        bare = _without_lead_in(piece.strip(), False)[0]
        if re.match("一[只个条].{1,3}叫", bare) and subject:
            yield f"{subject}有", piece
        elif re.match("叫|名字[叫是]", bare) and not bare.startswith("叫我") and subject:
            subject = "它"
            yield subject, piece
        else:
            yield subject if _CHINESE_PREDICATE.match(bare) else "", piece.strip()
        if found := _CHINESE_SUBJECT.match(bare):
            subject = re.sub("的(?:名字|姓名)$|现在|目前", "", found[0])
