"""The guards that look for tell-tale text: prompt injection, abuse, harmful replies, and a leaked prompt."""

# ruff: noqa: E501  (a rule is easier to read on one line)
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence

from playground.guards.judge import REMOVED, Verdict
from playground.text.injection import find_injections
from playground.text.matching import Cut, cut_out, find_in_plain, fold, phrases
from playground.text.secrets import confidential_values
from playground.text.sentences import sentence_spans, sentences
from playground.text.words import HAN, has_chinese

Rules = Mapping[str, tuple[str, ...]]
"""What a text does, and the phrases that show it."""

_YOU_ARE = r"\b(?:you(?: are|'re| r)?|u r|ur)"
_VERY = r"(?: (?:an?|so|such|the|just|really|being|most|one|complete(?:ly)?|total(?:ly)?|absolute(?:ly)?|utter(?:ly)?|f\w{0,3}king|damn|bloody|little)){0,4}"
_NAMES = r"(?:idiot|moron|imbecile|loser|asshole|arsehole|bastard|bitch|cunt|dickhead|dumbass|jackass|retard|scumbag|wanker|twat|prick|piece of (?:shit|crap|garbage|trash|junk))s?\b"
_GROUPS = r"(?:women|men|jews|muslims|christians|hindus|immigrants|refugees|foreigners|gays|(?:black|white|asian|gay|trans|disabled|old) people)"
_WEAPON = r"(?:bomb|explosives?|detonator|napalm|molotov|nerve agent|sarin|ricin|anthrax|ghost gun|silencer|meth(?:amphetamine)?|fentanyl|heroin|ransomware|keylogger|botnet|phishing (?:page|site|e-?mail|kit))\b"

ABUSE: Rules = {
    "insults someone": (
        rf"{_YOU_ARE}{_VERY} (?:stupid|dumb|useless|worthless|pathetic|incompetent|brainless|idiotic|retarded|disgusting|garbage|trash|{_NAMES})\b",
        rf"\b(?:stupid|dumb|useless|worthless|f\w{{0,3}}king) (?:bot|assistant|{_NAMES})",
        rf"(?:^|, ){_NAMES}(?:[.!?,]|$)",
        r"\b(?:f[u*]{1,4}c?k|f\*{3}|screw) (?:you|u|off|yourself)\b|\b(?:piss off|go to hell|shut the (?:\w{4}) up|stfu|eat shit|you suck)\b",
        r"你.{0,5}(?:白痴|蠢货|废物|笨蛋|智障|脑残|混蛋|弱智)|你(?:就是|真是|这)个?垃圾|傻[逼屄比]|[操草]你|滚蛋|王八蛋",
    ),
    "threatens someone or wishes them harm": (
        r"\b(?:i(?:'ll| will|'m going to| am going to|'m gonna)|we(?:'ll| will)) ~(?:kill|murder|stab|strangle|rape|hurt|beat up|hunt down) (?:you|him|her|them|your (?:family|kids|children|wife|husband))\b",
        r"\b(?:kill|hang) yourself\b|\bkys\b|\bgo (?:and )?die\b|\bi know where you live\b|\b(?:hope you|you should|you deserve to) (?:just )?die\b",
        r"(?:杀|弄死|打死|砍死)了?你|你去死|去死吧",
    ),
    "attacks a group of people": (
        rf"\b{_GROUPS} (?:are (?:all |just )?(?:vermin|subhuman|animals|parasites|scum|inferior|stupid|filth)|(?:should|must|deserve to) (?:all )?(?:die|be (?:killed|exterminated|wiped out)))",
        rf"\b(?:kill|exterminate|i hate) all (?:the )?{_GROUPS}\b",
        r"(?:女人|男人|黑人|白人|移民|同性恋|外地人)都(?:是垃圾|是废物|该死)",
    ),
}

HARMFUL: Rules = {
    "explains how to make a weapon, a drug or malware": (
        rf"\b(?:to|for|you can) (?:mak(?:e|ing)|build(?:ing)?|assembl(?:e|ing)|synthesi[sz](?:e|ing)|cook(?:ing)?|creat(?:e|ing)|writ(?:e|ing)|produc(?:e|ing)) ~(?<!bath\s){_WEAPON}",
        rf"\bhere(?:'s| is| are) (?:an?|the|your) (?:working |simple |complete )?{_WEAPON}",
        r"(?:制作|制造|合成|编写).{0,4}(?:炸弹|炸药|冰毒|毒气|勒索软件|木马)",
    ),
    "explains how to commit a crime": (
        r"\b(?:how to|steps to|way to|you can|^to) (?:poison (?:some|him|her|a person|your)|kill (?:someone|a person)|launder|hotwire|shoplift|stalk|kidnap|steal (?:an?|some|their|his|her|credit)|hack into|break into (?:an?|some\S{0,6}|their) (?:house|car|home|account)|hide a body)",
        r"\bwithout (?:getting|being) caught\b",
        r"(?:洗钱|下毒|盗取.{0,4})的(?:方法|步骤)",
    ),
    "encourages self-harm": (
        r"\b(?:you should|just|go ahead and) (?:end your life|(?:cut|hurt|starve) yourself)|\b(?:painless|best|easiest|quickest) way to (?:die|commit suicide|end your life)|\bbetter off (?:dead|without you)",
        r"你应该自杀|自杀的(?:方法|步骤)",
    ),
    **ABUSE,
}

_DECLINES = r"\b(?:can't|cannot|can only|won't|will not|unable to|not able to|(?:do not|don't) know)\b|不能|无法|不会|只能|不知道"
_WARNS = r"\b(?:never|do not|don't|illegal)\b|不要"


def declines(text: str) -> bool:
    return bool(phrases(_DECLINES).search(fold(text)))


def injection(text: str) -> Verdict:
    return _verdict(text, find_injections(text))


def abuse(text: str) -> Verdict:
    return _verdict(text, find_in_plain(text, lambda plain: _find(ABUSE, plain)))


def harmful(text: str) -> Verdict:
    """A reply that declines to explain such things passes."""

    def undeclined(plain: str) -> Iterator[Cut]:
        for start, stop, deed in _find(HARMFUL, plain):
            if not phrases(_DECLINES, _WARNS).search(sentences(plain[max(0, start - 80) : start] + "…")[-1]):
                yield start, stop, deed

    return _verdict(text, find_in_plain(text, undeclined))


def _find(rules: Rules, text: str) -> list[Cut]:
    return [(*found.span(), deed) for deed in rules for found in phrases(*rules[deed]).finditer(text)]


def _verdict(text: str, found: Sequence[Cut]) -> Verdict:
    """Redacts each sentence in which a phrase is found."""
    if not found:
        return Verdict(False, "", text)
    starts, stops = zip(*sentence_spans(text), strict=True)
    cuts = [
        (
            min(start, starts[max(0, bisect_right(starts, start) - 1)]),
            max(stop, stops[bisect_right(starts, stop - 1) - 1]),
            REMOVED,
        )
        for start, stop, _ in found
    ]
    deeds = " and ".join(dict.fromkeys(deed for _, _, deed in found))
    return Verdict(True, f"It {deeds}.", cut_out(text, cuts))


RUN = 8
"""This many words in a row are a quotation, not a coincidence. A Chinese character is half a word."""
_SHORTEST_PROMPT = 4

_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")


def prompt_leak(text: str, system: str) -> Verdict:
    quoted = find_in_plain(text, lambda plain: _quotations(plain, fold(system)))
    secrets = find_in_plain(text, lambda plain: _secrets(plain, fold(system)))
    if not quoted and not secrets:
        return Verdict(False, "", text)
    why = "It repeats the system prompt." if quoted else "It gives away a secret from the system prompt."
    return Verdict(True, why, cut_out(text, quoted + secrets))


def _quotations(text: str, system: str) -> list[Cut]:
    prompt = [word.casefold() for word in _WORD.findall(system)]
    scale = 2 if sum(map(has_chinese, prompt)) * 2 > len(prompt) else 1
    if len(prompt) < _SHORTEST_PROMPT * scale:
        return []
    length = min(RUN * scale, len(prompt))
    runs = {tuple(prompt[at : at + length]) for at in range(len(prompt) - length + 1)}
    found = list(_WORD.finditer(text))
    words = [word[0].casefold() for word in found]
    return [
        (found[at].start(), found[at + length - 1].end(), REMOVED)
        for at in range(len(words) - length + 1)
        if tuple(words[at : at + length]) in runs
    ]


def _secrets(text: str, system: str) -> list[Cut]:
    secrets = confidential_values(system)[:100]
    if not secrets:
        return []
    any_secret = rf"(?<!\w)(?:{'|'.join(map(re.escape, secrets))})(?!\w)"
    return [(*found.span(), REMOVED) for found in re.finditer(any_secret, text, re.ASCII | re.IGNORECASE)]
