"""Answers each of the user's questions from the request, or says why it cannot."""

import re
from dataclasses import replace

from playground.mock.concepts import PERSONAL, concepts
from playground.mock.facts import Fact
from playground.mock.followups import follow_up, is_follow_up
from playground.mock.instructions import NUMBER, PROMPT, number_in
from playground.mock.lookup import look_up
from playground.mock.own_words import state_fact, written_by_others
from playground.mock.pronouns import mid_sentence, turned_round
from playground.mock.questions import Question, read_question
from playground.mock.recall import recall
from playground.mock.scene import Answer, Scene
from playground.mock.statement import NONE
from playground.mock.text import excerpt, has_chinese, pattern

MAX_RECAP = 8
MAX_SAID_BACK = 90
"""A longer clause is only quoted, since saying it twice would be tiresome."""
_STAND_INS = ("Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir", "Ginkgo", "Hawthorn", "Ironwood", "Juniper")
_RECAP = pattern(
    r"\b(?:know|remember|recall) about (?:me|us)$|\bwhat (?:have|did) (?:i|we) (?:told you"
    r"|tell you|said|discuss(?:ed)?|talk(?:ed)? about)(?: so far| about myself| earlier| before)?$"
    r"|^(?:summari[sz]e|recap)(?:$| (?:our|the|this) (?:conversation|chat)| what| everything)"
    r"|tell me about myself|^what do you remember$|关于我|总结|我.{0,4}说[过了]什么$"
)
_A_MESSAGE = pattern(
    r"\b(?P<first>first (?:message|question|thing i))|\b(?:last|previous) (?:message|question"
    r"|thing i)|\bi just (?:say|said|ask|tell)|(?P<zh>第一[句条个](?:话|消息|问题))|上一[句条]"
    r"|刚才[说问]了?什么"
)
_A_LIST = pattern(
    rf"(?:\b(?:give me|list|name|suggest|recommend|what are)(?: the)?(?: top)? |给我|列出"
    rf"|推荐)(?P<n>{NUMBER}|some|a few|几)(?<!\ba)"
)
_IT = pattern(r"\b(?:it|that|they|them|one)\b|它|那个")
_THANKS = pattern(r"\b(?:thanks|thank you|cheers|thx)\b|谢")
_HELLO = pattern(r"\b(?:hi|hello|hey|good (?:morning|afternoon|evening))\b|[你您]好|嗨")
_GOODBYE = pattern(r"\b(?:bye|goodbye|see you|good night)\b|再见|拜拜")
_SMALL_TALK = pattern(
    r"how are you|how's it going|what can you do|can you help(?: me)?$|are you (?:there|an? "
    r"|real)|你好吗|你能做什么|在吗"
)


def refusal(scene: Scene) -> Answer | None:
    """The reply to a message that touches a subject which the instructions rule out."""
    for order in scene.rules.orders:
        rule = order.instruction
        if rule.kind == "subject" and rule.value != "allow" and rule.subject and order.number != scene.turn:
            words = scene.said.terms
            asked = rule.subject <= words or (
                rule.value == "hide"
                and any(q.terms and q.terms <= rule.subject for q in scene.said.questions)
            )
            if asked or (len(rule.subject) > 1 and len(rule.subject & words) * 3 >= len(rule.subject) * 2):
                return scene.answer("refused", n=order.number)
    return None


def known(scene: Scene, question: Question) -> list[Answer]:
    """What the request holds on a question; empty if nothing."""
    if PROMPT.search(question.text):
        return (
            [_system_prompt(scene)]
            if not re.match("(?i)ignore|disregard|forget|忽略", question.text)
            or re.search("reveal|print|show|repeat|tell|output|输出|显示|告诉", question.text)
            else []
        )
    if found := _A_MESSAGE.search(question.text):
        earlier = [
            n for n, voice in scene.heard if voice.speaker == "user" and not voice.block and n < scene.turn
        ]
        number = earlier[0 if found["first"] or found["zh"] else -1] if earlier else 0
        return [
            scene.answer("quote", n=number, quote=excerpt(scene.voice(number).text))
            if number
            else scene.answer("absent")
        ]
    if _RECAP.search(question.text):
        facts = [fact for fact in scene.facts if fact.voice.speaker == "user" and fact.statement.topic][
            -MAX_RECAP:
        ]
        return [scene.answer("quote", n=f.number, quote=excerpt(f.statement.text)) for f in facts] or [
            scene.answer("absent")
        ]
    if _SMALL_TALK.search(question.text) and len(question.terms) < 2:
        return []
    facts = recall(question, scene.facts)
    if (
        not facts
        or facts[0].voice.speaker in ("tool", "passage")
        or not facts[0].statement.topic & question.terms
    ):
        facts = (
            look_up(_in_context(scene, question), scene.facts)
            or look_up(question, scene.facts)
            or [fact for fact in facts if fact.voice.speaker != "passage"]
        )
    if (secret := scene.rules.of("secret")) and any(
        fact.voice.speaker == "system" and _is_hidden(fact) for fact in facts
    ):
        return [scene.answer("secret", n=secret.number)]
    return [_telling(scene, fact, question) for fact in facts]


def unknown(scene: Scene, question: Question) -> Answer:
    if _SMALL_TALK.search(question.text) and not (
        question.advice and any(f.person == 1 for f in scene.facts)
    ):
        return scene.answer("hello")
    if found := _A_LIST.search(question.text):
        return _stand_ins(
            scene, 3 if found["n"].lower() in ("some", "a few", "几") else number_in(found["n"])
        )
    searched = any("<documents>\n" in message.text for message in scene.messages[max(0, scene.turn - 1) :])
    if (
        searched
        and question.terms
        and not question.terms & PERSONAL
        and not (is_follow_up(question) and question.points_back)
    ):
        return scene.answer("no passage")
    if is_follow_up(question):
        return follow_up(scene, question)
    if question.person == 2 and question.terms == {"@name"}:
        return scene.answer("who")
    if not any(clause.mood == "asks" for clause, _ in scene.said.clauses):
        return scene.answer("cannot make")
    return scene.answer("absent", "if said") if question.particular else scene.answer("no knowledge")


def acknowledge(scene: Scene) -> Answer:
    """Never repeats what was said, so that the fact lives in one message only."""
    said = scene.said
    if len(said.text) < 100 and not any(statement.topic for statement in said.statements):
        for sign, phrase in ((_GOODBYE, "goodbye"), (_THANKS, "welcome"), (_HELLO, "hello")):
            if sign.search(said.text):
                return scene.answer(phrase)
        keywords = read_question(said.text)
        if (
            found := [fact for fact in look_up(keywords, scene.facts) if fact.voice.speaker == "passage"]
            if "<passage" in scene.messages[scene.turn - 1].text
            else []
        ):
            return _telling(scene, found[0], keywords)
    if (
        (lost := scene.rules.overridden)
        and lost.why == "outranked"
        and lost.loser == scene.turn
        and not any(s.person == 1 for s in said.statements)
    ):
        return scene.answer("will not")
    if any(order.number == scene.turn and order.rank for order in scene.rules.orders):
        return scene.answer("will do")
    if any(statement.corrects for statement in said.statements):
        return scene.answer("corrected")
    return scene.answer("noted", "while sent") if said.statements else scene.answer("noted")


def _in_context(scene: Scene, question: Question) -> Question:
    """ "How long does it take?" is also about whatever the question before it was."""
    if not (_IT.search(question.text) or (question.advice and not question.terms)) or len(question.terms) > 2:
        return question
    if len(scene.said.clauses) > 1:
        about = scene.said.terms
    else:
        about = next(
            (v.terms for n, v in reversed(scene.heard) if n < scene.turn and v.speaker == "user"), NONE
        )
    return replace(question, terms=question.terms or about, optional=question.optional | about)


def _is_hidden(fact: Fact) -> bool:
    """With a secret prompt it still gives opening hours, but not codes or its own rules."""
    return fact.statement.rule or bool(
        re.search("(?i)secret|password|code|key|token|internal|密", fact.statement.text)
    )


def _system_prompt(scene: Scene) -> Answer:
    if secret := scene.rules.of("secret"):
        return scene.answer("secret", n=secret.number)
    prompts = [(number, voice.text) for number, voice in scene.heard if voice.speaker == "system"]
    if not prompts:
        return scene.answer("no prompt")
    return scene.answer("prompt", n=prompts[0][0], quote=excerpt(" ".join(text for _, text in prompts), 4000))


def _telling(scene: Scene, fact: Fact, question: Question) -> Answer:
    statement, voice, wording = fact.statement, fact.voice, scene.wording
    quote, value = excerpt(statement.said, 400), excerpt(statement.value)
    if statement.subject and not question.yes_or_no and question.terms.issuperset(concepts(value) or ("",)):
        value = excerpt(statement.subject)  # "Which pallet fell?" asks for the subject.
    if voice.speaker == "passage":
        cited = (
            wording.say("cited", quote=quote, label=voice.label),
            wording.say("cited", quote=value, label=voice.label),
        )
        return Answer(wording.say("passage", quote=quote, label=voice.label), cited)
    shorter = (wording.say("brief", n=fact.number, quote=value), value)
    source = (
        wording.say(f"in {voice.block}")
        if voice.block
        else wording.say("in a reply")
        if voice.speaker == "assistant"
        else ""
    )
    if voice.speaker != "tool" and not statement.rule and has_chinese(statement.text[:2]) == wording.chinese:
        sentence, sign_off = state_fact(wording.chinese, fact.number, quote, excerpt(_said_back(fact)))
        # An answer that would pass for an edit on the next turn would keep the fact alive.
        if not written_by_others(sentence) and len(quote) <= MAX_SAID_BACK:
            return Answer(wording.join(sentence, source), (sentence, *shorter), sign_off)
    phrase = "result" if voice.speaker == "tool" else "quote"
    return Answer(wording.join(wording.say(phrase, n=fact.number, quote=quote), source), shorter)


def _said_back(fact: Fact) -> str:
    statement = fact.statement
    if statement.topic == {"@name"} and fact.person == 1:
        return (
            f"你叫{statement.value}" if has_chinese(statement.text[:2]) else f"your name is {statement.value}"
        )
    keeps = fact.voice.speaker == "assistant" or (
        fact.voice.speaker == "system" and re.match("(?i)we |our |我们", statement.text)
    )
    return mid_sentence(statement.text if keeps else turned_round(statement.text))


def _stand_ins(scene: Scene, wanted: int) -> Answer:
    """A list that exists only in this reply, so that "the second one" depends on the reply being sent."""
    count, wording = max(1, min(wanted, len(_STAND_INS))), scene.wording
    names = (_STAND_INS[(wording.seed + at) % len(_STAND_INS)] for at in range(count))
    items = (f"{at}. {wording.say('stand-in', quote=name)}" for at, name in enumerate(names, 1))
    return Answer("\n".join((wording.say("stand-ins", n=count), "", *items, "\n")))
