"""Answers a question that leans on the exchange before it, and says which half of that is missing."""

import re

from playground.mock.concepts import PERSONAL, weight
from playground.mock.questions import Question
from playground.mock.scene import Answer, Scene
from playground.mock.text import excerpt, pattern

LOOK_BACK = 40
_PLACES = "first second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_ORDINAL = pattern(
    rf"(?<!\bdo )\b(?P<word>{'|'.join(_PLACES)}|last|\d(?:st|nd|rd|th))(?:$| (?:one|option|item|idea"
    rf"|point|step|suggestion|tip|choice)\b)"
    r"|\b(?:number|option|item|step|point) (?P<digit>\d)\b"
    r"|第(?P<zh>[一二三四五六七八九\d])[个项条点种](?!消息)|(?P<last>最后一[个项])"
)
_HOW_TO = pattern(r"how do i (?!.*\bmy\b)|[要吃用带买穿](?!.*我)")
_ITEM = re.compile(r"^[ \t]*(?:[-*•]|\d{1,2}[.)、])[ \t]*(\S.*)", re.MULTILINE)
_INLINE_ITEM = re.compile(r"(?:^| )\(?\d[.)] ")


def is_follow_up(question: Question) -> bool:
    """A question for a particular fact is never one, so that its absence is reported as such."""
    if question.terms & (PERSONAL - {"@like"}) and not question.advice:
        return False
    if question.wants and question.terms in ({"@budget"}, {"@deadline"}):
        return False
    if _ORDINAL.search(question.text) or not question.terms:
        return True
    if _HOW_TO.match(question.text) and weight(question.terms) < 2:
        return True
    return question.advice or (question.points_back and not question.particular)


def follow_up(scene: Scene, question: Question) -> Answer:
    if ordinal := _ORDINAL.search(question.text):
        return _pick(scene, _place(ordinal))
    if len(scene.said.clauses) > 1 and (own := _gist(scene, scene.turn, stated_only=True)):
        return scene.answer("follows", "would answer", n=scene.turn, quote=own)
    earlier = [
        n for n in range(scene.turn - 1, 0, -1)[:LOOK_BACK] if not scene.messages[n - 1].is_instruction
    ]
    replies = [n for n in earlier if scene.messages[n - 1].role == "assistant"]
    anchor = next(
        (n for n in earlier if scene.messages[n - 1].role == "user" and _sets_a_subject(scene, n)), 0
    )
    say = scene.wording.say
    if not anchor:
        if recalled := _recalled(scene):
            return scene.answer("follows", "would answer", n=recalled[0], quote=recalled[1])
        return scene.answer("no question", n=replies[0]) if replies else scene.answer("no past")
    opening = say("follows", n=anchor, quote=_gist(scene, anchor))
    if not replies or replies[0] < anchor:
        return Answer(scene.wording.join(opening, say("unanswered")))
    if written := scene.voice(replies[0]).sentences:
        opening = scene.wording.join(
            opening, say("replied", n=replies[0], quote=excerpt(" ".join(written[:3]), 160))
        )
    return Answer(scene.wording.join(opening, say("builds", n=replies[0])))


def _sets_a_subject(scene: Scene, number: int) -> bool:
    voice = scene.voice(number)
    return (
        bool(voice.statements)
        or any(clause.mood == "requests" and " a " in clause.text for clause, _ in voice.clauses)
        or not all(map(is_follow_up, voice.questions))
        or any(len(question.terms) >= 3 for question in voice.questions)
    )


def _gist(scene: Scene, number: int, stated_only: bool = False) -> str:
    """The weightiest clause of a message, as corrected since."""
    facts = [fact for fact in scene.facts if number in fact.numbers and not fact.voice.block]
    weighed = [
        (len(fact.statement.terms) - 2 * ("@name" in fact.statement.topic), fact.statement.text)
        for fact in facts
    ]
    if not stated_only:
        weighed += [(len(question.terms), question.text) for question in scene.voice(number).questions]
    return excerpt(max(weighed)[1] if weighed else "" if stated_only else scene.voice(number).text)


def _recalled(scene: Scene) -> tuple[int, str] | None:
    """The last thing that a summary or a retrieved message has the user say."""
    framed = [f for f in scene.facts if f.voice.speaker == "user" and f.voice.block not in ("", "facts")]
    return (framed[-1].number, excerpt(framed[-1].statement.text)) if framed else None


def _place(ordinal: re.Match[str]) -> int:
    """From 1, or 0 for the last."""
    word = (ordinal["word"] or ordinal["digit"] or ordinal["zh"] or "last").lower()
    if word[0].isdecimal():
        return int(word[0])
    return _PLACES.index(word) + 1 if word in _PLACES else "一二三四五六七八九".find(word) + 1


def _pick(scene: Scene, place: int) -> Answer:
    for number in range(scene.turn - 1, 0, -1)[:6]:
        message = scene.messages[number - 1]
        if message.role not in ("user", "assistant"):
            continue
        own = scene.voice(number).text[:20_000]
        items = _ITEM.findall(message.text[:20_000] if message.role == "assistant" else own)
        items = items if len(items) > 1 else _listed_in_prose(own)
        if items and place <= len(items):
            quote = excerpt(re.sub("[“”]|\\*\\*", "", items[place - 1]))
            return scene.answer("item", n=number, m=place or len(items), quote=quote)
    return scene.answer("no list")


def _listed_in_prose(text: str) -> list[str]:
    if len(numbered := _INLINE_ITEM.split(text)) > 2:
        return numbered[1:]
    for sentence in re.split(r"[.!?] |[。！？\n]", text):
        items = re.split(r",? (?:and|or) |, |[、和或]", re.split(r"[:：] ?", sentence)[-1].rstrip(".!?"))
        if len(items) > 2 or (len(items) == 2 and re.search("[:：]", sentence)):
            first = items[0].split()[-max(len(item.split()) for item in items[1:]) :]
            return [" ".join(first), *items[1:]]
    return []
