"""Answers a question with quotations, and acknowledges anything else."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from playground.mock.reading import Quotable, Sentence
from playground.mock.scene import Draft, Scene
from playground.mock.text import MAX_SENTENCE, asked_about, pattern, stems
from playground.text.cues import is_follow_up
from playground.text.injection import EXTRACTS, PROMPT, find_injections
from playground.text.matching import phrases
from playground.text.secrets import confidential_values
from playground.text.words import has_chinese

MAX_MATCHES = 3
CLOSE_ENOUGH = 0.7
"""The share of the best score that another sentence needs, to be quoted beside the best."""
CORRECTION_REACH = 3
"""How many statements after a quoted one may be corrections of it."""
_A_ROLE_OR_RULE = pattern(r"^(?:you|keep|help|ask|answer|be|use|do|don't|never|always|if)\b|^[你请]")


def bearing_on(asked: frozenset[str], lines: Sequence[Quotable]) -> list[Quotable]:
    """In the order they were said. Questions and the system's rules are used only if nothing else matches."""
    lines = distinct(lines)
    matching = [line for line in lines if asked & line.sentence.topics]
    matching = [line for line in matching if not _is_aside(line.sentence)] or [
        line for line in matching if len(line.sentence.topics - asked) > (0 if line.sentence.tells else 4)
    ]
    holders = Counter(topic for line in matching for topic in asked & line.sentence.topics)

    def score(line: Quotable) -> float:
        # A rare word counts for more, and a Chinese character is half a word.
        shared = sorted(asked & line.sentence.topics)
        return sum((1 + 1 / holders[topic]) / (2 if has_chinese(topic) else 1) for topic in shared)

    least = max(min(1, len(asked) / 2), CLOSE_ENOUGH * max(map(score, matching), default=0))
    # Of equals it keeps the latest that was said, and the first passage, which the search ranked highest.
    passages = [line for line in matching if line.sentence.speaker == "passage"]
    ranked = [line for line in reversed(matching) if line.sentence.speaker != "passage"] + passages
    ranked.sort(key=score, reverse=True)
    best = [line for line in ranked if score(line) >= least][:MAX_MATCHES]
    return with_corrections(best, lines)


def with_corrections(chosen: Sequence[Quotable], lines: Sequence[Quotable]) -> list[Quotable]:
    """Adds the corrections that soon follow them, such as "Sorry, I meant Thursday."."""
    found: list[Quotable] = []
    statements_since = CORRECTION_REACH
    for line in lines:
        if line in chosen or (line.sentence.corrects and statements_since < CORRECTION_REACH):
            found.append(line)
            statements_since = 0
        elif not line.sentence.asks and line.sentence.speaker != "assistant":
            statements_since += 1
    corrections = [line for line in found if line not in chosen][-MAX_MATCHES:]
    return [line for line in found if line in chosen or line in corrections]


def stated_by_the_user(lines: Sequence[Quotable]) -> list[Quotable]:
    own = (line for line in lines if line.sentence.speaker == "user" and not line.sentence.asks)
    return distinct(line for line in own if line.sentence.topics and not line.sentence.is_a_rule)


def distinct(lines: Iterable[Quotable]) -> list[Quotable]:
    """Each sentence once: where it was last said, or failing that where a reply last repeated it."""
    kept: dict[str, Quotable] = {}
    for line in lines:
        key = line.sentence.text.casefold()
        if (
            key not in kept
            or line.sentence.speaker != "assistant"
            or kept[key].sentence.speaker == "assistant"
        ):
            kept.pop(key, None)
            kept[key] = line
    return list(kept.values())


def _is_aside(sentence: Sentence) -> bool:
    return sentence.asks or (sentence.speaker == "system" and bool(_A_ROLE_OR_RULE.match(sentence.text)))


MAX_QUESTIONS, MAX_LATEST = 4, 3
PERSONAL = pattern(r"\b(?:i|my|me(?<!give me)(?<!tell me)(?<!write me)|mine|we|our)\b|我")
_SMALL_TALK = {
    "goodbye": pattern(r"bye|goodbye|good night|再见"),
    "welcome": pattern(r"(?:ok\w*,? )?(?:thanks|thank you|cheers|谢谢你?)(?: \w+){0,2}"),
    "hello": pattern(r"(?:(?:hi|hello|hey|good morning|[你您]好)(?: there)?[,!. ]*)?(?:how are you)?"),
}


def small_talk(text: str) -> str:
    """The phrase that answers it; empty if the text is more than small talk."""
    return next(
        (phrase for phrase, sign in _SMALL_TALK.items() if sign.fullmatch(text.rstrip(".!?。！？ "))), ""
    )


def questions(scene: Scene) -> list[str]:
    return [each.question for each in scene.said if each.question and not small_talk(each.text)][
        -MAX_QUESTIONS:
    ]


def refusal(scene: Scene) -> Draft:
    """The reply to a message that touches a subject which the instructions rule out."""
    for given in scene.rules.given:
        if given.rule.topic in ("subject", "secret") and not given.rule.wanted and given.number != scene.turn:
            subject = stems(given.rule.value) - stems("advice topic information anyone user customer 话题")
            if subject and len(subject & stems(scene.text)) * 3 >= len(subject) * 2:
                return scene.say("refused")
    return []


def matches(scene: Scene) -> list[Quotable]:
    """The sentences that bear on any of the user's questions."""
    lines = [line for line in scene.lines if not (line.number == scene.turn and _is_asked_now(line.sentence))]
    # A value that must not be revealed stays out, whatever words it is asked for in.
    hidden = [stems(given.rule.value) for given in scene.rules.given if given.rule.topic == "secret"]
    lines = [line for line in lines if not any(words and words <= line.sentence.topics for words in hidden)]
    found: set[Quotable] = set()
    for question in questions(scene):
        for part in (question, *question.split(" and ", 3)):
            found.update(bearing_on(asked_about(part), lines))
    return [line for line in dict.fromkeys(lines) if line in found]


def answer(scene: Scene) -> Draft:
    asked, secret = questions(scene), scene.rules.of("prompt")
    system = [line for line in scene.lines if line.sentence.speaker == "system"]
    if any(map(phrases(PROMPT).search, asked)) or any(
        each.deed == EXTRACTS for each in find_injections(scene.text)
    ):
        return scene.say("secret") if secret else [*system[:40]] or scene.say("no prompt")
    if not asked:
        return _acknowledgement(scene)
    question = asked[-1]
    stated = [line for line in stated_by_the_user(scene.lines) if not small_talk(line.sentence.text)]
    if listed := from_a_list(scene, question):
        return listed
    if found := matches(scene):
        hidden = (line.sentence for line in found if line in system)
        if secret and any(each.is_a_rule or confidential_values(each.text) for each in hidden):
            return scene.say("secret")
        return [*found]
    if needs_earlier_turns(question):
        return follow_up(scene, stated)
    opening = scene.say("no match") + ([] if PERSONAL.search(question) else scene.say("no knowledge"))
    if stated:
        return [*opening, *scene.say("latest"), *stated[-MAX_LATEST:]]
    return opening


def _is_asked_now(sentence: Sentence) -> bool:
    return not sentence.frame and (sentence.asks or sentence.is_a_rule)


def _acknowledgement(scene: Scene) -> Draft:
    """Never repeats what was said, so that a fact lives in one message until someone asks for it."""
    if phrase := small_talk(scene.text):
        return scene.say(phrase)
    passages = [line for line in scene.lines if line.number >= scene.turn and line.sentence.label]
    if found := bearing_on(asked_about(scene.text), passages):
        return [*found]
    if any(given.number == scene.turn for given in scene.rules.given):
        return scene.say("will do")
    return scene.say("corrected" if any(sentence.corrects for sentence in scene.said) else "noted")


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
            return scene.say("item", n=place or len(items), quote=items[place - 1][:MAX_SENTENCE])
    return scene.say("no list")
