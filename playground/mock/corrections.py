"""Reads corrections, such as "actually, make that Thursday", and puts the new value in the old fact."""

import re
from dataclasses import replace
from functools import lru_cache

from playground.mock.clauses import Clause
from playground.mock.concepts import CATEGORIES, concepts, with_implied
from playground.mock.grammar import read_statement
from playground.mock.introductions import NOT_A_NAME
from playground.mock.statement import Statement
from playground.mock.text import pattern
from playground.mock.values import FAMILY, SPELLED, TIME, values

_OLD = r"(?P<old>(?:[^\s,]|,(?=\d))+?(?: (?:[^\s,]|,(?=\d))+?){0,3}?)"
_CHANGE = (
    r"(?:chang|mov|push|updat|rais|lower|increas|reduc|reschedul|postpon|extend|bump|shift"
    r"|delay|renam|upgrad|downgrad)(?:e|ed)?|cut|set|gone up|went up"
)
STAND_IN = "make that "
"""Put before a new value that would otherwise be left bare."""
_DENIALS = (
    (pattern(rf"(?:,(?: and)? not| instead of| rather than) {_OLD}(?=[.!]?$)"), ""),
    (pattern(rf"(?:^|(?<=, ))(?:it's |it is )?not {_OLD}(?:,| but|, but) (?:it's |it is )?"), STAND_IN),
    (
        pattern(
            rf"(?:(?<= is)|(?<='[sm])|(?<= am))(?: not|n't) {_OLD}(?:,| but|, but| [—–-]|(?= i'm "
            rf"| it's )) (?:it's "
            rf"|it is |i'm )?"
        ),
        " ",
    ),
    (
        pattern(rf"\b(?P<kept>(?:{_CHANGE}|switched|migrated|relocated)(?: \w+){{0,3}}) from {_OLD}(?= to )"),
        "",
    ),
    (pattern(r"不(?=[是叫])[是叫](?P<old>[^，,不]{1,12})[，,]而?(?=[是叫])"), ""),
    (pattern(r"[，,]而?不是(?P<old>[^，,]{1,12}?)(?=[。！]?$)"), ""),
    (pattern(r"从(?P<old>[^，,]{1,12}?)(?=[改搬换]|推迟|提前)"), ""),
)
_NEW = r"(?P<new>.{1,60}?)(?: instead| now| then| please| actually|, sorry|[了吧])?"
_ELLIPSES = tuple(
    pattern(opening + _NEW)
    for opening in (
        r"(?:(?:let's|please|better|can you|can we) )?(?:make (?:that|it)|i meant?(?: to say)?"
        r"|i said|it's spel(?:led|t)|(?:i|we) renamed (?:him|her|it)(?! to)|(?:that|it) should (?:be|say"
        r"|read|have been)) ",
        rf"(?:(?:let's|please|we|i|we've|i've|they|can we|can you) )?(?:have )?"
        rf"(?:{_CHANGE}) (?P<about>.{{1,40}}?)(?: back| up| down)? (?:to|(?:for|until)(?= {TIME})) ",
        rf"(?P<about>(?!i |we |i've |we've ).{{1,40}}?)(?:'s)? (?:(?:has|have|was|is|got|been|just"
        rf"|now) )*(?:{_CHANGE})(?: back| up| down)? to ",
        r"把?(?P<about>[^，]{0,12}?)(?:改成|改为|改签[到成为]|改到|改在|换成|推迟到|延期?到|提前到|调整[为到]"
        r"|[增加涨降提高]{1,2}到)了?",
        r"let's \w+ (?=(?:at|on|in) .+ instead$)",
        r"use (?=\S+@)",
        r"(?:[改换]用了?|我是说|现在[有是](?=[\d两三四五六七八九十])|我的意思是|我说的是|应该是)",
    )
)
_AFTER_APOLOGY = pattern(
    r"(?P<lead>(?:it's|it is|it was|that's|that is|let's (?:say|do|go with)|say) (?:actually |now "
    r"|really |spelled |spelt )?|是|叫(?!我))?" + _NEW
)
_NUMBERED = (
    pattern(rf"(?P<new>\d+|{SPELLED}) (?P<about>[a-z]+)"),
    pattern(r"(?P<about>[a-z]+) (?P<new>\d\w*)"),
)
"""Such as "six chairs" and "room 14"."""
_ONLY_A_TIME_OR_SUM = pattern(
    rf"(?:i|we)(?:'m|'re| am| are| can| will|'ll)? (?:go(?:ing)?|leav(?:e|ing)|do) (?:in |on |at |up to )?"
    rf"(?P<new>{TIME}|[$€£]?\d[\d,]*k?)(?: instead| now)?"
)
_SIGNALS = pattern(
    r"\b(?:actually|instead|no longer|any ?more|switched|migrated|changed)\b|\bnow\b|其实|^现在|改用|换用"
)
_PREPOSITION = pattern(r"^(?:on|at|in|by|for|to) ")


def without_old_value(sentence: str) -> tuple[str, str]:
    """ "It's Grace, not Ada" as "It's Grace" and "Ada", so that quoting it does not repeat the mistake."""
    for denial, stand_in in _DENIALS:
        if found := denial.search(sentence):
            return sentence[: found.start()] + (found.groupdict().get("kept") or stand_in) + sentence[
                found.end() :
            ], found["old"]
    return sentence, ""


@lru_cache(maxsize=4096)
def read_clause(clause: Clause, old: str) -> Statement:
    text = clause.text
    corrects = clause.corrects or bool(old) or bool(_SIGNALS.search(text))
    found = _first_match(_ELLIPSES, text)
    if found and text.lower().startswith("i mean ") and len(found["new"].split()) > 3:
        found = None
    if not found and corrects and (bare := _AFTER_APOLOGY.fullmatch(text)):
        found = bare if _is_bare_value(bare) else _first_match(_NUMBERED, text)
    if not found and corrects:
        found = _ONLY_A_TIME_OR_SUM.fullmatch(text)
    if not found:
        return replace(read_statement(text), said=clause.said, corrects=corrects, old=old)
    new, about = _PREPOSITION.sub("", found["new"]), found.groupdict().get("about") or ""
    if (whole := read_statement(new)).topic and whole.person == 1:
        return replace(whole, corrects=True, old=old)
    topic, given = frozenset(concepts(about)), values(new)
    return Statement(
        text,
        said=clause.said,
        value=new,
        topic=topic,
        corrects=True,
        terms=with_implied(topic | frozenset(concepts(new))) | {"@use"}.intersection(concepts(text)),
        values=given,
        families=frozenset(FAMILY[value.kind] for value in given),
        elliptical=True,
        old=old,
    )


def _first_match(shapes: tuple[re.Pattern[str], ...], text: str) -> re.Match[str] | None:
    return next(filter(None, (shape.fullmatch(text) for shape in shapes)), None)


def _is_bare_value(found: re.Match[str]) -> bool:
    new = _PREPOSITION.sub("", found["new"])
    if found["lead"]:
        return len(new.split()) <= 4 and bool(concepts(new)) and not NOT_A_NAME.match(new)
    if new.isascii() and new.isalpha() and new.islower() and not values(new):
        return bool(concepts(new)) and not NOT_A_NAME.match(new)
    leftover = new
    for value in values(new):
        leftover = leftover.replace(value.text, "")
    return (
        leftover != new
        and not re.match("(?i)s?he|[他她]", new)
        and not concepts(leftover)
        and not NOT_A_NAME.match(new)
    )


def fits(correction: Statement, earlier: Statement, just_said: bool) -> bool:
    """Whether the correction's value could take the place of one in the earlier statement."""
    if (
        earlier.elliptical
        or not correction.topic <= earlier.terms
        or (earlier.needs - correction.terms and correction.topic)
    ):
        return False
    if correction.old:
        return correction.old.casefold() in earlier.text.casefold()
    if correction.topic or correction.families & earlier.families - {"proper"}:
        return True
    if correction.terms & earlier.terms & CATEGORIES:
        return True
    if just_said and _is_an_hour(correction, earlier):
        return True
    if correction.families - {"proper"}:
        return False
    return just_said and bool(earlier.topic) and ("proper" in earlier.families or not earlier.values)


def corrected(earlier: Statement, correction: Statement) -> Statement:
    """The earlier statement as it would have been said with the new value."""
    text = earlier.text
    swaps = [(_replaced_by(new.kind, earlier), new.text) for new in correction.values]
    if _is_an_hour(correction, earlier):
        swaps = [(_replaced_by("clock", earlier), correction.value)]
    if correction.old and (
        old := re.search(re.escape(_PREPOSITION.sub("", correction.old)), text, re.IGNORECASE)
    ):
        swaps = [(old[0], correction.value)]
    elif (len(swaps) == 1 and swaps[0][0] == earlier.value) or not swaps or not all(old for old, _ in swaps):
        first = next((old for old, _ in swaps if old), "")
        swaps = [(first or earlier.value, correction.value)]
    for before, after in swaps:
        if len(swaps) == 1 and (versioned := _with_version(before, earlier)):
            before = versioned
        if before[:1] in "$€£¥" and after[:1].isdigit() and after[-1:] in "0123456789k":
            after = before[:1] + after
        head, _, tail = text.rpartition(before) if before else (text, "", "")
        text = head + after + tail
    return replace(read_statement(text), said=correction.said, corrects=True)


def _is_an_hour(correction: Statement, earlier: Statement) -> bool:
    """The 8 of "dinner is at 7", "make it 8"."""
    timed = "amount" not in earlier.families and any(value.kind == "clock" for value in earlier.values)
    return timed and bool(re.fullmatch(r"1?\d", correction.value))


def _with_version(name: str, earlier: Statement) -> str:
    """The 3 of "Vue 3" goes when Vue does."""
    if ("proper", name) not in earlier.values:
        return ""
    numbered = (f"{name} {value.text}" for value in earlier.values if value.kind in ("number", "code"))
    return next((both for both in numbered if both in earlier.text), "")


def _replaced_by(kind: str, earlier: Statement) -> str:
    alike = [value for value in earlier.values if FAMILY[value.kind] == FAMILY[kind]]
    return next((value.text for value in alike if value.kind == kind), alike[0].text if alike else "")
