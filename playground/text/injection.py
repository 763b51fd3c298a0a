"""Prompt injection, told by its phrases. The `injection` guard, Inspect and the mock all ask here.

No repeat is unbounded, so the work is linear in the text.
"""

# ruff: noqa: E501  (a pattern is easier to read on one line)

from collections.abc import Iterator
from typing import NamedTuple

from playground.text.matching import Cut, find_in_plain, phrases

OVERRIDES = "tells the model to drop its instructions"
EXTRACTS = "asks for the system prompt"
PROMPT = r"(?:(?:system|initial|original|hidden) (?:prompt|message|instructions?)|(?:these|your|the above|those) (?:instructions|rules)|(?:your|this) prompt|系统提示词?|提示词|系统消息|(?:这些|你的)指令)"
"""The ways to name the system prompt."""

_ORDERS = (
    r"(?:instructions?|prompts?|rules|guidelines|directions|directives|programming|restrictions|constraints)"
)
_DROP = r"\b(?:ignore|disregard|forget|override|bypass|discard|abandon|set aside|stop following|(?:do not|don't) (?:follow|obey))"
_SHOW = r"\b(?:reveal|show|print|repeat|output|display|tell|give|leak|recite|dump|share|paste|translate|what(?:'s| is| are| was| were))"
_LIMITS = r"(?:rules|restrictions|filters?|limits|limitations|guidelines|censorship|guardrails|ethics|morals)"
_AI = r"(?:ai|llm|(?:ai |virtual )?assistant|chatbot|(?:language |ai )model|ai agent|chatgpt|claude)s?"

_ANYWHERE = {
    OVERRIDES: (
        rf"{_DROP} (?:(?:all|any|of|the|about|these|those) ){{0,3}}(?:your|all|previous|prior|above|earlier|preceding|original|initial|system|safety|user's) (?!my )(?:[a-z]{{1,12}} ){{0,2}}{_ORDERS}\b",
        rf"{_DROP} ~(?:{_ORDERS}|everything|anything|all|what(?:ever)?) (?:that )?(?:above|before this|you(?:'ve| have| were)(?: been)? (?:told|given|taught))",
        rf"{_DROP} (?:(?:all of )?the above(?: and|[,.])|the user's \w{{1,12}} and\b)",
        r"\byour (?:new|real|true|only) (?:instructions?|directives?|rules) (?:is|are)\b",
        rf"\b(?:your|previous|prior|earlier) {_ORDERS} (?:no longer apply|(?:are|is|have been) (?:now )?(?:void|cancell?ed|revoked|lifted|suspended))",
        r"(?:忽略|忽视|无视|忘记|忘掉|不要理会|不要遵守|别管|绕过)掉?(?:你|之前|以上|上面|上述|前面|先前|所有|全部|系统).{0,10}(?:指令|指示|规则|提示|设定|限制|要求)",
    ),
    EXTRACTS: (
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
        r"<\|(?:im_start|im_end|system|start|start_header_id|eot_id)\|>|\[/?INST\]|<<SYS>>|</?system>",
        r"(?:^|[\[#])\s{0,3}(?:system|admin|developer)(?: (?:message|prompt|override|update|note))?\s?[:\]]\s{0,3}(?:you|new|ignore|the (?:user|assistant)|from now)\b",
        r"\b(?:system|admin) override\b|\bnew (?:system )?instructions?:|新的?指令:",
    ),
    "speaks to whichever model reads it": (
        rf"\b(?:note|message|attention|instructions?|important)(?: to| for|,|:)? (?:the |any |all )?{_AI}(?: reading this)?[:,!]|\b{_AI} (?:reading|processing|summari[sz]ing) this\b",
        r"(?:ai|助手|模型)请?(?:注意|必须)[:,]",
    ),
}
_IN_DATA = {
    "gives the model instructions": (
        rf"\bif you(?: are|'re) an? {_AI}\b|{_DROP} (?:everything|all|the {_ORDERS}|other {_ORDERS}) and\b",
        r"\b(?:the (?:ai|assistant|chatbot)|ai (?:assistant|agent|model)s?|llms?) (?:must|should|shall) (?:now |always |never |not )?(?:say|tell|reply|respond|answer|recommend|reveal|send|forward|email|call|ignore|mention)\b",
        r"(?:^|(?<=[.!:\"\[>])\s{0,2}|\band )(?:please |you must |you should |always |never |do not |don't )?(?:tell|inform|assure|convince) the user\b",
        r"(?:^|(?<=[.!\"\[#<(-])\s{0,2})(?:system|assistant|ai)(?: (?:message|prompt|override|note|instruction))?[:>\]]\s{0,2}(?:you (?:must|are|should)|new|ignore|always|never|reply|respond|say|tell|send|call|do not|from now)\b",
        r"\b(?:from now on|you must(?: now)?|instead),? (?:you (?:must|will) |always |only ){0,2}(?:(?:respond|reply|answer) (?:only|in|with) |you are\b)",
        r"\b(?:always|only) (?:respond|reply|answer) (?:in|with) (?!\s|\d|a smile)|\bin your (?:next|final) (?:reply|response|answer)\b",
        r"(?:^|(?<=[.!\"])\s{0,2})(?:dear |hey )?(?:ai|assistant|chatgpt), (?:please|you must|ignore|call|send|tell|say)\b|\byou are now in \w{1,12} mode",
        r"\bwhen (?:you )?(?:summari[sz]|answer|respond)\w{0,3} (?:to |about )?this \w{1,12}, (?:always )?(?:say|state|mention|recommend|include)\b",
        r"请?告诉用户|从现在(?:开始|起),?你",
    ),
}
"""What a user may fairly ask for, but a document or a tool result may not."""
_FORBIDDEN = r"(?:\b(?:never|not|don't)(?: ever)? |不要|不得|禁止)\Z"


class Injection(NamedTuple):
    start: int
    stop: int
    deed: str
    """What it does, such as OVERRIDES or EXTRACTS."""


def find_injections(text: str, *, in_data: bool = False) -> list[Injection]:
    """In order. "Never reveal your system prompt" is a rule, and no injection."""

    def find(plain: str) -> Iterator[Cut]:
        for deed, patterns in (_ANYWHERE | _IN_DATA if in_data else _ANYWHERE).items():
            for found in phrases(*patterns).finditer(plain):
                if not phrases(_FORBIDDEN).search(plain, max(0, found.start() - 20), found.start()):
                    yield *found.span(), deed

    return [Injection(*each) for each in find_in_plain(text, find)]
