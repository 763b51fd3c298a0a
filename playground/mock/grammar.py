"""Reads one clause as a Statement: whose it is, what it is about, and what it says of that."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from playground.mock.concepts import BEINGS, PAST_TENSES, PERSONAL, concepts, with_implied
from playground.mock.introductions import NOT_A_JOB, what_is_introduced
from playground.mock.statement import NONE, Statement, person_of
from playground.mock.text import has_chinese, pattern
from playground.mock.values import FAMILY, values

_ADVERB = r"(?:(?:also|now|still|just|only|really|actually|currently|usually|always|all|never) )"
_COPULA = r"(?:is|are|was|were|am|will be|should be|must be|has been|have been|would be)"
_VERB = (
    r"(?:has|have|had|will|can|can't|cannot|must|should|may|does|doesn't|do|don't|isn't|aren't"
    r"|won't|go|goes|use|need|run"
    rf"|live|work|take|cost|got|gave|chose|grew|{PAST_TENSES}|(?-i:[a-z]{{2,}}(?:[^su' ]s"
    r"|ed))(?! (?:is|are|was|were|go|must|will)\b))"
)
_SPEAKER = pattern(
    rf"(?P<subject>i|we|you)(?:'m|'re|'ve|'ll|m|\b) {_ADVERB}*(?P<copula>{_COPULA} )?|(?P<zh>我们|咱们|我|你)"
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
    r"(?:(?P<copula>应该是|是|为|：|定在|定于)|(?=名叫|叫|姓(?!名)|住(?!址)|搬|来自|(?<!现)在"
    r"|有|养|(?<!最)最?不?喜欢(?!的|吃的|喝的)"
    r"|对|今年|使用|采用|用(?!户)|要|想|会(?!议)|打算|计划|准备|需要|必须|不|去|走|通过|决定"
    r"|将|[下这]个?[周月]|明[天年]|\d))"
)
_POSSESSOR = pattern(r"(\w+)(?:'s|(?<=s)') ")
_PRONOUN = pattern(r"(?:he|she|it|they|his|her|its|their)\b|[他她它]们?")
_BRINGS_IN = pattern(
    r"\b(?:have|got|own|adopted|bought|with) (?:an?|one) (?P<en>(?:\w+ )?\w+?)(?:$| (?:named"
    r"|called|who))|[有养]了?一?[只个位条](?P<zh>[^，叫]{1,4})"
)
_NAMING = pattern(
    r"(?:(?:you can|just|people|friends|everyone|my friends|they) )*(?:calls?|address"
    r"|refer to) me (?:as )?|(?:this is|the name's|name's) (?=(?-i:[A-Z]))|(?:你?可以|请"
    r"|大家都?|就)?(?:叫|称呼)我"
)
_INTRODUCES = pattern(r"(?:i'?m|i am|you're|you are) (?P<what>.+)|[我你]是(?P<zh>.+)")
_WITHOUT_I = pattern(r"(?:born|based|living|working|allergic) (?:in|at|on|to|for|as) (?!.* (?:is|was) )")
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


def with_antecedent(text: str, entity: str) -> str:
    """ "His name is Rex" after "I have a dog" is "my dog's name is Rex"."""
    if not entity or not (pronoun := _PRONOUN.match(text)):
        return text
    rest = re.sub("^'s ", " is ", text[pronoun.end() :])
    return entity + ("'s" if pronoun[0].lower() in ("his", "her", "its", "their") else "") + rest


@lru_cache(maxsize=4096)
def read_statement(text: str) -> Statement:
    if _RULE.match(text):
        found = frozenset(concepts(text))
        return _filled(Statement(text, value=text, topic=found & {"@use"}, rule=True), text.partition(" ")[2])
    if _WITHOUT_I.match(text):
        return replace(read_statement(f"I'm {text[0].lower()}{text[1:]}"), said=text)
    if (naming := _NAMING.match(text)) and (
        text.lower().startswith(("this", "the", "name")) or "@name" in concepts(text)
    ):
        return _introduction(text, "@name", text[naming.end() :], 1)
    if found_here := re.fullmatch(r"([A-Z]\w+) here", text):
        return _introduction(text, "@name", found_here[1], 1)
    if (introduces := _INTRODUCES.fullmatch(text)) and (concept := what_is_introduced(text, introduces)):
        return _introduction(text, concept, introduces["what"] or introduces["zh"], person_of(text))
    subject, rest, copular = _split(text)
    if (
        copular
        and re.match(r"(?:my|our|the) |我们?的", rest)
        and len(subject.split()) <= 2
        and _is_a_value(subject)
    ):
        subject, rest = rest, subject
    return _about(text, subject, rest, copular)


def _is_a_value(subject: str) -> bool:
    if person_of(subject) != 3 or re.match(r"(?i)(?:the|this|that|it|here|there|he|she)\b", subject):
        return False
    return has_chinese(subject) or any(value.text == subject for value in values(subject))


def _split(text: str) -> tuple[str, str, bool]:
    """The subject, what is said of it, and whether the two are joined by "is"."""
    if has_chinese(text) and (found := _CHINESE.match(text)):
        return found["subject"], text[found.end() :], bool(found["copula"])
    if found := _SPEAKER.match(text):
        return found["subject"] or found["zh"], text[found.end() :], False
    copular, verbal = _COPULAR.match(text), _VERBAL.match(text)
    if copular and not (verbal and re.search(r" (?:that|which|who|when|if) ", copular[0])):
        return copular["subject"], text[copular.end() :], True
    return (verbal["subject"], text[verbal.end() :], False) if verbal else ("", text, False)


def _introduction(text: str, concept: str, value: str, person: int) -> Statement:
    value = re.sub(r",.*| (?:instead|please|from now on|now|by the way)$|吧$|就[好行]了?$", "", value)
    made = _filled(
        Statement(text, value=value, topic=frozenset({concept}), person=person, single=True), value
    )
    return replace(made, terms=made.terms | {concept} | _also_gives(made))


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
    if subject and not named and attribute:
        # "I have a sister who lives in Paris" is about the sister.
        strict = attribute in ("@name", "@home", "@age", "@birth") and not has_chinese(text)
        named = before if strict or attribute == "@name" else before & BEINGS
        needs, topic = named & BEINGS, named | {attribute}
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
        entity=_entity(subject, rest, named),
        subject=subject if concepts(subject) else _entity(subject, rest, named),
    )
    made = _filled(made, rest if subject else text.partition(" ")[2] or text[1:])
    if copular and not made.values and _REMARK.match(rest):
        return replace(made, single=False, remark=True)
    made = replace(made, terms=made.terms | topic | _also_gives(made))
    # "My dog is Rex" and "my sister Grace lives here" both give a name.
    gives_name = re.search(r"\b(?:[Mm]y|[Oo]ur) \w+(?: is|,)? [A-Z]\w+", text) or (
        copular and has_chinese(text)
    )
    if (gives_name and (named | set(said[:1])) & BEINGS) or (
        copular and [v.text for v in made.values if v.kind == "proper"] == [rest]
    ):
        return replace(made, terms=made.terms | ({"@name"} if not named & PERSONAL else NONE))
    return made


def _attribute_given(named: frozenset[str], rest: str) -> tuple[str, ...]:
    """ "My son is 6" gives an age, and "my wife is a doctor" a job."""
    if not named & BEINGS or named & PERSONAL:
        return ()
    if re.fullmatch(r"\d\d?", rest):
        return ("@age",)
    return (
        ("@job",)
        if re.match(r"an? ", rest) and not NOT_A_JOB.match(rest) and not named & {"@dog", "@cat", "@pet"}
        else ()
    )


def _entity(subject: str, rest: str, named: frozenset[str]) -> str:
    if found := _BRINGS_IN.search(rest):
        return f"my {found['en']}" if found["en"] else f"我的{found['zh']}"
    return re.sub(r"'s .*|的名字$", "", subject) if named - PERSONAL else ""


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
    return replace(
        statement,
        said=statement.text,
        terms=with_implied(frozenset(concepts(statement.text)))
        | {"@email" for v in found if v.kind == "email"},
        values=found,
        families=frozenset(families),
    )
