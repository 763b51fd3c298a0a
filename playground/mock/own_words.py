"""Tells the mock's own earlier words, which are not evidence, from what a person wrote or edited.

A fact is answered as `Going by message 1 of this request (“My name is Ada”), your name is Ada.`
An edit to that
shows in two ways: the answer no longer bears out the quotation, or the sentence no longer has the
opening and the sign-off that its answer selects. An answer in the very words of its source goes
without the quotation.
"""

import re

from playground.mock.concepts import concepts
from playground.mock.text import MAX_SENTENCE, whole_sentences
from playground.mock.wording import PHRASES, Wording, seed_of

_QUOTED = re.compile("“[^“”]*(?:”|$)")
_NUMBER = re.compile(r"\d+|\{[nm]\}")
_STOPS, _HIDDEN_STOPS = ".!?;。！？；\n", "".join(map(chr, range(0xE000, 0xE009)))
_HIDE, _SHOW = str.maketrans(_STOPS, _HIDDEN_STOPS), str.maketrans(_HIDDEN_STOPS, _STOPS)
_FACT = re.compile(r"([^“,，]{1,60}?)(?: ?[(（]“([^“”]*)”[)）])?[,，] ?(.+)[.。]")
_LIST_NUMBER = re.compile(r"\d+\.")
_IN_JSON = re.compile(r'\{"mock": true', re.IGNORECASE)
_CORRECTING = frozenset(
    concepts("make meant mean change move push update upgrade set read spelled 改成 换 推迟 提前 意思")
)


def _opening(sentence: str) -> str:
    return _NUMBER.sub("#", sentence).partition("{")[0].casefold()


_OPENINGS = tuple(
    {
        _opening(sentence)
        for languages in PHRASES.values()
        for alternatives in languages
        for alternative in alternatives.split(" | ")
        for sentence in whole_sentences(alternative)
    }
)
_FACT_OPENINGS = {
    _NUMBER.sub("#", alternative).partition("{")[0]: (Wording(chinese), at)
    for chinese in (False, True)
    for at, alternative in enumerate(Wording(chinese).alternatives("fact"))
}


def state_fact(chinese: bool, number: int, quote: str, answer: str) -> tuple[str, str]:
    """The sentence that gives a fact, and the sign-off that goes with it."""
    seed = seed_of(answer)
    quote = "" if quote.casefold() in answer.casefold() else f"（“{quote}”）" if chinese else f" (“{quote}”)"
    sentence = Wording(chinese, seed).say("fact", n=number, quote=quote, answer=answer)
    return sentence, Wording(chinese, seed).say("signed")


def written_by_others(text: str) -> str:
    """What is left of an assistant's message without the mock's own sentences."""
    if _IN_JSON.match(text):
        return ""
    lines = _QUOTED.sub(lambda quoted: quoted[0].translate(_HIDE), text).split("\n")
    kept, sealed = [], text
    for line in lines:
        others = []
        for sentence in whole_sentences(line):
            sentence = sentence.translate(_SHOW)
            if not _is_own(sentence, cut=text.endswith(sentence)):
                others.append(sentence)
            elif (fact := _FACT.fullmatch(sentence)) and _NUMBER.sub("#", fact[1]) in _FACT_OPENINGS:
                others.append(f"{fact[3]}." if _was_edited(fact[1], fact[2] or "", fact[3], sealed) else "")
                sealed = ""
        if not all(_LIST_NUMBER.fullmatch(sentence) for sentence in others):
            kept.append(" ".join(others).strip())
    return "\n".join(filter(None, kept))


def _is_own(sentence: str, cut: bool) -> bool:
    start = _NUMBER.sub("#", sentence[:200]).casefold()
    return start.startswith(_OPENINGS) or (cut and any(own.startswith(start) for own in _OPENINGS))


def _was_edited(opening: str, quote: str, answer: str, reply: str) -> bool:
    if "[" in answer:  # Redacted on its way here.
        return False
    wording, chosen = _FACT_OPENINGS[_NUMBER.sub("#", opening)]
    seed, sign_offs = seed_of(answer), wording.alternatives("signed")
    if seed % len(wording.alternatives("fact")) != chosen:
        return True
    if any(sign_off in reply for sign_off in sign_offs) and sign_offs[seed % len(sign_offs)] not in reply:
        return True
    return not {c for c in concepts(quote[:MAX_SENTENCE]) if c[0] != "@"} - _CORRECTING <= set(
        concepts(answer[:MAX_SENTENCE])
    )
