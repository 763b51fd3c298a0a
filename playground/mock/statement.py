"""A Statement: what one clause says and of whom, and a question that it answers."""

import re
from dataclasses import dataclass

from playground.mock.concepts import concepts
from playground.mock.text import has_chinese, pattern
from playground.mock.values import Value

NONE: frozenset[str] = frozenset()

_OWNER = pattern(r"\b(?:(?P<first>i|we|my|our|me)|(?P<second>you|your))\b|(?P<zh1>[我咱])|(?P<zh2>[你您])")
_QUESTIONS = {
    "@name": ("What is my name?", "我叫什么？"),
    "@surname": ("What is my surname?", "我姓什么？"),
    "@email": ("What is my email address?", "我的邮箱是什么？"),
    "@phone": ("What is my phone number?", "我的电话是多少？"),
    "@home": ("Where do I live?", "我住在哪里？"),
    "@origin": ("Where am I from?", "我来自哪里？"),
    "@employer": ("Where do I work?", "我在哪里工作？"),
    "@job": ("What is my job?", "我的职业是什么？"),
    "@age": ("How old am I?", "我多大了？"),
    "@birth": ("When was I born?", "我的生日是什么时候？"),
    "@allergy": ("What am I allergic to?", "我对什么过敏？"),
    "@like": ("What do I like?", "我喜欢什么？"),
    "@use": ("What do we use?", "我们用什么？"),
}
_ASKED_OF = {
    "@name": ("What is {} called?", "{}叫什么？"),
    "@home": ("Where does {} live?", "{}住在哪里？"),
    "@employer": ("Where does {} work?", "{}在哪里工作？"),
    "@age": ("How old is {}?", "{}多大了？"),
    "@deadline": ("When is {} due?", "{}什么时候截止？"),
    "@start": ("When does {} start?", "{}什么时候开始？"),
    "@cost": ("What does {} cost?", "{}的价格是多少？"),
    "@use": ("What does {} use?", "{}用什么？"),
    "": ("What is {}?", "{}是什么？"),
}


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    """The clause, with its subject."""
    said: str = ""
    """The words to quote for it."""
    value: str = ""
    """What it says of its topic: "Ada" in "my name is Ada"."""
    topic: frozenset[str] = NONE
    """The concepts that name what it is about; a fact and its restatement share them."""
    corrects: bool = False
    terms: frozenset[str] = NONE
    """All its concepts, and those they imply."""
    hints: frozenset[str] = NONE
    """What it tells of without naming it, which is among its terms too."""
    holder: frozenset[str] = NONE
    """Who or what it is about, if not the speaker or the listener."""
    needs: frozenset[str] = NONE
    """What a question must mention to be about it: "dog" in "my dog's name"."""
    person: int = 3
    """1 for I, we, my and our; 2 for you and your."""
    values: tuple[Value, ...] = ()
    families: frozenset[str] = NONE
    single: bool = False
    """Its topic has one value at a time, as a name does and an allergy does not."""
    guess: bool = False
    """It may not be on its topic at all: "im ada" gives a name, and "im lazy" does not."""
    rule: bool = False
    entity: str = ""
    """What a pronoun in the next clause would stand for."""
    elliptical: bool = False
    """It gives a new value and leaves unsaid what for: "make that Thursday"."""
    old: str = ""
    """The value that it says was wrong."""
    subject: str = ""
    remark: bool = False
    """It comments on its topic, as "my name is hard to spell" does, and gives no value for it."""

    @property
    def question(self) -> str:
        """A question that it answers, in its own language; empty if none suggests itself."""
        chinese = has_chinese(self.text)
        if not self.holder and self.person == 1:
            return next((pair[chinese] for concept, pair in _QUESTIONS.items() if concept in self.topic), "")
        if not self.subject or not (self.single or "@use" in self.topic):
            return ""
        subject = re.sub(r"^(?:My|Our|The|This)\b", lambda word: word[0].lower(), self.subject)
        verb = next((c for c in _ASKED_OF if c in self.topic - set(concepts(subject))), "")
        return _ASKED_OF[verb][chinese].format(subject)


def person_of(text: str) -> int:
    found = _OWNER.search(text)
    return 3 if not found else 1 if found["first"] or found["zh1"] else 2
