"""Reads one clause as a Statement: whose it is, what it is about, and what it says of that."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from playground.mock.concepts import BEINGS, PERSONAL, PETS, concepts, with_implied
from playground.mock.hints import CHINESE_JOB, hints
from playground.mock.introductions import (
    NOT_A_JOB,
    is_a_guess,
    is_a_name,
    is_proper,
    names_a_being,
    what_is_introduced,
)
from playground.mock.statement import NONE, Statement, person_of
from playground.mock.subjects import entity_in, split
from playground.mock.text import has_chinese, pattern
from playground.mock.values import FAMILY, TIME, values

_POSSESSOR = pattern(r"(\w+)(?:'s|(?<=s)') ")
_NAMING = pattern(
    r"(?:(?:you can|just|people|friends|everyone|my friends|they) )*(?:calls?|address"
    r"|refer to) me (?:as )?|(?:this is|the name's|name's) (?=(?-i:[A-Z]))|(?:你?可以|请"
    r"|大家都?|就)?(?:叫|称呼)我"
)
_REACH = pattern(
    r"(?:(?:you can )?(?:reach|contact|e-?mail|call|text) me (?:at|on)|my (?:new )?(?:number|phone|cell"
    r"|mobile) is)"
    r" (?=\S+@|\+?\d{3})"
)
_INTRODUCES = pattern(
    r"(?:i'm|i am|you're|you are|i(?:'ve| have) been(?= an? )) (?P<what>.+)|[我你](?:现在|目前)?是(?P<zh>.+)"
)
_WITHOUT_I = pattern(
    r"(?:(?P<been>been (?:living|working))|(?P<am>born|based|living|working|allergic|going|flying|staying)"
    r"|(?:just )?(?:moved|switched)|live|work)"
    r" (?:in|at|on|to|for|as) (?!.* (?:is|was) )"
)
_ASIDE = pattern(
    rf"(?:{TIME}|today|right now|at the moment|(?!previously|formerly)\w+ly|lol|dude|man|guess what|fun fact)"
    rf"[,:]? (?=(?:i|we|my|our)\b)|(?:{TIME}|今天|现在|最近|后来)(?=我)"
)
_WITH_ME = pattern(r"(?:me and (?:my )?\w+|(?:my )?\w+ and (?:i|me)) (?=\w)")
_LISTS_NAMES = pattern(
    r"((?:i|we)(?:'ve got| have| got) \w+ (\w+))(?:[,:]| -) (\w+)(?:, \w+)*(?:,? and \w+)?"
)
_AGED = pattern(r"^(?:have|got|own) an? \w+[ -]year[ -]old (\w+)")
_ANOTHER = pattern(r"(?:\w+ ){1,2}(?:an?|the|my|our|one|two|three|\d+|someone|people) ")
_WISHES = frozenset(concepts("want need look hope wish plan dream think 想 打算 找"))
_RULE = pattern(
    r"(?:always|never|don't|do not|only|use|avoid|prefer|answer|reply|respond|speak|keep|make sure|be|no)\b"
    r"|请?(?:务必|不要|别|禁止|一律|始终|总是|必须|只|都?用|回答|回复)"
)
_REMARK = pattern(
    r"(?:not|too|very|so|quite|pretty|a bit|hard|easy|difficult|important|tight|weird|odd"
    r"|wrong|fine|great|good|bad|long|short|unusual|spel\w+"
    r"|boring|stressful|annoying|close|soon|a problem|a secret)\b|很|太|有点|不"
)
_VALUE_OPENING = pattern(
    r"(?:(?:called|named|on|at|in|to|for|as|by|from|due|about|now|(?:live|work|use|like|love"
    r"|prefer)s?|allergic|moved|switched|migrated|over|based|go by)\b ?)*"
    r"(?:名叫|叫做|叫|姓|住在|住|搬[到去]了?|来自|在|最?喜欢|使用|用的?是?|对|今年)?"
)


@lru_cache(maxsize=4096)
def read_statement(text: str) -> Statement:
    if _RULE.match(text):
        found = frozenset(concepts(text))
        return _filled(Statement(text, value=text, topic=found & {"@use"}, rule=True), text.partition(" ")[2])
    if unsaid := _WITHOUT_I.match(text):
        speaker = "I'm" if unsaid["am"] else "I've" if unsaid["been"] else "I"
        return replace(read_statement(f"{speaker} {text[0].lower()}{text[1:]}"), said=text)
    if both := _WITH_ME.match(text):
        inner = read_statement(f"we {text[both.end() :]}")
        return replace(
            inner, text=text, said=text, terms=inner.terms | with_implied(frozenset(concepts(both[0])))
        )
    if aside := _ASIDE.match(text):
        inner = read_statement(text[aside.end() :])
        whole = _filled(replace(inner, text=text), text[0].lower() + text[1:])
        return replace(whole, terms=whole.terms | inner.terms, hints=inner.hints)
    if (
        (listed := _LISTS_NAMES.fullmatch(text))
        and BEINGS.intersection(concepts(listed[2]))
        and is_a_name(listed[3], text)
    ):
        return replace(read_statement(f"{listed[1]} named {text[listed.start(3) :]}"), said=text)
    if (naming := _NAMING.match(text)) and (
        text.lower().startswith(("this", "the", "name")) or "@name" in concepts(text)
    ):
        return _introduction(text, "@name", text[naming.end() :], 1)
    if reach := _REACH.match(text):
        return _introduction(text, "@email" if "@" in text else "@phone", text[reach.end() :], 1)
    if (here := re.fullmatch(r"(\w+) here", text)) and is_a_name(here[1], text):
        return _introduction(text, "@name", here[1], 1)
    if (this := re.fullmatch(r"this is (\w+)", text)) and is_proper(this[1]):
        return _introduction(text, "@name", this[1], 1)
    if (introduces := _INTRODUCES.fullmatch(text)) and (concept := what_is_introduced(text, introduces)):
        what = introduces["what"] or introduces["zh"]
        return replace(_introduction(text, concept, what, person_of(text)), guess=is_a_guess(concept, what))
    subject, rest, copular = split(text)
    if (
        copular
        and re.match(r"(?:my|our|the) |我们?的", rest)
        and len(subject.split()) <= 2
        and _is_a_value(subject, rest)
    ):
        subject, rest = rest, subject
    return _about(text, subject, rest, copular)


def _is_a_value(subject: str, rest: str) -> bool:
    if person_of(subject) != 3 or re.match(r"(?i)(?:the|this|that|it|here|there|he|she)\b", subject):
        return False
    return (
        has_chinese(subject)
        or rest.startswith("my ")
        or any(value.text == subject for value in values(subject))
    )


def _introduction(text: str, concept: str, value: str, person: int) -> Statement:
    value = re.sub(r",.*| (?:instead|please|from now on|now|by the way)$|吧$|就[好行]了?$", "", value)
    made = _filled(
        Statement(text, value=value, topic=frozenset({concept}), person=person, single=True), value
    )
    return _hinted(replace(made, terms=made.terms | {concept}), _also_gives(made))


def _hinted(statement: Statement, told: Iterable[str]) -> Statement:
    told = statement.hints.union(told)
    return replace(statement, hints=told, terms=statement.terms | with_implied(told))


def _also_gives(statement: Statement) -> frozenset[str]:
    """A job "at Acme" gives an employer, and a name in two words a surname."""
    if "@job" in statement.topic and re.search(r" (?:at|for|with) ", statement.value):
        return frozenset({"@employer"})
    return frozenset({"@surname"} if "@name" in statement.topic and " " in statement.value else ())


def _about(text: str, subject: str, rest: str, copular: bool) -> Statement:
    named, said = frozenset(concepts(subject)), concepts(text)[len(concepts(subject)) :]
    said = said if text.startswith(subject) else concepts(rest)
    said = (*_attribute_given(named, rest), *said) if copular else said
    said = tuple(concept for concept in said if not concept[0].isdigit())
    attribute = next((concept for concept in said if concept in PERSONAL), "")
    before = frozenset(said[: said.index(attribute)] if attribute else ())
    needs = (named & BEINGS) | frozenset(concepts(" ".join(_POSSESSOR.findall(subject + " "))))
    if attribute == "@age" and (aged := _AGED.search(rest)):
        before = frozenset(concepts(aged[1]))
    if attribute == "@name" and before and not copular and _ANOTHER.match(rest):
        named = NONE  # "My sister has a dog called Rex" does not name the sister.
    if subject and not named and attribute:
        # "I have a sister who lives in Paris" is about the sister.
        strict = attribute in ("@home", "@age", "@birth") and _ANOTHER.match(rest)
        wished = NONE if attribute in ("@name", "@like") else before & _WISHES
        named = before - wished if strict or attribute == "@name" else before & BEINGS
        needs, topic = named & BEINGS | wished, named | {attribute}
    elif copular:
        topic = named | {c for c in said[:1] if c in PERSONAL or c == "@deadline"} | ({attribute} & {"@age"})
    else:
        verb = attribute if has_chinese(text) and attribute else next(iter(said), "")
        topic = named | {verb} - {""} if subject else NONE
    needs |= {"@past"} & {*named, *said}
    value = re.sub(r" (?:now|instead|these days|from now on)$|(?:过敏|工作|上班|了)$", "", rest)
    opening = _VALUE_OPENING.match(value)
    many = topic & {"@allergy", "@like", "@dislike"} and not re.search("favou?rite|最", text)
    made = Statement(
        text,
        value=value[opening.end() if opening else 0 :] or value,
        topic=topic,
        holder=named - PERSONAL,
        needs=needs,
        person=person_of(subject),
        single=not many
        and bool(topic)
        and bool(copular or topic & (PERSONAL | {"@budget", "@deadline", "@start", "@cost"})),
        guess=topic == {"@home"} and bool(re.fullmatch(r"live in an? (?:\w+ )?\w+", rest)),
        entity=entity_in(subject, rest, named),
        subject=subject if concepts(subject) else entity_in(subject, rest, named),
    )
    made = _filled(made, rest if subject else text.partition(" ")[2] or text[1:])
    if copular and not made.values and _REMARK.match(rest):
        return replace(made, single=False, remark=True)
    made = _hinted(replace(made, terms=made.terms | topic), _also_gives(made))
    gives_name = (named | set(said[:1])) & BEINGS and (
        names_a_being(f"{subject} is {rest}" if copular else text)
        or (copular and has_chinese(text) and not attribute)
    )
    if gives_name or (copular and is_proper(rest)):
        return replace(made, terms=made.terms | ({"@name"} if not named & PERSONAL else NONE))
    return made


def _attribute_given(named: frozenset[str], rest: str) -> tuple[str, ...]:
    """ "My son is 6" gives an age, and "my wife is a doctor" a job."""
    if not named & BEINGS or named & PERSONAL:
        return ()
    if re.fullmatch(r"\d\d?", rest):
        return ("@age",)
    is_a_job = (re.match(r"an? ", rest) and not NOT_A_JOB.match(rest)) or re.search(f"{CHINESE_JOB}$", rest)
    return ("@job",) if is_a_job and not named & PETS else ()


def _filled(statement: Statement, predicate: str) -> Statement:
    found = values(predicate)
    families = {FAMILY[value.kind] for value in found}
    places = re.finditer(
        r"\b(?:in|at|to|from|near|on|under|inside|behind|through|via) (?=(\S+ ?\S*))"
        r"|[在到去自](?=(.{1,6}))",
        predicate,
    )
    if any(
        not (inner := values(place[1] or place[2])) or FAMILY[inner[0].kind] != "time"
        for place in islice(places, 4)
    ):
        families.add("place")
    filled = replace(
        statement,
        said=statement.text,
        terms=with_implied(frozenset(concepts(statement.text)))
        | {"@email" for v in found if v.kind == "email"},
        values=found,
        families=frozenset(families),
    )
    return _hinted(
        filled,
        hints(statement.text) | {told for v in found if v.kind == "money" for told in ("@cost", "money")},
    )
