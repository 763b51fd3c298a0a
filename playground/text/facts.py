"""Spots the plainest statements of fact, such as "My name is Ada", and gives the question that each answers.

It is for choosing what to probe, keep or point at. Finding nothing never shows that a fact is absent.
"""

import re
from dataclasses import dataclass

from playground.text.sentences import sentences

_LONGEST = 400
_VALUE = r"(?P<value>[^\s,，].*?)"
_THING = r"(?P<thing>[\w'’-]+(?: [\w'’-]+){0,3}?)"
_NOT_A_NAME = r"(?!(?:an?|the|not|so|very|just|here|back|in|at|on|from|sorry|fine|good|ok|\w+ing|\w{3,}ed)\b)"
_NAME = "What is my name?"
_IN_ENGLISH = {"我叫什么名字？": _NAME, "我住在哪里？": "Where do I live?"}
_FORMS = tuple(
    (re.compile(rf"(?:.*? )??{form}(?: now| instead| please)?", re.IGNORECASE), question)
    for form, question in (
        (rf"(?:my name(?: is|'?s)|call me|i go by) {_VALUE}", _NAME),
        (rf"(?:i am|i['’]?m) allergic to {_VALUE}", "What am I allergic to?"),
        (rf"(?:i am|i['’]?m) {_NOT_A_NAME}(?P<value>[^\W\d]+(?: (?-i:[A-Z])\w+)?)", _NAME),
        (
            rf"(?:i (?:now )?live in|i(?:['’]ve| have)? moved to|(?:i am|i['’]?m) based in) {_VALUE}",
            "Where do I live?",
        ),
        (rf"i (?:now )?work (?:at|for) {_VALUE}", "Where do I work?"),
        (rf"(?:i work as|i am|i['’]?m) an? (?!bit|little){_VALUE}", "What is my job?"),
        (
            rf"(?:i am|i['’]?m|we are|we['’]re) (?:going|flying) to (?=(?-i:[A-Z])){_VALUE}",
            "Where am I going?",
        ),
        (rf"(?P<whose>my|our|the) {_THING} is (?:called|named) {_VALUE}", "What is {whose} {thing} called?"),
        (rf"(?P<whose>my|our) {_THING} (?P<be>is|are) {_VALUE}", "What {be} {whose} {thing}?"),
        (
            rf"(?P<whose>the) {_THING} (?P<be>is|are) (?=.*(?:\d|(?-i:[A-Z]))){_VALUE}",
            "What {be} the {thing}?",
        ),
        (rf"(?P<whose>my|our|the|this) {_THING} uses {_VALUE}", "What does {whose} {thing} use?"),
        (
            rf"(?P<who>i|we) (?P<verb>use|drive|like|love|prefer|speak|play|own) {_VALUE}",
            "What do {who} {verb}?",
        ),
        (rf"(?:我叫|我的名字[是叫]|叫我){_VALUE}", "我叫什么名字？"),
        (rf"我(?:现在)?(?:住在|搬到){_VALUE}了?", "我住在哪里？"),
        (rf"我对{_VALUE}过敏", "我对什么过敏？"),
        (
            rf"(?P<thing>[\u3400-\u9fff]{{2,8}}?)(?<![不但可还就也都])(?P<be>是|叫|使用){_VALUE}",
            "{thing}{be}什么？",
        ),
    )
)
_BETWEEN_CLAUSES = re.compile(
    r"[,;:] | [-–—] |[，；]| (?:and|but|so|because) (?=(?:i|i['’]?m|we|my|our|the|it)\b)", re.I
)


@dataclass(frozen=True, slots=True)
class StatedFact:
    clause: str
    """As it was written."""
    question: str
    value: str

    @property
    def topic(self) -> str:
        """The same for two facts about the same thing."""
        return _IN_ENGLISH.get(self.question, self.question)


def stated_facts(text: str) -> list[StatedFact]:
    found = []
    for sentence in sentences(text):
        if len(sentence) > _LONGEST or sentence.endswith(("?", "？")):
            continue
        for clause in _BETWEEN_CLAUSES.split(sentence.rstrip(".!。！")):
            for form, question in _FORMS:
                if said := form.fullmatch(clause):
                    parts = {name: words.lower() for name, words in said.groupdict().items()}
                    asked = question.format(**parts).replace(" i ", " I ")
                    found.append(StatedFact(clause, asked, said["value"]))
                    break
    return found
