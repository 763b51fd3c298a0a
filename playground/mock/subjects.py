"""Finds a clause's subject, and what a pronoun in the next clause would stand for."""

import re

from playground.mock.concepts import PAST_TENSES, PERSONAL
from playground.mock.text import has_chinese, pattern
from playground.mock.values import TIME

_ADVERB = r"(?:(?:also|now|still|just|only|really|actually|currently|usually|always|all|never) )"
_COPULA = r"(?:is|are|was|were|am|will be|should be|must be|has been|have been|would be)"
_VERB = (
    r"(?:has|have|had|will|can|can't|cannot|must|should|may|does|doesn't|do|don't|isn't|aren't"
    r"|won't|go|goes|use|need|run"
    rf"|live|work|take|cost|got|gave|chose|grew|{PAST_TENSES}|(?-i:[a-z]{{2,}}(?:[^su' ]s"
    r"|ed))(?! (?:is|are|was|were|go|must|will)\b))"
)
_SPEAKER = pattern(
    rf"(?P<subject>i|we|you)(?:'m|'re|'ve|'ll|\b) {_ADVERB}*(?P<copula>{_COPULA} )?|(?P<zh>我们|咱们|我|你)"
)
_COPULAR = pattern(
    rf"(?P<subject>(?:\S+ ){{0,7}}?\S+?)(?: {_ADVERB}*{_COPULA} |: | = |(?:(?<=name)|(?<=\bhe)"
    rf"|(?<=she)|(?<=\bit))'s "
    r"|'s (?=called|named|on |at |in |due |\d|[$€£]|(?-i:[A-Z])\w+$))"
)
_VERBAL = pattern(
    rf"(?P<subject>(?:(?:my|our|your|the|this|that|all|his|her|their) )?+"
    rf"(?:\S+ ){{0,4}}?\S+) {_ADVERB}*(?={_VERB} )"
)
_CHINESE = re.compile(
    r"(?P<subject>.{0,16}?)(?:(?:现在|目前|已经|其实|也|都|就|只|大概|大约|一共)*)"
    r"(?:(?P<copula>应该是|是|为|：|定在|定于)|(?=名叫|叫|姓(?!名)|住(?!址)|搬|跳槽|入职|来自|(?<!现)在"
    r"|有|养|(?<!最)[最更]?不?喜欢(?!的|吃的|喝的)"
    r"|对|今年|使用|采用|用(?!户)|要|想|会(?!议)|打算|计划|准备|需要|必须|不|去|走|通过|决定"
    r"|将|[下这]个?[周月]|明[天年]|\d))"
)
_PRONOUN = pattern(r"(?:he|she|it|they|his|her|its|their)\b|[他她它]们?")
_BRINGS_IN = pattern(
    r"\b(?:have|got|own|adopted|bought|with) (?:an?|one) (?P<en>(?:\w+ )?\w+?)(?:$|,| (?:named"
    rf"|called|who|from|recently|today|{TIME}))|[有养]了?一?[只个位条](?P<zh>[^，叫]{{1,4}})"
)
_WHEN = pattern(f"(?<=[我们他她])(?:{TIME}|刚刚?|最近|后来|一直|平时)+$")
A_VERB = pattern(rf",? {_ADVERB}*(?:{_COPULA}|{_VERB}) ")


def split(text: str) -> tuple[str, str, bool]:
    """The subject, what is said of it, and whether the two are joined by "is"."""
    if has_chinese(text) and (found := _CHINESE.match(text)):
        return _WHEN.sub("", found["subject"]), text[found.end() :], bool(found["copula"])
    if found := _SPEAKER.match(text):
        return found["subject"] or found["zh"], text[found.end() :], False
    copular, verbal = _COPULAR.match(text), _VERBAL.match(text)
    if copular and not (verbal and re.search(r" (?:that|which|who|when|if) ", copular[0])):
        return copular["subject"], text[copular.end() :], True
    return (verbal["subject"], text[verbal.end() :], False) if verbal else ("", text, False)


def entity_in(subject: str, rest: str, named: frozenset[str]) -> str:
    if found := _BRINGS_IN.search(rest):
        return f"my {found['en']}" if found["en"] else f"我的{found['zh']}"
    return re.sub(r"'s .*|的名字$", "", subject) if named - PERSONAL else ""


def with_antecedent(text: str, entity: str) -> str:
    """ "His name is Rex" after "I have a dog" is "my dog's name is Rex"."""
    if not entity or not (pronoun := _PRONOUN.match(text)):
        return text
    rest = re.sub("^'s ", " is ", text[pronoun.end() :])
    return entity + ("'s" if pronoun[0].lower() in ("his", "her", "its", "their") else "") + rest
