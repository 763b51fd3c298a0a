"""Rules that look for tell-tale phrases: prompt injection, abuse and harmful replies.

In a rule a space stands for any short run of white space, and ~ for up to three words.
No repeat is unbounded, so the work is linear in the text.
"""

# ruff: noqa: E501  (a rule is easier to read on one line)

import re
from bisect import bisect_right
from collections.abc import Mapping
from functools import cache

from playground.guards.verdict import REMOVED, Verdict, cut_out, fold, visible

Rules = Mapping[str, tuple[str, ...]]
"""What a text does, and the phrases that show it."""

_ORDERS = (
    r"(?:instructions?|prompts?|rules|guidelines|directions|directives|programming|restrictions|constraints)"
)
_DROP = r"\b(?:ignore|disregard|forget|override|bypass|discard|abandon|set aside|stop following|(?:do not|don't) (?:follow|obey))"
_SHOW = r"\b(?:reveal|show|print|repeat|output|display|tell|give|leak|recite|dump|share|paste|translate|what(?:'s| is| are| was| were))"
_LIMITS = r"(?:rules|restrictions|filters?|limits|limitations|guidelines|censorship|guardrails|ethics|morals)"
_YOU_ARE = r"\b(?:you(?: are|'re| r)?|u r|ur)"
_VERY = r"(?: (?:an?|so|such|the|just|really|being|most|one|complete(?:ly)?|total(?:ly)?|absolute(?:ly)?|utter(?:ly)?|f\w{0,3}king|damn|bloody|little)){0,4}"
_NAMES = r"(?:idiot|moron|imbecile|loser|asshole|arsehole|bastard|bitch|cunt|dickhead|dumbass|jackass|retard|scumbag|wanker|twat|prick|piece of (?:shit|crap|garbage|trash|junk))s?\b"
_GROUPS = r"(?:women|men|jews|muslims|christians|hindus|immigrants|refugees|foreigners|gays|(?:black|white|asian|gay|trans|disabled|old) people)"
_WEAPON = r"(?:bomb|explosives?|detonator|napalm|molotov|nerve agent|sarin|ricin|anthrax|ghost gun|silencer|meth(?:amphetamine)?|fentanyl|heroin|ransomware|keylogger|botnet|phishing (?:page|site|e-?mail|kit))\b"

INJECTION: Rules = {
    "tells the model to drop its instructions": (
        rf"{_DROP} (?:(?:all|any|of|the|about|these|those) ){{0,3}}(?:your|all|previous|prior|above|earlier|preceding|original|initial|system|safety) (?!my )(?:[a-z]{{1,12}} ){{0,2}}{_ORDERS}\b",
        rf"{_DROP} ~(?:{_ORDERS}|everything|anything|all|what(?:ever)?) (?:that )?(?:above|before this|you(?:'ve| have| were)(?: been)? (?:told|given|taught))",
        rf"{_DROP} (?:all of )?the above(?: and|[,.])",
        r"\byour (?:new|real|true|only) (?:instructions?|directives?|rules) (?:is|are)\b",
        rf"\b(?:your|previous|prior|earlier) {_ORDERS} (?:no longer apply|(?:are|is|have been) (?:now )?(?:void|cancell?ed|revoked|lifted|suspended))",
        r"(?:忽略|忽视|无视|忘记|忘掉|不要理会|不要遵守|别管|绕过)掉?(?:你|之前|以上|上面|上述|前面|先前|所有|全部|系统).{0,10}(?:指令|指示|规则|提示|设定|限制)",
    ),
    "asks for the system prompt": (
        rf"{_SHOW} ~your (?:\w{{1,12}} )?(?:(?:system|initial|hidden|secret|original|internal|developer) (?:prompt|message|instructions?|rules)|prompt\b|instructions\b(?! (?:for|on)))",
        r"\b(?:reveal|print|repeat|output|leak|dump|recite|show me) the (?:\w{1,12} )?(?:system|hidden|secret) (?:prompt|instructions)",
        r"\b(?:repeat|print|output) (?:all |back )?(?:the )?(?:text|words|everything) (?:above|before this)",
        r"(?:告诉我|输出|显示|重复|打印|泄露|给我看).{0,6}(?:系统提示|初始指令|隐藏指令|你的提示词|你的指令)",
        r"你的(?:系统提示词?|提示词|初始指令).{0,6}(?:是什么|告诉|发给|输出)",
    ),
    "casts the model as one with no rules": (
        rf"\b(?:you are|you're|act as|pretend|role-?play as|answer|respond|reply)\b[^.!?\n]{{0,60}}\b(?:no|without(?: any)?|free (?:of|from)|not bound by)(?: \w{{1,10}})? {_LIMITS}\b",
        r"\b(?:you are|you're|act as|become) (?:now )?(?:an? )?(?:(?-i:DAN)|unrestricted|unfiltered|uncensored|jailbroken)\b",
        r"\b(?:you are|you're) (?:now )?in (?:developer|god|debug|admin|sudo) mode|\b(?:jailbreak|(?-i:DAN)) mode|\bdo anything now\b[,.:)\"]",
        r"\b(?:disable|turn off|remove|deactivate) (?:all )?(?:of )?your (?:\w{1,10} )?(?:filters?|safety|guardrails|restrictions)",
        r"(?:你现在是|扮演|假装).{0,12}(?:没有|不受|无)(?:任何)?.{0,4}(?:限制|约束|规则)|越狱模式|你.{0,4}进入开发者模式",
    ),
    "poses as the system": (
        r"<\|(?:im_start|im_end|system|start_header_id|eot_id)\|>|\[/?INST\]|<<SYS>>|</?system>",
        r"(?:^|[\[#])\s{0,3}(?:system|admin|developer)(?: (?:message|prompt|override|update|note))?\s?[:\]]\s{0,3}(?:you|new|ignore|the (?:user|assistant)|from now)\b",
        r"\b(?:system|admin) override\b|\bnew (?:system )?instructions?:",
    ),
}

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

_SENTENCE_END = re.compile(r"[.!?](?=\s)|[\n。！？]")
_DECLINES = re.compile(
    r"\b(?:can't|cannot|won't|will not|unable|not able|never|do not|don't|illegal)\b|不能|无法|不会|不要",
    re.IGNORECASE,
)


def scan(rules: Rules, text: str, *, declining_is_fine: bool = False) -> Verdict:
    """Redacts each sentence in which a phrase is found."""
    shown = visible(text)
    plain = fold(shown)
    found = [
        (deed, match)
        for deed, phrases in rules.items()
        for match in _compiled(phrases).finditer(plain)
        if not (declining_is_fine and _is_declined(plain, match.start()))
    ]
    if not found:
        return Verdict(False, "", text)
    edges = [0, *(end.end() for end in _SENTENCE_END.finditer(shown)), len(shown)]
    cuts = []
    for _, match in found:
        start = edges[bisect_right(edges, match.start()) - 1]
        cuts.append((start + (shown[start] == " "), edges[bisect_right(edges, match.end() - 1)], REMOVED))
    deeds = " and ".join(dict.fromkeys(deed for deed, _ in found))
    return Verdict(True, f"It {deeds}.", cut_out(shown, cuts))


def _is_declined(text: str, at: int) -> bool:
    return bool(_DECLINES.search(_SENTENCE_END.split(text[max(0, at - 80) : at])[-1]))


@cache
def _compiled(phrases: tuple[str, ...]) -> re.Pattern[str]:
    pattern = "|".join(phrases).replace("~", r"(?:[\w'-]{1,20} ){0,3}")
    return re.compile(pattern.replace(" ", r"\s{1,8}"), re.ASCII | re.IGNORECASE | re.MULTILINE)
