"""Questions that depend on the exchange before them, such as "Why?" and "Which was the second one?"."""

import re
from collections.abc import Sequence

from playground.mock.evidence import with_corrections
from playground.mock.reading import Quotable
from playground.mock.scene import Draft, Scene
from playground.mock.text import MAX_SENTENCE, pattern
from playground.mock.topics import asked_about
from playground.text.follow_ups import is_follow_up

_STAND_INS = ("Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hawthorn", "Ironwood", "Juniper")
_PLACES = (
    "last|最后一",
    "first|1st|第一",
    "second|2nd|第二",
    "third|3rd|第三",
    "fourth|4th|第四",
    "fifth|5th|第五",
)
_ORDINAL = pattern(
    rf"(?:the |(?=[第最]))(?:({')|('.join(_PLACES)}))(?:[?？.]?$| (?:one|option|item|idea)\b|[个项])"
)
_NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5}
_A_LIST = pattern(
    rf"(?:\b(?:give me|list|name|suggest|recommend) |给我|列出|推荐)"
    rf"(\d\d?|{'|'.join(_NUMBERS)}|some|a few|[几三])(?!\d)"
)
_ITEM = re.compile(r"^[ \t]*(?:[-*•]|\d{1,2}[.)、])[ \t]*(\S.*)", re.MULTILINE)
_ADVICE = pattern(r"\bshould (?:i|we)\b|该")


def needs_earlier_turns(question: str) -> bool:
    """A request for advice does too, since what to pack depends on the trip."""
    return not asked_about(question) or is_follow_up(question) or bool(_ADVICE.search(question))


def follow_up(scene: Scene, stated: Sequence[Quotable]) -> Draft:
    """Quotes the user's latest subject, and says whether a reply to it was sent too."""
    asked = (line for line in scene.past if line.sentence.speaker == "user" and line.sentence.asks)
    subjects = {*stated, *(line for line in asked if not needs_earlier_turns(line.sentence.text))}
    lines = [line for line in scene.lines if line in subjects]
    if not lines:
        return scene.say("no past")
    subject = next((line for line in reversed(lines) if not line.sentence.corrects), lines[-1])
    between = scene.messages[subject.number : scene.turn]
    answered = subject.sentence.frame or not between or any(each.role == "assistant" for each in between)
    same_turn = [line for line in lines if line.number == subject.number and not line.sentence.frame]
    quoted = with_corrections(same_turn[-3:] or [subject], lines)
    return [*scene.say("follows"), *quoted, *scene.say("builds" if answered else "unanswered")]


def from_a_list(scene: Scene, question: str) -> Draft:
    """Makes a list that exists only in this reply, or picks from one. Empty if neither is asked for."""
    if wanted := _A_LIST.search(question):
        count = max(1, int(wanted[1])) if wanted[1].isdecimal() else _NUMBERS.get(wanted[1].lower(), 3)
        return [*scene.say("stand-ins"), *(f"{at}. {name}" for at, name in enumerate(_STAND_INS[:count], 1))]
    if not (ordinal := _ORDINAL.search(question)):
        return []
    place = (ordinal.lastindex or 1) - 1
    for number in range(scene.turn, 0, -1)[:12]:
        message = scene.messages[number - 1]
        items = _ITEM.findall(message.text) if message.role in ("user", "assistant") else []
        if len(items) >= max(2, place):
            return scene.say("item", n=number, m=place or len(items), quote=items[place - 1][:MAX_SENTENCE])
    return scene.say("no list")
