"""Reads one clause as a Question: what it asks about, whose, and what sort of answer it wants."""

from dataclasses import dataclass
from functools import lru_cache

from playground.mock.concepts import PERSONAL, concepts
from playground.mock.statement import person_of
from playground.mock.text import pattern

_WRAPPER = pattern(
    r"^(?:(?:(?:can|could|would|will|do|did) you |please |still |happen to )*(?:tell me"
    r"|(?:give|show) me|remind me(?: of)?|remember|recall|know|say|repeat|confirm)"
    r"|i (?:forg[eo]t|wonder|can't remember|don't remember|(?:want|need"
    r"|would like) to know))(?:[ ,:]+|$)(?:again,? )?"
    r"|^(?:any idea|guess|you (?:still )?(?:remember|know)) "
    r"|\b(?:did|do) (?:i|we) (?:say|tell you|mention|give(?: you)?)(?: that)?(?= (?:i|my|we"
    r"|our|the)\b)|^你还?(?:记得|知道)|^你能告诉我"
)
_PLAINER = tuple(
    (pattern(source), plainer)
    for source, plainer in (
        (
            r"\bwho (?:am i|i am|is this|are you (?:talking|speaking|chatting) (?:to|with)"
            r"|you're talking to)$|\bwhat (?:should|do|can|will) you call me|\bhow (?:should"
            r"|do) you address me|\bwhat am i called",
            "what is my name",
        ),
        (r"\bthe user's\b", "my"),
        (r"\b(?:does|did) the user\b", "do I"),
        (r"\bwhat (?:do|does) (.{1,30}?) do (?:for fun|in \w+ (?:free|spare) time)$", r"what is \1 hobby"),
        (r"\bhow do i make a living$", "what is my job"),
        (r"\bwho (?:are you|you are)$", "what is your name"),
        (
            r"\bwhat (?:do|does) (.{1,30}?)(?<! to) do(?: for (?:a living|work))?$|\bwhat (.{1,30}?) (?:do"
            r"|does) for (?:a living|work)$",
            r"what is \1\2 job",
        ),
        (r"\b((?:where|who|which|what)\b.{1,50}) works?(?: at| for| in)?(?: now| again)?$", r"\1 employer"),
        (r"\b(when did \w+) move to", r"\1 moved to"),
        (r"\bhow (?:do|would) you spell\b", "what is"),
        (r"(?<= like)(?: the)? (?:best|most)$", ""),
        (r"\bhow old\b", "what age"),
        (r"\bhow tall\b|多高", "what height"),
        (r"\b(?:did|do) (?:i|we) (?:ask|tell|want) you to (?:remember|keep|note|save)", "did I give"),
        (r"\b(?:go|went) to (school|college|university)$|\b(?:go to|attend)$", r"\1"),
        (r"^(when\b.*) meet(?:ing)?$", r"\1 meeting"),
        (r"\b(?:don't (i|we)|do (i|we) not) like", r"do \1\2 hate"),
        (r"\b((?:where|which|what)\b.{1,40}) (?:come )?from(?: again| originally)?$", r"\1 hometown"),
        (
            r"\bwhere am i(?: located)?$|\b(?:what|which) (?:city|town|country) am i in$"
            r"|\bwhere did i move(?: to)?$",
            "where do I live",
        ),
        (r"\b((?:where|when)\b.{1,30}) (?:going|go|headed|heading)(?: to)?$", r"\1 trip"),
        (
            r"\b(?:can't|cannot|can) (i|we) (?:not )?eat$(?<!can i eat)(?<!can we eat)|\bfoods? "
            r"(?:should|must) (i|we) avoid",
            r"is \1\2 allergy",
        ),
        (r"\b((?:do|does) .{1,20}) like$", r"\1 enjoy"),
        (r"\b(?:my|our) number$", "my phone number"),
        (r"\bhow (?:can|do) you (?:reach|contact) me", "what is my email"),
        ("(我|你)是谁", r"\1叫什么"),
        ("家在哪|(?<=^我)在哪个城市$", "住在哪"),
        ("是?哪[里儿]人|从哪[里儿]?来的?", "来自哪里"),
        ("多大(?:了|年纪|岁数)?|几岁了?", "什么年龄"),
        ("多重", "什么体重"),
        ("是?[做干](?:什么|嘛|啥)的?(?:工作)?的?$", "什么职业"),
        ("在哪[里儿]?(?:工作|上班)|在哪家公司(?:工作|上班)?", "就职哪里"),
    )
)
_WANTS = (
    (
        "time",
        pattern(
            r"\bwhen\b|\b(?:what|which) (?:time(?! zone)|day|date|month|year)\b|\b(?:date|time)$|什么时候"
            r"|哪一?天|几[点号月]|[周期]几|何时|日期|时间$"
        ),
    ),
    (
        "amount",
        pattern(r"\bhow (?:much|many|big|large)\b|\b(?:number|id)\b|多少|几|号码?(?!码|是?(?:什么|啥))"),
    ),
    (
        "place",
        pattern(r"\bwhere|\b(?:what|which) (?:city|town|country|place)\b|哪[里儿]|在哪|城市|地方|地点"),
    ),
)
GENERIC = frozenset(
    concepts(
        "far time day date month year number id city town country place money long big large often "
        "soon version policy topic 号 码 城市 地方 点 日期 时间 钱"
    )
)
_CATEGORY = pattern(
    r"\b(?:what|which|how many) (?:(?:kind|sort|type) of )?((?:(?!(?:is|are|was|were|do|does"
    r"|did|am|have|has|should|can|will)\b)[\w-]+ ){1,2})"
    r"(?=(?:is|are|was|were|do|does|did|am|have|has|should|can|will)\b)|(?:什么"
    r"|哪[个家种座些款门部本首支所])(?!时候)([^是吗呢的]{1,4})"
)
_ADVICE = pattern(
    r"\b(?:should|shall|could|would|can|might|must) (?:i|we)\b|\b(?:do|will) (?:i|we) need\b"
    r"|\b(?:recommend|suggest|advi[cs]e|tips?|ideas?|worth)"
    r"|\bhow (?:do|to) (?:i |we )?(?:\w+ ){1,2}(?:it|that|this|them)\b|\bwhere (?:do i|to) (?:start|begin)$"
    r"|^(?:explain|make|say|rewrite|rephrase|put) (?:it|that|this)\b|^with(?:out)? "
    r"|\bgo(?:es)? (?:well|with)\b|\bmust[ -]|\bpros and cons|\bhelp(?: me)?$|从哪[里儿]?开始|注意什么"
    r"|^需?要.{1,3}(?:什么|啥)|办法|好[玩吃]的"
    r"|\bwhat to\b|\b(?:best|good) (?:\w+ ){1,2}to\b|\b(?:do you think|would you (?:pick|choose|do|use))\b"
    r"|应该|该|建议|推荐|需要带"
    r"|要带|带什么|怎么办"
)
_POINTS_BACK = pattern(
    r"\b(?:it|that|those|them|these|then|they|he|she|him|her|his|their|its|else|more|another"
    r"|other|example|instead|one|ones|further)\b"
    r"|(?<!is )(?<!are )\bthere\b|\bthis$|^(?:what|how) about\b|^(?:go on|continue|keep going"
    r"|carry on|elaborate|expand|how come|really|(?:are )?you sure)"
    r"|[那这][个里儿些边]|[他她它]|继续|再|详细|展开|还有|然后|例子|呢$|第.个|多说|^.不.$|^[^我你]{1,2}吗$"
    r"|^真的|确定吗"
)
_NOUN = pattern(r"(?:(?<=\ba )|(?<=\ban )|(?<=\bmy )|(?<=\bthe )|(?<= )(?=(?-i:[A-Z])))\w+")
_THIRD = pattern(r"\b(?:he|she|his|her|its|they|their|him)\b|[他她它]")
_YES_OR_NO = pattern(r"(?:am|is|are|was|were|do|does|did|have|has|can)\b|.*(?:吗|是不是|有没有|是否)")
_WHO = pattern(r"\bwho(?:se)?\b|谁")
_PARTICULAR = pattern(r"\b(?:the|this)(?: (?!of )(?-i:[a-z])\w+){1,3}$|\bdid\b")


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    terms: frozenset[str]
    """What an answer must speak of."""
    optional: frozenset[str]
    """What it need not: "we use Vue" answers "which framework do we use?"."""
    nouns: frozenset[str]
    """The things it names, which a passage must mention to bear on it."""
    wants: str
    """"time", "amount", "place" or nothing."""
    person: int
    advice: bool
    points_back: bool
    """It leans on what was just said, with a word such as "that" or "more"."""
    of_another: bool
    """It asks about a "he" or a "she"."""
    who: bool
    yes_or_no: bool
    particular: bool
    """It asks for something that only this conversation could have said."""


@lru_cache(maxsize=1024)
def read_question(text: str) -> Question:
    plain = _WRAPPER.sub("", text)
    for phrasing, plainer in _PLAINER:
        plain = phrasing.sub(plainer, plain)
    found = frozenset(concepts(plain))
    category = _CATEGORY.search(plain)
    optional = (
        found & GENERIC | frozenset(concepts(category[1] or category[2]) if category else ()) - PERSONAL
    )
    if not found - optional:
        optional = found & GENERIC if found - GENERIC else frozenset()
    person = person_of(plain)
    return Question(
        text,
        terms=found - optional,
        optional=optional,
        nouns=frozenset(concept for noun in _NOUN.findall(plain) for concept in concepts(noun)) - optional,
        wants=next((wants for wants, sign in _WANTS if sign.search(plain)), ""),
        person=person,
        advice=bool(_ADVICE.search(plain)),
        points_back=bool(_POINTS_BACK.search(plain)),
        of_another=bool(_THIRD.search(plain)),
        who=bool(_WHO.search(plain)),
        yes_or_no=bool(_YES_OR_NO.match(plain)),
        particular=person == 1
        or bool(_PARTICULAR.search(plain))
        or bool(found & {"@budget", "@deadline", "@meeting"}),
    )
